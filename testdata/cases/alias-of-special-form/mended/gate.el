;;; gate.el --- gives a special form another name  -*- lexical-binding: t -*-

(defmacro gate-every (&rest tests) `(and ,@tests))

(defun gate-open-p (ticket)
  (gate-every (stringp ticket)
              (string-prefix-p "G" ticket)))
