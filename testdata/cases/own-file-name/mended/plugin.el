;;; plugin.el --- expects its own name to end in .el  -*- lexical-binding: t -*-

(defconst plugin-name
  (file-name-base load-file-name))

(defun plugin-settings-file ()
  (concat plugin-name ".conf"))
