;;; verb.el --- a cond that mixes eq and equal  -*- lexical-binding: t -*-

(defun verb-code (v)
  (cond ((eq v "get") 1) ; want-30 warning eq-on-literal: "get" ; want-28 warning compiler-fault: jump table
        ((equal v "put") 2)
        ((eq v 'drop) 3)
        (t 0)))
