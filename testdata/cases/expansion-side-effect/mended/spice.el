;;; spice.el --- a macro that does its work while expanding  -*- lexical-binding: t -*-

(defmacro spice-define (name heat)
  `(progn (put ',name 'spice-heat ,heat)
          (defun ,name () ,(symbol-name name))))

(spice-define spice-chili 8)

(defun spice-heat (name)
  (get name 'spice-heat))
