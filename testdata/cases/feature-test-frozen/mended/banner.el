;;; banner.el --- asks for the optional library while expanding  -*- lexical-binding: t -*-

(declare-function gloss-shine "gloss")

(defmacro banner--decorate (form)
  `(if (fboundp 'gloss-shine) (gloss-shine ,form) ,form))

(defun banner-line (text)
  (banner--decorate (upcase text)))
