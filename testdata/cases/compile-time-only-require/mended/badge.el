;;; badge.el --- loads the library that it needs  -*- lexical-binding: t -*-

(require 'pad)

(defun badge-text (n)
  (pad-brackets (number-to-string n)))
