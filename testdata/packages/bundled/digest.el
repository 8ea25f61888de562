;;; digest.el --- uses parts of Emacs that are not loaded at its start  -*- lexical-binding: t -*-

(eval-when-compile (require 'cl-lib))

(defun digest-odd (numbers)
  (cl-remove-if-not #'integerp numbers)) ; want-emacs warning compile-time-only: cl-remove-if-not is from cl-

(defun digest-old (numbers)
  (remove-if #'null numbers)) ; want-emacs warning missing-require: remove-if

(defun digest-marked ()
  (dired-map-over-marks (point) nil)) ; want-emacs error macro-as-function: \(require 'dired\)

(defun digest-parse (text)
  (let ((json-object-type 'plist)) ; want-emacs warning special-bound-lexically: of json
    (json-read-from-string text))) ; want-emacs warning missing-require: \(require 'json\)

(defun digest-prompt ()
  comint-prompt-regexp) ; want-emacs warning missing-require: void-variable

(defun digest-split (text)
  (split-string text "," t " " 'extra)) ; want-emacs error wrong-arg-count: split-string takes 1 to 4

(defun digest-total (numbers)
  (dolist (n numbers)
    (setq running-total n))) ; want-emacs warning free-variable: running-total is set
