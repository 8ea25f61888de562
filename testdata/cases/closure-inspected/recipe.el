;;; recipe.el --- reads the body of a lambda as a list  -*- lexical-binding: t -*-

(defun recipe-step-count (oven)
  (let ((plan (lambda ()
                (message "heat %s" oven)
                (message "bake"))))
    (length (cdr (cdr (cdr plan)))))) ; want warning closure-as-list: the cdr of a lambda

; try (recipe-step-count 'top) => 2
