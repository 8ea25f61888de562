;;; toll.el --- makes closures  -*- lexical-binding: t -*-

(defun toll-maker (surcharge)
  (lambda (price) (+ price surcharge)))

(defun toll-at-night (price)
  (funcall (toll-maker 2) price))
