;;; chime.el --- defines a macro inside a conditional  -*- lexical-binding: t -*-

(when (>= emacs-major-version 25)
  (defmacro chime--twice (form)
    `(list ,form ,form)))

(defun chime-ring (note)
  (chime--twice (upcase note))) ; want error macro-as-function: defined inside another form

; try (chime-ring "c") => ("C" "C")
