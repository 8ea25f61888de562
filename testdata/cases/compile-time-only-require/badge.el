;;; badge.el --- needs the library at run time, loads it at compile time  -*- lexical-binding: t -*-

(eval-when-compile (require 'pad))

(defun badge-text (n)
  (pad-brackets (number-to-string n))) ; want warning compile-time-only: pad-brackets is from pad.*outside eval-when-compile

; try (badge-text 3) => "[3]"
