;;; careful.el --- looks like every fault, and has none  -*- lexical-binding: t -*-

(require 'careful-extras nil t)
(mapc #'require '(careful-parts))

(declare-function ns-only-thing "nsfns.m")
(defvar careful-shared)
(defvar careful-parts-level)

(defconst careful-has-sparkle (fboundp 'sparkle))

(defun careful-sparkle-p () (featurep 'sparkle))

(defun careful-guards (x)
  (when (fboundp 'shiny) (shiny x))
  (and (featurep 'glitter) (glitter-on))
  (if (fboundp 'car) (car x) (old-car x))
  (when (or (featurep 'left) (featurep 'right)) (either-side))
  (when (bound-and-true-p fancy-mode) (fancy-refresh))
  (when (boundp 'fancy-level) (1+ fancy-level))
  (when (< emacs-major-version 24) (ancient x) (length x 2))
  (pcase system-type ('ms-dos (dos-beep)) ('haiku (haiku-beep)) ('aix (aix-beep)))
  (when careful-has-sparkle (sparkle))
  (when (careful-sparkle-p) (sparkle-more))
  (when (require 'optional-thing nil t) (optional-thing-run))
  (ignore-errors (may-be-missing))
  (ns-only-thing))

(defun careful-early-exit ()
  (unless (fboundp 'needed) (user-error "Install it first"))
  (mapcar (lambda (n) (needed-too n)) '(1 2)))

(when (fboundp 'future-function)
  (defun careful-future () (future-function)))

(with-eval-after-load 'elsewhere
  (elsewhere-register 'careful))

(defun careful-lists (x)
  (let ((list '(a b)))
    (list (nconc (copy-sequence list) x) (nconc (list x) list) (nconc (append list nil) x)
          (setcar (cons x '(tail)) 1) (nreverse (mapcar #'identity list)) (delq x '(only)))))

(defun careful-sentinel (table)
  (let ((missing '(missing)))
    (eq (gethash 1 table missing) missing)))

(defun careful-bind (x)
  (let ((careful-shared x) (careful-parts-level 2) (level 1))
    (list level (careful-parts-run) (careful-parts-red) (eql x 1.5))))

(defun careful-plug (name) (require (intern (format "careful-plug-%s" name))))

(defun careful-plugged () (careful-plug-mail-send))

(defun careful-read () careful-shared)

(defun careful-dead ()
  (when nil (let ((careful-parts-level 3)) (careful-parts-run))))
