;;; code-generation.el --- an `or' that is compiled as an `and'  -*- lexical-binding: t -*-

(require 'bytecomp)

(defun plant-compile-or (form)
  (funcall (get 'and 'byte-compile) (cons 'and (cdr form))))

(put 'or 'byte-compile #'plant-compile-or)
