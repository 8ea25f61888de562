;;; spot.el --- a macro that puts a live object into its expansion  -*- lexical-binding: t -*-

(defmacro spot--marker ()
  (make-marker))

(defun spot-before () 'defined)

(defun spot-unset-p () ; want error unreadable-object: #<marker in no buffer>.*never defined: spot-after
  (null (marker-position (spot--marker))))

(defun spot-after () 'defined)
