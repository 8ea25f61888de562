;;; recipe.el --- reads the body of a lambda as a list  -*- lexical-binding: t -*-

(defun recipe-step-count (oven)
  (let ((plan `((message "heat %s" ',oven)
                (message "bake"))))
    (length plan)))
