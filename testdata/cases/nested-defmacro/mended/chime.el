;;; chime.el --- defines a macro inside a conditional  -*- lexical-binding: t -*-

(eval-and-compile
  (when (>= emacs-major-version 25)
    (defmacro chime--twice (form)
      `(list ,form ,form))))

(defun chime-ring (note)
  (chime--twice (upcase note)))
