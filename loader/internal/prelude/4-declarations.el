;;; 4-declarations.el --- Errors, and what compiled definitions call  -*- lexical-binding: t -*-

;;;; Errors

(defun error (format &rest arguments)
  (signal 'error (list (apply #'format-message format arguments))))

(defun user-error (format &rest arguments)
  (signal 'user-error (list (apply #'format-message format arguments))))

(defun define-error (name message &optional parents)
  (let ((conditions (list name)))
    (mapc #'(lambda (parent)
              (setq conditions (append conditions (list parent) (get parent 'error-conditions) nil)))
          (ensure-list (or parents 'error)))
    (put name 'error-conditions (delete-dups conditions))
    (and message (put name 'error-message message))))

;;;; Properties of definitions

(defun function-put (function property value) (put function property value))
(defalias 'define-symbol-prop #'put)

(defun function-get (function property &optional _autoload)
  (and function (symbolp function)
       (or (get function property) (function-get (symbol-function function) property))))

(defun make-obsolete (name replacement when)
  (put name 'byte-obsolete-info (list replacement nil when))
  name)

(defun make-obsolete-variable (name replacement when &optional access)
  (put name 'byte-obsolete-variable (list replacement access when))
  name)

(defvar advertised-signature-table (make-hash-table :test 'eq))

(defun set-advertised-calling-convention (function signature _when)
  (puthash (indirect-function function) signature advertised-signature-table))

;;;; Options

(defun custom-declare-group (name _members doc &rest _keywords)
  (put name 'group-documentation doc)
  name)

(defun custom-declare-variable (name standard doc &rest keywords)
  (put name 'standard-value (list standard))
  (eval (list 'defvar name (list 'eval (list 'quote standard) t) doc) t)
  (if (and (plist-get keywords :set) (null (plist-get keywords :initialize)))
      (funcall (plist-get keywords :set) name (default-value name)))
  (if (plist-get keywords :local) (make-variable-buffer-local name))
  name)

(defmacro defcustom (name standard doc &rest keywords)
  `(custom-declare-variable ',name ',standard ,doc ,@keywords))

(defmacro defgroup (name members doc &rest keywords)
  `(custom-declare-group ',name ,members ,doc ,@keywords))
