;;; assets.el --- computes a directory at compile time  -*- lexical-binding: t -*-

(defconst assets-directory ; want warning build-path: /icons" seems to have been worked out while compiling.*load-file-name
  (eval-when-compile (expand-file-name "icons")))

(defun assets-here-p ()
  (equal assets-directory (expand-file-name "icons")))
