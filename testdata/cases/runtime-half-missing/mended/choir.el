;;; choir.el --- requires the library only for compiling  -*- lexical-binding: t -*-

(require 'roster)

(defun choir-open ()
  (roster-enrol alto))
