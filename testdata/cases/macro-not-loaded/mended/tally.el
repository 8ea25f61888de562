;;; tally.el --- uses a macro and requires its library  -*- lexical-binding: t -*-

(require 'twice)

(defun tally-count ()
  (let ((n 0))
    (twice-do (setq n (1+ n)))
    n))

(defun tally-odd (n)
  (twice-as doubled n (1+ doubled)))
