;;; unit.el --- compares strings by content  -*- lexical-binding: t -*-

(defun unit-default-p (&optional unit)
  (equal (or unit "cm") "cm"))
