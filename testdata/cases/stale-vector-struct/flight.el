;;; flight.el --- reads a slot through an inlined accessor  -*- lexical-binding: t -*-

(require 'kite)

(defun flight-lift (k)
  (* 3 (kite-span k))) ; want warning stale-struct: kite-span, which is at index 3, but the code uses index 2 .kite-tail

; try (flight-lift (make-kite :colour 'red :tail 2 :span 10)) => 30
