;;; argv.el --- appends destructively to a quoted list  -*- lexical-binding: t -*-

(defun argv-for (file)
  (nconc '("-q") (list file))) ; want warning mutated-constant: nconc changes the constant \("-q"\).*afresh with list
