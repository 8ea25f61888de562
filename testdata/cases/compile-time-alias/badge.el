;;; badge.el --- picks a function only while compiling  -*- lexical-binding: t -*-

(eval-when-compile
  (if (fboundp 'upcase-initials)
      (defalias 'badge--caps #'upcase-initials)
    (defalias 'badge--caps #'capitalize)))

(defun badge-text (name)
  (concat "[" (badge--caps name) "]")) ; want warning compile-time-only: badge--caps is defined inside eval-when-compile.*eval-and-compile

; try (badge-text "guest") => "[Guest]"
