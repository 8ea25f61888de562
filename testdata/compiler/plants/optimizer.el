;;; optimizer.el --- a rule that takes one list for another  -*- lexical-binding: t -*-

(defun plant-skip-nreverse (form)
  "Take (nreverse X) to be X."
  (cadr form))

(put 'nreverse 'byte-optimizer #'plant-skip-nreverse)
