;;; definitions.el --- every way to define code  -*- lexical-binding: t -*-

(require 'cl-lib)

(defun def-plain (first &optional second &rest others)
  "Return FIRST, SECOND and OTHERS.
Déjà vu."
  (list first second others))

(defmacro def-twice (&rest body) `(progn ,@body ,@body))

(defsubst def-inline (x) (* x x))

(defun def-command (n)
  "Take N from the user."
  (interactive (list (car (mapcar (lambda (x) (1+ x)) '(1)))))
  (lambda (a) (lambda (b) (+ a b n))))

(defun def-dispatch (key)
  (condition-case nil
      (catch 'done
        (pcase key
          ('one (throw 'done "a \"quoted\" & \\ line\n"))
          ("two" (format "%s" (if key 1 2)))
          (3 "\e[2J")))
    (error nil)))

(let ((count 0))
  (defun def-counter () (setq count (1+ count))))

(if (boundp 'def-early)
    (defun def-either () 1)
  (defun def-either () 2))

(cl-defgeneric def-area (shape &optional scale))
(cl-defmethod def-area ((shape integer) &optional _scale) shape)
(cl-defmethod def-area :around ((_shape (eql 'unit)) &optional _scale) 1)

(cl-defun def-keys (item &key (test #'eq)) (funcall test item item))

(defvar def-table (let ((table (make-vector 2 nil))) (aset table 0 (lambda () 0)) table))

(put 'def-plain 'def-hook (lambda () 1))

(provide 'definitions)
