;;; Filling, indenting and font-locking -*- lexical-binding: t -*-

(defun source-of (library size)
  "Return the first SIZE characters of a library's source."
  (with-temp-buffer
    (let ((inhibit-message t)) (insert-file-contents (find-library-name library)))
    (buffer-substring 1 (min size (point-max)))))
(defun laid-out (mode text)
  "Return TEXT, stripped of its indentation, as MODE indents and colours it."
  (with-temp-buffer
    (insert (replace-regexp-in-string "^[ \t]+" "" text))
    (funcall mode)
    (indent-region (point-min) (point-max))
    (font-lock-ensure)
    (let ((pos 1) faces)
      (while (setq pos (next-single-property-change pos 'face))
        (push (cons pos (get-text-property pos 'face)) faces))
      (cons (buffer-substring-no-properties 1 (point-max)) (nreverse faces)))))
(require 'find-func)
(laid-out 'emacs-lisp-mode (source-of "ring" 9000))
(mapcar (lambda (justify)
          (with-temp-buffer
            (insert "  > The first sentence is short.  The second, with größere Wörter and 日本語の文章, runs on\n"
                    "  > for some time (see p. 3).\n\n- An item that is long enough to need a second line.\n")
            (text-mode)
            (setq fill-column 31)
            (fill-region (point-min) (point-max) justify)
            (buffer-string)))
        '(nil full right center))
(with-temp-buffer
  (emacs-lisp-mode)
  (setq fill-column 30)
  (insert "(defun f ()\n  \"Do a thing.\nThis string is long enough to be filled twice over.\"\n  ;; So is this comment, which says nothing at all.\n  nil)")
  (dolist (word '("comment" "string")) (search-backward word) (fill-paragraph))
  (comment-region (point-min) (point-max))
  (buffer-string))
(laid-out 'c-mode "#include <stdio.h>\n/* Count. */\nstruct p { int x; };\nstatic int f(char *s,\nint n)\n{\nswitch (n) {\ncase 1:\nreturn 'a';\n}\nfor (;;)\nputs(\"x\");\n}\n")
(laid-out 'js-mode "class A extends B {\nconstructor(x) {\nthis.r = /a[/]b/g; // note\nreturn `t${x}`\n.trim();\n}\n}\n")
(laid-out 'python-mode "import os\n@cached\ndef f(a,\nb=1):\n\"\"\"Doc.\"\"\"\nif a:\nreturn f'{b}'\nelse:\npass\n")
(with-temp-buffer
  (buffer-enable-undo)
  (insert "pear 3\napple 10\nfig 2\n")
  (undo-boundary)
  (let (seen)
    (dolist (edit (list (lambda () (sort-numeric-fields 2 1 (point-max)))
                        (lambda () (align-regexp 1 (point-max) "\\(\\s-*\\)[0-9]"))
                        (lambda () (string-rectangle 2 (- (point-max) 3) "é"))
                        (lambda () (primitive-undo 4 buffer-undo-list))))
      (funcall edit)
      (undo-boundary)
      (push (buffer-string) seen))
    seen))
