;;; stencil.el --- finds its data through the reader  -*- lexical-binding: t -*-

(defconst stencil-file load-file-name)

(defun stencil-folder ()
  (file-name-directory stencil-file))

(defun stencil-path (name)
  (expand-file-name name (stencil-folder)))
