;;; spot.el --- a macro that expands to a form that makes the object  -*- lexical-binding: t -*-

(defmacro spot--marker ()
  '(make-marker))

(defun spot-before () 'defined)

(defun spot-unset-p ()
  (null (marker-position (spot--marker))))

(defun spot-after () 'defined)
