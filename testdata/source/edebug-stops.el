;;; edebug-stops.el --- print each place at which Edebug would stop  -*- lexical-binding: t -*-

(require 'edebug)

(defvar stops-function nil)

(defun stops-text (index before)
  "Return the first line of the form that starts or ends at a stop."
  (let ((data (get stops-function 'edebug)))
    (with-current-buffer (marker-buffer (car data))
      (goto-char (+ (car data) (aref (nth 2 data) index)))
      (unless before (backward-sexp))
      (let ((start (point)) (line-end (line-end-position)))
        (forward-sexp)
        (concat (buffer-substring-no-properties start (min line-end (point))) (and (> (point) line-end) " …)"))))))

(defun stops-print (file form)
  "Instrument FILE, and evaluate FORM."
  (setq edebug-behavior-alist
        `((edebug ,(lambda (function _args body) (let ((stops-function function)) (funcall body)))
                  ,(lambda (index) (princ (format "before %s\n" (stops-text index t))) index)
                  ,(lambda (_before index value) (princ (format "%s => %S\n" (stops-text index nil) value)) value))))
  (with-current-buffer (find-file-noselect file)
    (let ((edebug-all-defs t) (inhibit-message t))
      (eval-buffer)))
  (eval form t))
