;;; shelf.el --- sets the option, then uses the macro  -*- lexical-binding: t -*-

(require 'gauge)

(eval-and-compile (setq gauge-imperial t))

(defun shelf-label (width)
  (gauge-format width))
