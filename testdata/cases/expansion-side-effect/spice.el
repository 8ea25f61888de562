;;; spice.el --- a macro that does its work while expanding  -*- lexical-binding: t -*-

(defmacro spice-define (name heat)
  (put name 'spice-heat heat)
  `(defun ,name () ,(symbol-name name)))

(spice-define spice-chili 8) ; want warning lost-side-effect: spice-define changes the property spice-heat with put

(defun spice-heat (name)
  (get name 'spice-heat))

; try (spice-heat 'spice-chili) => 8
