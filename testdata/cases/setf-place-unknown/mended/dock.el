;;; dock.el --- sets a slot of a structure that it requires  -*- lexical-binding: t -*-

(require 'crate)

(defun dock-empty (c)
  (setf (crate-weight c) 0)
  c)
