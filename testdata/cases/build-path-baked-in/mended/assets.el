;;; assets.el --- computes a directory at load time  -*- lexical-binding: t -*-

(defconst assets-directory
  (expand-file-name "icons"))

(defun assets-here-p ()
  (equal assets-directory (expand-file-name "icons")))
