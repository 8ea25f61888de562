;;; shape.el --- has gained a slot, and lost one  -*- lexical-binding: t -*-

(require 'cl-lib)

(cl-defstruct shape name colour sides)
(cl-defstruct spot x)

(defvar shape-scale 1)

(defsubst shape-double (n) (+ n n 0))

(defun shape-area (shape unit) (list shape unit shape-scale))

(defmacro shape-twice (form) `(list ,form ,form))

(provide 'shape)
