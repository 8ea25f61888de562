;;; timer-chef.el --- a package that others know only by its autoloads  -*- lexical-binding: t -*-

(defvar timer-chef-sound 'bell)

(defun timer-chef-start (minutes label)
  (list minutes label timer-chef-sound))

(defmacro timer-chef-timed (&rest body)
  `(progn ,@body))

(provide 'timer-chef)
