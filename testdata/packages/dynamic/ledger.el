;;; ledger.el --- faults in the style of dynamic binding  -*- lexical-binding: nil -*-

(eval-when-compile
  (require 'ledger-rates)
  (defvar ledger-width 12)
  (defun ledger-pad (text) (concat " " text)))

(defun ledger-sum (entries)
  (let ((total 0))
    (ledger-walk entries)
    total))

(defun ledger-walk (entries)
  (while entries
    (setq total (+ total (car entries)) ; bound by the caller
          entries (cdr entries))))

(defun ledger-row (name)
  (let ((row '(nil 0)))
    (setcar row name) ; want warning mutated-constant: setcar changes the constant \(nil 0\)
    row))

(defun ledger-show (entry)
  (ledger-pad ; want warning compile-time-only: eval-and-compile
   (format "%s %s %s" entry
           ledger-width ; want warning compile-time-only: ledger-width
           ledger-rates-vat))) ; want warning compile-time-only: from ledger-rates

(defun ledger-mean (entries)
  (/ (ledger-sum entries) (length entires))) ; want-emacs warning free-variable: entires is read

(defun ledger-count (entries)
  (let ((n 0))
    (dolist (entry entries n)
      (when (memq (car entry) '("debit" "credit")) ; want warning eq-on-literal: Use member
        (incf n))))) ; want-emacs error macro-as-function: incf

(defun ledger-report ()
  (ledger-quietly ; want error macro-as-function: Move its definition
   (ledger-sum nil 0)))

(defun ledger-check ()
  (ledger-sum)) ; want error wrong-arg-count: takes 1 argument, but this call passes 0

(defmacro ledger-quietly (&rest body)
  `(let ((inhibit-message t)) ,@body))
