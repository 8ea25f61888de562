;;; closure-conversion.el --- closures that capture in the wrong order  -*- lexical-binding: t -*-

(require 'cconv)

(defun plant-swap-captures (form)
  "Reverse the variables that the closure made by FORM captures."
  (if (eq (car-safe form) 'internal-make-closure)
      `(,(nth 0 form) ,(nth 1 form) ,(reverse (nth 2 form)) ,@(nthcdr 3 form))
    form))

(advice-add 'cconv--convert-function :filter-return #'plant-swap-captures)
