;;; badge.el --- picks a function only while compiling  -*- lexical-binding: t -*-

(eval-and-compile
  (if (fboundp 'upcase-initials)
      (defalias 'badge--caps #'upcase-initials)
    (defalias 'badge--caps #'capitalize)))

(defun badge-text (name)
  (concat "[" (badge--caps name) "]"))
