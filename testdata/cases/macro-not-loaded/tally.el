;;; tally.el --- uses a macro without requiring its library  -*- lexical-binding: t -*-

(defun tally-count ()
  (let ((n 0))
    (twice-do (setq n (1+ n))) ; want error macro-as-function: twice-do is a macro from twice.*\(require 'twice\)
    n))

(defun tally-odd (n)
  (twice-as doubled n (1+ doubled))) ; want error macro-as-function: twice-as is a macro from twice

; try (list (tally-count) (tally-odd 4)) => (2 9)
