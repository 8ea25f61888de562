;;; cursor.el --- wraps a primitive that has its own opcode  -*- lexical-binding: t -*-

(defun cursor-point () (point))

(defun cursor-report ()
  (list (cursor-point) (buffer-size)))

(provide 'cursor)
