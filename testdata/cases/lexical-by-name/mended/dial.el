;;; dial.el --- reaches a lexical variable by its name  -*- lexical-binding: t -*-

(defvar hand-angle)

(defun dial-angle (minutes)
  (let ((hand-angle (* 6 minutes)))
    (if (< hand-angle 360)
        (eval 'hand-angle t)
      (% hand-angle 360))))
