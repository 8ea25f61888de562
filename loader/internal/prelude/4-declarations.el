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

(defun custom-declare-face (name spec doc &rest _keywords)
  (put name 'face-defface-spec spec)
  (put name 'face-documentation doc)
  name)

;;;; Structures

;; Compiled accessors and predicates look for an object's tag in the variable TAGS.
(defun cl-struct-define (name _doc parent _type _named _slots tags tag _print)
  (put name 'prelude--tags tags)
  (put name 'prelude--parent parent)
  (or (boundp tags) (set tags nil))
  (while (setq tags (get name 'prelude--tags))
    (add-to-list tags tag)
    (setq name (get name 'prelude--parent))))

;;;; Hooks

(defun prelude--hook-functions (hook local)
  (let ((value (cond ((null local) (and (default-boundp hook) (default-value hook)))
                     ((local-variable-p hook) (symbol-value hook))
                     (t (list t)))))
    (if (or (nlistp value) (functionp value)) (list value) value)))

(defun prelude--set-hook (hook local functions)
  (or (default-boundp hook) (set-default hook nil))
  (cond ((null local) (set-default hook functions))
        ((equal functions '(t)) (kill-local-variable hook))
        (t (set (make-local-variable hook) functions))))

(defun add-hook (hook function &optional depth local)
  (let ((functions (prelude--hook-functions hook local))
        (depth (cond ((numberp depth) depth) (depth 90) (t 0))))
    (if (member function functions)
        functions
      (let* ((depths (put hook 'prelude--depths (cons (cons function depth) (get hook 'prelude--depths))))
             (depth-of #'(lambda (other) (or (cdr (assoc other depths)) 0))))
        (prelude--set-hook hook local
                           (sort (if (> depth 0) (append functions (list function)) (cons function (append functions nil)))
                                 #'(lambda (a b) (< (funcall depth-of a) (funcall depth-of b)))))))))

(defun remove-hook (hook function &optional local)
  (prelude--set-hook hook local (remove function (prelude--hook-functions hook local))))

;; It is never true in batch mode.
(defun interactive-p () nil)
