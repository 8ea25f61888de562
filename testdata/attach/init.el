;;; init.el --- An Emacs that has been in use  -*- lexical-binding: t -*-

(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil
      comp-enable-subr-trampolines nil native-comp-enable-subr-trampolines nil
      inhibit-startup-screen t auto-save-default nil create-lockfiles nil
      company-idle-delay nil evil-default-state 'emacs)
;; As a signal, C-g would hit whatever the server is doing for the test.
(set-quit-char ?\C-^)
(defconst used-folder (file-name-directory load-file-name))

(dolist (folder (file-expand-wildcards "/usr/share/emacs/site-lisp/elpa/*"))
  (unless (string-match-p "/seq-" folder)
    (add-to-list 'load-path folder)))
(require 'org)
(defconst used-packages (and (require 'evil nil t) (require 'company nil t) (require 'magit nil t) t))
(when used-packages
  (evil-mode 1)
  (global-company-mode 1))

(copy-file (expand-file-name "tally.el" used-folder) "~/tally.el" t)
(add-to-list 'load-path (expand-file-name "~"))
(byte-compile-file "~/tally.el")
(load (if (native-comp-available-p)
          (progn (push (expand-file-name "~/eln/") native-comp-eln-load-path) (native-compile "~/tally.el"))
        "~/tally.elc"))
(tally-install)

(cl-defstruct used-point x y)
(defvar used-shared (list 1 2))
(defvar used-things
  (let ((ring (list 'a 'b)) (table (make-hash-table :test 'equal)))
    (setcdr (cdr ring) ring)
    (puthash "key" used-shared table)
    (list used-shared (vector used-shared) ring table (make-used-point :x 1.5 :y (expt 7 40)) (make-symbol "own")
          (make-bool-vector 9 t) "\377\0" (string ?é (unibyte-char-to-multibyte #xc3) (unibyte-char-to-multibyte #xa9))
          most-negative-fixnum (let ((count 41)) (lambda () (1+ count))) (propertize "rich" 'face 'bold))))
(defvar-local used-local 'default)
(defvaralias 'used-alias 'used-local)
(defun used-double (x) (* 2 x))
(advice-add 'used-double :filter-return #'1+)
(define-abbrev global-abbrev-table "brb" "be right back")
(run-at-time 86400 nil #'ignore)
(kill-new "killed text")
(setenv "USED" "yes")
(defvar used-process (start-process "cat" "*cat*" "cat"))
(set-process-query-on-exit-flag used-process nil)
(process-put used-process 'colour 'red)
(defvar used-killed (with-temp-buffer (current-buffer)))

(with-current-buffer (get-buffer-create "bytes")
  (set-buffer-multibyte nil)
  (insert "a\200\377"))
(with-current-buffer (get-buffer-create "narrow é")
  (insert "one two three four")
  (setq used-local 'own)
  (narrow-to-region 5 14)
  (goto-char 7))
(make-indirect-buffer "narrow é" "twin")
(defvar used-marker)
(defvar used-overlays)
(with-current-buffer (find-file-noselect "~/notes.txt")
  (insert "alpha beta gamma\nthe naïve 中文 line\n\nlast paragraph here\n")
  (undo-boundary)
  (put-text-property 1 6 'weight 3)
  (put-text-property 12 17 'weight 4)
  (setq used-marker (copy-marker 7 t)
        used-overlays (list (make-overlay 7 11) (make-overlay 7 11 nil t t) (make-overlay 12 12 nil t nil)))
  (dotimes (i 3) (overlay-put (nth i used-overlays) 'number i))
  (push-mark 3 t)
  (goto-char 7))
(with-current-buffer (find-file-noselect "~/plan.org")
  (insert "* TODO First\nBody text.\n** Inner\n- item one\n* Second\n| a | b |\n| 1 | 22 |\n")
  (goto-char 1))
(with-current-buffer (find-file-noselect "~/code.el")
  (insert "(defun f (x)\n(let ((y 1))\n(+ x y)))\n"))
(switch-to-buffer "notes.txt")
(delete-other-windows)
(set-window-buffer (split-window-below 12) "plan.org")
(set-window-buffer (split-window-right) "code.el")
(set-window-parameter nil 'used 'here)

;;;; What a capture must not cause

(defvar used-events nil)
(dolist (hook '(kill-buffer-hook buffer-list-update-hook clone-indirect-buffer-hook after-load-functions
                before-change-functions after-change-functions write-region-annotate-functions
                change-major-mode-hook window-configuration-change-hook))
  (add-hook hook (lambda (&rest _)
                   ;; The server has a buffer of its own.
                   (unless (string-match-p "\\` \\*\\(server\\|temp\\)" (buffer-name))
                     (push hook used-events))
                   nil)))
(dolist (variable '(used-local print-length gc-cons-threshold coding-system-for-write buffer-file-name fill-column))
  (add-variable-watcher variable (lambda (symbol _value operation where)
                                   (unless (and where (string-match-p "\\` \\*\\(server\\|temp\\)" (buffer-name where)))
                                     (push (list symbol operation) used-events)))))

(defun used-fingerprint ()
  "Return what a capture must leave as it is, and the events since the last call."
  (prog1 (list (seq-remove (lambda (event) (eq (car-safe event) 'print-length)) used-events)
               (length features) (length load-history) (intern-soft (concat "elcdbg-" "-write")) kill-ring
               (mapcar (lambda (window) (list window (window-start window) (window-point window) (window-prev-buffers window)))
                       (window-list))
               (mapcar (lambda (buffer)
                         (with-current-buffer buffer
                           (list buffer (buffer-chars-modified-tick) (buffer-modified-p) (point) (point-min) (mark t)
                                 (overlay-lists) (safe-length buffer-undo-list) (length (buffer-local-variables)))))
                       (seq-remove (lambda (buffer) (string-prefix-p " " (buffer-name buffer))) (buffer-list))))
    (setq used-events nil)))

;;;; What a copy must answer alike

(defconst used-probes
  (with-temp-buffer
    (insert-file-contents (expand-file-name "probes.el" used-folder))
    (car (read-from-string (concat "(" (buffer-string) ")")))))

(defun used-print (object)
  (let ((print-escape-newlines t) (print-escape-nonascii t) (print-escape-multibyte t) (print-circle t) (print-length nil))
    (prin1-to-string object)))

(defun used-answers ()
  "Return a line for each probe."
  (mapconcat (lambda (probe)
               (used-print (list (list (used-print probe))
                                 (with-current-buffer (window-buffer) (condition-case failure (eval probe t) (error failure))))))
             used-probes "\n"))

(defun used-scene ()
  "Return the text, point and mark of the selected window."
  (with-current-buffer (window-buffer)
    (used-print (list (buffer-name) (buffer-substring-no-properties (point-min) (point-max)) (point) (mark t) mark-active))))

(defvar used-in-command nil)
(add-hook 'pre-command-hook (lambda () (setq used-in-command t)))
(add-hook 'post-command-hook (lambda () (setq used-in-command nil)))

(defun used-tell (text) (let ((coding-system-for-write 'utf-8-unix)) (with-temp-file "~/told" (insert text))) nil)

(setq server-name (expand-file-name "~/server"))
(server-start)

;;; init.el ends here
