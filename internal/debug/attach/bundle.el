;;; bundle.el --- Print the writer of captures as one expression  -*- lexical-binding: t -*-

;; Its value is `elcdbg--write', compiled.  It names the functions that it needs
;; by uninterned symbols, so the Emacs that evaluates it gains no definition.

(load (expand-file-name "elcdbg.el") nil t t)

(defvar bundle-functions nil)

(defun bundle-collect (object)
  "Compile and note the package's functions that OBJECT leads to."
  (cond ((byte-code-function-p object) (mapc #'bundle-collect (aref object 2)))
        ((and (symbolp object) (string-prefix-p "elcdbg--" (symbol-name object)) (not (memq object bundle-functions)))
         (push object bundle-functions)
         (byte-compile object)
         (bundle-collect (symbol-function object)))))

(bundle-collect 'elcdbg--write)

(let ((print-gensym t) (print-circle t) (print-escape-newlines t) (print-escape-control-characters t)
      (print-escape-nonascii t) (print-escape-multibyte t)
      (form `(progn ,@(mapcar (lambda (name) `(fset ',name ,(symbol-function name))) bundle-functions)
                    'elcdbg--write)))
  (dolist (name bundle-functions)
    (unintern name obarray))
  (prin1 form))

;;; bundle.el ends here
