;;; scale.el --- a quoted lambda that needs a lexical variable  -*- lexical-binding: t -*-

(defun scale-by (factor)
  '(lambda (n) (* n factor))) ; want warning quoted-lambda: lexical variable factor.*Remove the quote
