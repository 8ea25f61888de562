;;; cursor.el --- calls a primitive that has its own opcode  -*- lexical-binding: t -*-

(defun cursor-report ()
  (list (point) (buffer-size)))

(provide 'cursor)
