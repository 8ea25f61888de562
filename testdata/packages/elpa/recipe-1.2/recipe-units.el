;;; recipe-units.el --- loaded through recipe  -*- lexical-binding: t -*-

(defvar recipe-units-table '((cup . 240)))

(defun recipe-units-convert (amount unit)
  (* amount (alist-get unit recipe-units-table)))

(provide 'recipe-units)
