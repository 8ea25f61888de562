;;; dock.el --- sets a slot of a structure it does not require  -*- lexical-binding: t -*-

(declare-function crate-weight "crate")

(defun dock-empty (c)
  (setf (crate-weight c) 0) ; want error unknown-setf: slot of the structure crate.*\(require 'crate\)
  c)

; try (progn (require 'crate) (dock-empty (make-crate :weight 9))) => #s(crate 0)
