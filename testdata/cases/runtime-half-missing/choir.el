;;; choir.el --- requires the library only for compiling  -*- lexical-binding: t -*-

(eval-when-compile (require 'roster))

(defun choir-open () ; want warning compile-time-only: roster-names is from roster
  (roster-enrol alto))

; try (choir-open) => (alto)
