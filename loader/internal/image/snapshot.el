;; Note what Emacs holds before the writer is loaded, then call the writer.
;; This form is the argument of --eval.  It must leave no trace, so every name
;; in it is one that Emacs has already interned.
(let ((list nil)
      (buffer
       (mapcar (lambda (buffer) (cons buffer (buffer-local-variables buffer)))
               (buffer-list))))
  (mapatoms
   (lambda (symbol)
     (setq list
           (cons (vector symbol
                         (if (default-boundp symbol) (list (default-value symbol)))
                         (symbol-function symbol)
                         (symbol-plist symbol))
                 list))))
  (condition-case error
      (let ((after-load-functions nil))
        (load (expand-file-name "writer.el") nil t t)
        (funcall (intern "image-write") (nreverse list) buffer))
    (error (message "Emacs %s: %S" emacs-version error)
           (kill-emacs 1))))
