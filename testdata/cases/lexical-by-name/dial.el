;;; dial.el --- reaches a lexical variable by its name  -*- lexical-binding: t -*-

(defun dial-angle (minutes)
  (let ((hand-angle (* 6 minutes)))
    (if (< hand-angle 360)
        (eval 'hand-angle t) ; want warning lexical-by-name: eval is given the name hand-angle
      (% hand-angle 360))))

; try (dial-angle 10) => 60
