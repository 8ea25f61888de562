;;; fare.el --- ticket prices  -*- lexical-binding: t -*-
; want warning stale: the source is newer.*Recompile

(defun fare-for (age)
  (if (< age 16) 0 3))
