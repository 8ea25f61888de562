;;; panel-parts.el --- dynamic binding, used rightly

(require 'cl-lib)

(defconst panel-parts-version "0.2")
(defvar panel-parts-store 'file)

(dolist (side '(left right))
  (eval `(defvar ,(intern (format "panel-side:%s" side)) nil)))

(cl-defstruct panel-pane title width height)

(defun panel-parts-count ()
  (let ((real (symbol-function 'panel-parts-log)) (count 0))
    (fset 'panel-parts-log (lambda (_) (setq count (1+ count))))
    (unwind-protect (panel-parts-log "x") (fset 'panel-parts-log real))
    count))

(defun panel-parts-log (text) text)

(defun panel-parts-shown-p () (bound-and-true-p shown))

(provide 'panel-parts)
