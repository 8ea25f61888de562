;;; menu.el --- uses the other packages without requiring them  -*- lexical-binding: t -*-

(eval-when-compile (require 'subr-x))

(declare-function recipe-scale "recipe")
(declare-function recipe-gone "recipe")

(defun menu-bake (dishes)
  (mapcar (lambda (dish)
            (lambda ()
              (recipe-baking (220 :fan t) dish))) ; want error macro-as-function: recipe-baking is a macro from recipe
          dishes))

(defun menu-list (dishes)
  (recipe-each (dish dishes) ; want error macro-as-function: recipe-each
    (message "%s" dish)))

(defvar menu-default
  (let ((n (random 3)))
    (timer-chef-timed (1+ n)))) ; want error macro-as-function: from timer-chef

(with-eval-after-load 'recipe
  (recipe-each (x nil) x)) ; want warning macro-as-function: recipe-each

(defun menu-boil ()
  (let ((timer-chef-sound 'whistle)) ; want warning special-bound-lexically: of timer-chef
    (timer-chef-start 3))) ; want error wrong-arg-count: takes 2 arguments, but this call passes 1

(defun menu-party (guests)
  (when-let* ((recipe-servings (length guests))) ; want warning special-bound-lexically: of recipe
    (recipe-scale 100)))

(defun menu-each-size ()
  (dolist (recipe-current '(1 2)) ; want warning special-bound-lexically: recipe-current
    (recipe-scale 1)))

(cl-defmethod menu-weigh ((amount integer))
  (let* ((half (/ amount 2))
         (recipe-metric-mode t)) ; want warning special-bound-lexically: recipe-metric-mode
    (recipe-scale half)))

(defun menu-rename (recipe step)
  (setf (recipe-title recipe) "new") ; want warning unknown-setf: \(require 'recipe\)
  (push "stir" (recipe-step-text step))) ; want error unknown-setf: structure recipe-step ; want warning missing-require: recipe-step-text

(defun menu-old ()
  (recipe-gone)) ; want-emacs warning undefined-function: recipe-gone

(provide 'menu)
