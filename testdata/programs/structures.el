;;; structures.el --- Structures that need cl-lib only to be compiled  -*- lexical-binding: t -*-

(eval-when-compile (require 'cl-lib))

(cl-defstruct shape name)
(cl-defstruct (square (:include shape)) side)

(defun structures-check ()
  (let ((square (make-square :name "s" :side 2)))
    (cl-incf (square-side square))
    (list square (shape-name square) (shape-p square) (square-p (make-shape))
          (condition-case failure (square-side (make-shape)) (error failure)))))
