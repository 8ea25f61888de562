;;; shelf.el --- sets the option, then uses the macro  -*- lexical-binding: t -*-

(require 'gauge)

(setq gauge-imperial t) ; want warning frozen-option: too late for the macro gauge-format

(defun shelf-label (width)
  (gauge-format width))

; try (shelf-label 30) => "30 in"
