;;; note.el --- a docstring of several lines  -*- lexical-binding: t -*-
; want error crlf: converted to CR LF.*binary

(defun note-double (n)
  "Return N doubled.
N is a number.
The result is a number too."
  (* 2 n))
