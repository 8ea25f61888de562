;;; verb.el --- a cond that compares strings with equal  -*- lexical-binding: t -*-

(defun verb-code (v)
  (cond ((equal v "get") 1)
        ((equal v "put") 2)
        ((eq v 'drop) 3)
        (t 0)))
