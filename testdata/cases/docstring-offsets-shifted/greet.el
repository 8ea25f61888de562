;;; greet.el --- functions with docstrings  -*- lexical-binding: t -*-
; want error shifted-docs: edited after compiling.*Recompile

(defun greet-hello ()
  "Say hello."
  "hello")

(defun greet-bye ()
  "Say goodbye."
  "bye")
