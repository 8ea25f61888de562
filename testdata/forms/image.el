;;; image.el --- What a machine takes from its Emacs  -*- lexical-binding: t; needs-library: t -*-

;; Kinds of variable.
(mapcar (lambda (name) (list (special-variable-p name) (local-variable-if-set-p name) (local-variable-p name)))
        '(tab-width buffer-file-name lexical-binding comment-start kill-ring car :key))
(list (indirect-variable 'messages-buffer-max-lines) (boundp 'messages-buffer-max-lines))
(set 'most-positive-fixnum 1)
(let ((gc-cons-threshold nil)) 1)
(let ((print-escape-newlines 5)) print-escape-newlines)
(get-variable-watchers 'fill-prefix)

;; Objects are shared as in Emacs, whichever is touched first.
(list (eq ctl-x-map (symbol-function 'Control-X-prefix)) (eq (symbol-function 'ESC-prefix) esc-map))
(eq (char-table-parent lisp-interaction-mode-syntax-table) emacs-lisp-mode-syntax-table)
(eq (aref text-mode-syntax-table ?a) (aref (standard-syntax-table) ?a))
(list (aref char-script-table ?a) (aref char-script-table #x4e00) (aref char-width-table #x4e00))
(list (abbrev-table-p global-abbrev-table) (eq (intern "car" obarray) 'car))
(list (markerp help-window-point-marker) (overlayp show-paren--overlay) (type-of main-thread))
(list (gethash 'string-match-p advertised-signature-table t) (hash-table-test advertised-signature-table))
(type-of (get 'cl-structure-object 'cl--class))

;; Primitives have that Emacs's arity, and its Lisp functions are all there.
(mapcar #'func-arity '(car if concat sort make-process mapconcat cadr when string-match))
(list (commandp 'forward-char) (commandp 'next-line) (interactive-form 'forward-char))
(let ((lacking nil))
  (dolist (entry load-history lacking)
    (dolist (item (cdr entry))
      (when (and (eq (car-safe item) 'defun) (not (fboundp (cdr item))))
        (push (cdr item) lacking)))))

;; The writer leaves no trace.
(mapcar #'intern-soft '("image-write" "image-numbers" "image-old-obarray-p"))

;; The buffers.
(with-current-buffer "*scratch*"
  (list major-mode lexical-binding comment-start (eq (syntax-table) lisp-interaction-mode-syntax-table)
        (eq (current-local-map) lisp-interaction-mode-map)))
(with-current-buffer "*Messages*" (list major-mode buffer-read-only buffer-undo-list))
