;;; adapter.el --- What an editor steps  -*- lexical-binding: t -*-

(defvar adapter-total 0)

(defun adapter-scale (x)
  (let ((double (* 2 x)))
    (setq adapter-total (+ adapter-total double))
    (list "𝒳" (1+ double))))

(defun adapter-main (items)
  (let ((adapter-total 100)
        (results nil))
    (dolist (item items)
      (push (adapter-scale item) results))
    (princ adapter-total)
    results))
