;;; stencil.el --- finds its data through the reader  -*- lexical-binding: t -*-

(defun stencil-folder ()
  (file-name-directory #$)) ; want warning own-file-name: was nil when this was compiled

(defun stencil-path (name)
  (expand-file-name name (stencil-folder)))

; try (file-relative-name (stencil-path "a4.txt")) => "a4.txt"
