;;; toll.el --- makes closures, with the cookie on the wrong line
;; -*- lexical-binding: t -*-

(defun toll-maker (surcharge)
  (lambda (price) (+ price surcharge))) ; want warning needs-lexical-binding: uses surcharge.*only on the first line

(defun toll-at-night (price)
  (funcall (toll-maker 2) price))

; try (toll-at-night 5) => 7
