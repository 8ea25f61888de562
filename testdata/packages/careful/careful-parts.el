;;; careful-parts.el --- defines functions from a table  -*- lexical-binding: t -*-

(defvar careful-parts-level 0)

(defun careful-parts-run () careful-parts-level)

(dolist (colour '("red" "green"))
  (defalias (intern (concat "careful-parts-" colour)) (lambda () colour)))

(provide 'careful-parts)
