;;; argv.el --- appends destructively to a fresh list  -*- lexical-binding: t -*-

(defun argv-for (file)
  (nconc (list "-q") (list file)))
