;;; slug.el --- binds the variable having seen its defvar  -*- lexical-binding: t -*-

(require 'joiner)

(defun slug-make (words)
  (let ((joiner-separator "-"))
    (joiner-join words)))

(defun slug-make-with (words separator)
  (let ((joiner-separator (char-to-string separator)))
    (concat joiner-separator (joiner-join words))))
