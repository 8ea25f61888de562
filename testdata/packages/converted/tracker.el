;;; tracker.el --- switched to lexical binding, and nothing else changed  -*- lexical-binding: t -*-

(eval-when-compile (provide (intern "tracker-missing")))
(require 'tracker-missing) ; want-emacs warning missing-library: -L or --elpa

(defun tracker-run (items)
  (let ((depth 0))
    (mapc #'tracker-visit items)
    depth))

(defun tracker-visit (item)
  (list item depth)) ; want warning free-variable: The let in tracker-run is lexical

(defun tracker-quiet ()
  (let ((tracker-verbose nil)) ; want warning special-bound-lexically: of this file.*Move its definition
    (tracker-say "hush")))

(defvar tracker-verbose t)

(defun tracker-say (text)
  (when tracker-verbose (message "%s" text)))

(defun tracker-later (text)
  (let ((shout (upcase text)))
    (run-at-time 1 nil '(lambda () (message "%s" shout))) ; want warning quoted-lambda: variable shout
    shout))
