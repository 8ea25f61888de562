;;; scale.el --- a closure over a lexical variable  -*- lexical-binding: t -*-

(defun scale-by (factor)
  (lambda (n) (* n factor)))
