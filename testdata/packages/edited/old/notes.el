;;; notes.el --- as it was compiled  -*- lexical-binding: t -*-

(defun notes-add (text)
  (list text))
