;;; jobs.el --- work of the kind that users bring  -*- lexical-binding: t -*-

(declare-function org-export-string-as "ox")
(declare-function evil-mode "evil")
(declare-function company-mode "company")
(declare-function company-complete-common "company")
(declare-function magit-status-setup-buffer "magit")
(declare-function magit-section-show-level-4-all "magit")

(defun jobs--document ()
  "Return an Org document of forty chapters."
  (mapconcat
   (lambda (n)
     (format "* TODO Chapter %d :tag:
Some *bold* and /slanted/ text, with =code=, a [[https://example.org/%d][link]] and a note[fn:%d].
** A list
- [X] one
  1. nested, see [[*Chapter 1]]
- [ ] two
** A table
| item | count |
|------+-------|
| nuts | %d |
#+begin_example
(+ 1 2)
#+end_example

[fn:%d] A note.
" n n n n n))
   (number-sequence 1 40) ""))

(defun jobs-org ()
  "Load Org, and export a document as HTML."
  (require 'ox-html)
  (let ((html (org-export-string-as (jobs--document) 'html t)))
    ;; The anchors are random.
    (lambda () (replace-regexp-in-string "org[0-9a-f]\\{7\\}" "" html))))

(defun jobs-keys ()
  "Load Evil and Company, and type a thousand keys."
  (require 'evil)
  (require 'company)
  (switch-to-buffer "keys")
  (emacs-lisp-mode)
  (evil-mode 1)
  (company-mode 1)
  (local-set-key (kbd "C-c c") #'company-complete-common)
  (let ((round (kbd "o (when SPC (buffer-local-val C-c c SPC x) SPC y) <escape> 0 w y y p w d w k $")))
    (execute-kbd-macro (substring (apply #'vconcat (make-list 25 round)) 0 1000)))
  (buffer-substring-no-properties (point-min) (point-max)))

(defun jobs--git (&rest args)
  "Run git with ARGS."
  (unless (eq 0 (apply #'call-process "git" nil nil nil
                       "-c" "user.name=bench" "-c" "user.email=bench@example.org" args))
    (error "Failed: git %s" args)))

(defun jobs-make-repository ()
  "Make a repository with changes in ten files."
  (make-directory "repository")
  (let ((default-directory (expand-file-name "repository/")))
    (jobs--git "init")
    (dotimes (revision 2)
      (dotimes (file 10)
        (with-temp-file (format "file-%d.txt" file)
          (dotimes (line 200)
            (insert (format "line %d: %d\n" line (if (= (% line 20) 0) revision 0))))))
      (when (= revision 0)
        (jobs--git "add" ".")
        (jobs--git "commit" "-m" "Begin")))))

(defun jobs-magit ()
  "Load Magit, and show the repository with all sections open."
  (require 'magit)
  (magit-status-setup-buffer (expand-file-name "repository/"))
  (magit-section-show-level-4-all)
  (buffer-substring-no-properties (point-min) (point-max)))

;;; jobs.el ends here
