;;; mock.el --- redefines a primitive that has its own opcode  -*- lexical-binding: t -*-

(require 'cursor)

(defun mock-install ()
  (advice-add 'buffer-size :override (lambda (&optional _) 99))
  (advice-add 'point :override (lambda () 42))) ; want warning redefined-opcode: point has an opcode of its own.*cursor

; try (progn (setq comp-enable-subr-trampolines nil native-comp-enable-subr-trampolines nil) (mock-install) (cursor-report)) => (42 99)
