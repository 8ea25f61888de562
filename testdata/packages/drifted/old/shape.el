;;; shape.el --- as it was when drawing.el was compiled  -*- lexical-binding: t -*-

(require 'cl-lib)

(cl-defstruct shape name sides)
(cl-defstruct spot x y)

(defsubst shape-double (n) (* n 3))

(defun shape-area (shape) (list shape))

(defun shape-twice (value) (list value value))

(provide 'shape)
