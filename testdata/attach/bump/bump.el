;;; bump.el --- Add to the number at point  -*- lexical-binding: t -*-

(defun bump-step () 1)

(defun bump ()
  "Add to the number after point."
  (interactive)
  (when (looking-at "[0-9]+")
    (let ((old (string-to-number (match-string 0))))
      (replace-match (number-to-string (+ old (bump-step)))))))

(provide 'bump)
