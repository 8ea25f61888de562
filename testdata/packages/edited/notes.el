;;; notes.el --- edited after compiling, and copied so that the times were lost  -*- lexical-binding: t -*-

(defun notes-add (text &optional tag) ; want warning stale: whatever the file times say: the arguments of notes-add
  (list text tag))
