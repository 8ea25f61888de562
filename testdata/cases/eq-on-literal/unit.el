;;; unit.el --- compares strings by identity  -*- lexical-binding: t -*-

(defun unit-default-p (&optional unit)
  (eq (or unit "cm") "cm")) ; want warning eq-on-literal: "cm" by identity.*Use equal
