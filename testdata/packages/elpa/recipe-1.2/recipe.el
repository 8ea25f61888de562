;;; recipe.el --- the base package of an elpa folder  -*- lexical-binding: t -*-

(require 'cl-lib)
(require 'recipe-units)

(defgroup recipe nil "Recipes." :group 'applications)

(defcustom recipe-servings 2 "How many eat." :type 'integer)

(defvar-local recipe-current nil)

(define-minor-mode recipe-metric-mode "Use grams." :global t :group 'recipe)

(cl-defstruct (recipe-step (:constructor recipe-step-new)) text minutes)

(cl-defmacro recipe-with-oven ((heat &key fan) &rest body)
  `(let ((recipe-current (list ,heat ,fan))) ,@body))

(defalias 'recipe-baking 'recipe-with-oven)

(defmacro recipe-each (spec &rest body)
  `(dolist ,spec ,@body))

(defun recipe-scale (amount &optional servings)
  (* amount (or servings recipe-servings)))

(define-obsolete-function-alias 'recipe-multiply #'recipe-scale "1.1")

(defun recipe-add-note (notes note)
  (nconc notes (list note)))

(defun recipe-staples ()
  '(salt pepper))

(defun recipe-title (recipe) (car recipe))
(gv-define-setter recipe-title (title recipe) `(setcar ,recipe ,title))

(provide 'recipe)
