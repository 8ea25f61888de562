;;; panel.el --- code that only looks wrong  -*- lexical-binding: t -*-

(require 'cl-lib)
(require 'panel-parts)

;; The slot that is inlined comes of a pattern, and the accessor is only named.
(defun panel-sizes (pane)
  (pcase pane
    ((cl-struct panel-pane title) (list title (mapcar (lambda (f) (funcall f pane)) '(panel-pane-height))))))

(defun panel-has-window-p (buffer)
  (if-let ((shown (get-buffer-window buffer))) (panel-parts-count) nil))

(defun panel-rule ()
  (let ((rule "--"))
    (put-text-property 0 2 'face 'bold rule)
    rule))

(defun panel-marked (face)
  (let ((mark "*"))
    (put-text-property 0 1 'face face mark) ; want warning mutated-constant: changes the constant "\*"
    mark))

(defun panel-bell (frame) (w32-send-sys-command 61488 frame))

;; So Emacs 24 to 27 made a closure, and so a lambda is still made for its doc string.
(defun panel-getter (name)
  (lambda () (:documentation (format "Return %s." name))
    (eq name "all"))) ; want warning eq-on-literal: the literal "all"

(defmacro panel-applier (function)
  `(lambda (&rest args) (if args (apply ,function args) (funcall ,function))))

(defun panel-order () (panel-applier #'string-lessp))

(when (equal panel-parts-version "0.1")
  (defun panel-old () (panel-parts-gone)))


(defun panel-edge () panel-side:left)

(defun panel-quill-export () (quill-write "panel"))

(defun panel-buffer-name () (buffer-nme)) ; want-emacs warning undefined-function: did you mean buffer-name

(defun panel-manual () "d:/home/panel/manual.txt")

(define-widget 'panel-choice 'choice "A pane." :convert-widget (lambda (widget) (widget-copy widget)))
