;;; careless.el --- One of each thing that the compiler warns of  -*- lexical-binding: t -*-

(defvar unprefixed nil)
(defcustom careless-option 1 "It has no type and no group.")

(defun careless-variables (unused _used)
  "A doc string whose first line is a good deal wider than eighty columns, with 'quotes'."
  (let (never-set (größe 1))
    (setq free (list _used never-set unknown))))

(defun careless-calls (list)
  (car list list)
  (careless-variables 1)
  (careless-absent (format "%s %d" list))
  (mapcar #'1+ list)
  (string-as-unibyte (eq list "literal"))
  (goto-line 3)
  (careless-late (funcall '(lambda (x) x) list)))

(defmacro careless-late (form) `(progn ,form))
(defun careless-calls () (pcase 1 (_ 2) (3 4)))
