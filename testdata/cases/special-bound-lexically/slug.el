;;; slug.el --- binds the variable without having seen its defvar  -*- lexical-binding: t -*-

(declare-function joiner-join "joiner")

(defun slug-make (words)
  (let ((joiner-separator "-")) ; want warning special-bound-lexically: joiner-separator is a special variable of joiner.*\(defvar joiner-separator\)
    (joiner-join words)))

(defun slug-make-with (words separator)
  (let ((joiner-separator (char-to-string separator))) ; want warning special-bound-lexically: joiner-separator
    (concat joiner-separator (joiner-join words))))

; try (progn (require 'joiner) (list (slug-make '("a" "b")) (slug-make-with '("a" "b") ?/))) => ("a-b" "/a/b")
