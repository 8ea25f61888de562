;;; lunch.el --- uses the macro  -*- lexical-binding: t -*-

(require 'tray)

(defun lunch-cost ()
  (tray-price (tray-item "soup" 4))) ; want warning stale-macro: earlier expansion of tray-item, from tray

; try (lunch-cost) => 4
