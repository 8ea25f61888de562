;;; drawing.el --- compiled before its library was upgraded  -*- lexical-binding: t -*-

(require 'shape)

(defun drawing-new (name) ; want error stale-struct: makes a shape with 2 slots, but shape now gives it 3
  (make-shape :name name))

(defun drawing-grow (shape)
  (cl-incf (shape-sides shape))) ; want warning stale-struct: now colour.*2 places ; want warning stale-struct: now colour

(defun drawing-height (spot) ; want error stale-struct: slot 2 of spot
  (spot-y spot))

(defun drawing-area (shape)
  (let ((shape-scale 2)) ; want warning special-bound-lexically: of shape
    (shape-area shape))) ; want error wrong-arg-count: the version of shape

(defun drawing-pair (n)
  (shape-twice (shape-double n))) ; want error macro-as-function: Recompile against the shape
