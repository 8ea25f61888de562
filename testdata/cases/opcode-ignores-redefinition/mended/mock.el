;;; mock.el --- redefines the wrapper  -*- lexical-binding: t -*-

(require 'cursor)

(defun mock-install ()
  (advice-add 'buffer-size :override (lambda (&optional _) 99))
  (advice-add 'cursor-point :override (lambda () 42)))
