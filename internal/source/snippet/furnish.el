;;; furnish.el --- set the load path and load libraries  -*- lexical-binding: t -*-

;; FOLDERS go first on the load path, but not HOME if it is within Emacs's own.
;; A library in the working folder comes before one on the load path.

(lambda (home folders autoloads libraries)
  (let ((coding (or file-name-coding-system default-file-name-coding-system 'utf-8))
        (decode (lambda (name coding) (if (multibyte-string-p name) name (decode-coding-string name coding)))))
    (setq home (directory-file-name (funcall decode home coding))
          folders (mapcar (lambda (name) (funcall decode name coding)) folders))
    (dolist (own load-path)
      (when (file-in-directory-p home own)
        (setq folders (remove home folders))))
    (setq load-path (append folders load-path))
    ;; As when Emacs starts, a package whose autoloads fail does not stop the rest.
    (dolist (file autoloads)
      (ignore-errors (load (funcall decode file coding) t t)))
    (dolist (library libraries)
      (setq library (funcall decode library coding))
      (or (load (expand-file-name library) t t) (load library nil t)))))
