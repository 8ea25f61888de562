;;; shopping.el --- requires recipe, and misuses it  -*- lexical-binding: t -*-

(require 'recipe)

(defun shopping-amounts (amounts)
  (list (recipe-multiply 1 2 3) ; want error wrong-arg-count: 1 to 2 arguments
        (mapcar #'recipe-units-convert amounts) ; want error wrong-arg-count: but mapcar passes 1
        (mapcar #'recipe-each amounts) ; want error macro-as-function: which mapcar cannot call
        (recipe-units-convert 1 'cup)))

(defun shopping-notes (note)
  (recipe-add-note '("bags") note)) ; want warning mutated-constant: recipe-add-note uses nconc on its argument

(defun shopping-staples ()
  (nreverse (recipe-staples))) ; want warning mutated-constant: what recipe-staples returns

(defun shopping-total (amount)
  (recipe-scael amount)) ; want-emacs warning undefined-function: did you mean recipe-scale\?

(provide 'shopping)
