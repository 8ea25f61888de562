;;; init.el --- A configuration with a bug  -*- lexical-binding: t -*-

(add-to-list 'load-path (file-name-directory load-file-name))
(require 'bump)
(global-set-key (kbd "C-c +") #'bump)

(defun my-step ()
  (save-excursion
    (and (re-search-backward "^Step: \\([0-9]+\\)" nil t)
         (string-to-number (match-string 1)))))
(advice-add 'bump-step :before-until #'my-step)
