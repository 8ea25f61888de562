;;; plugin.el --- expects its own name to end in .el  -*- lexical-binding: t -*-

(defconst plugin-name
  (replace-regexp-in-string ; want warning own-file-name: ends in .elc
   "\\.el\\'" "" (file-name-nondirectory load-file-name)))

(defun plugin-settings-file ()
  (concat plugin-name ".conf"))

; try (plugin-settings-file) => "plugin.conf"
