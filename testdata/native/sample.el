;;; sample.el --- What an .eln can hold  -*- lexical-binding: t -*-

;; To make the copy of each Emacs, in this folder:
;;   emacs -Q --batch --eval '(native-compile "sample.el" (expand-file-name "30/sample.eln"))'

(defmacro sample-twice (form)
  "Evaluate FORM twice."
  `(progn ,form ,form))

(defun sample-add (a &optional b)
  "Add A to B, or to a café’s bill."
  (+ a (or b 10.5)))

(defun sample-adder (n)
  "Return a function that adds N."
  (interactive (list (sample-add 1)))
  (lambda (x) (sample-add x n)))

(defun sample-slow (x)
  "Wrap X, in byte-code."
  (declare (speed -1))
  (list x "slow"))

;; The ELF symbols of these two differ only in a counter.
(defun sample-λ () 'lambda)
(defun sample-μ () 'mu)

(provide 'sample)
