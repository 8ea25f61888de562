;;; postage.el --- reads a slot through an inlined accessor  -*- lexical-binding: t -*-

(require 'parcel)

(defun postage-for (p)
  (* 2 (parcel-weight p))) ; want warning stale-struct: slot 2 of parcel, which is now zone, where the source has parcel-weight \(slot 3\)

; try (postage-for (make-parcel :id 1 :zone 7 :weight 50)) => 100
