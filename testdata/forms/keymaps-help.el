;;; Keymaps as Emacs's library uses them  -*- lexical-binding: t; needs-library: t -*-

(list (key-binding (kbd "C-x C-f")) (lookup-key global-map "\M-x") (eq (current-global-map) global-map) (eq (current-local-map) lisp-interaction-mode-map))
(mapcar (lambda (c) (where-is-internal c)) '(find-file forward-char undo save-buffer self-insert-command other-window eval-defun))
(mapcar (lambda (c) (where-is-internal c nil t)) '(find-file forward-char undo help-command kill-region mouse-set-point about-emacs))
(length (accessible-keymaps global-map))
(substitute-command-keys "\\[find-file], \\[no-such-command], \\<minibuffer-local-map>\\[exit-minibuffer]")
(substitute-command-keys "\\{emacs-lisp-mode-map}")
(defvar kh-map (let ((map (make-keymap))) (suppress-keymap map) (define-key map "a" 'ignore) (define-key map "b" 'ignore) (define-key map "\C-ca" "macro") (define-key map [(?x . ?z)] 'undo) map))
(substitute-command-keys "\\{kh-map}")
(with-temp-buffer (describe-vector [a a nil b]) (buffer-string))
(with-temp-buffer (let ((table (make-char-table nil))) (set-char-table-range table '(?a . ?f) 1) (aset table ?z 2) (describe-vector table #'prin1)) (buffer-string))
(with-temp-buffer (describe-buffer-bindings (get-buffer "*scratch*") "\C-c") (buffer-substring-no-properties 1 (point-max)))
(with-temp-buffer (describe-buffer-bindings (get-buffer "*scratch*")) (list (buffer-size) (md5 (current-buffer) nil nil 'utf-8)))
(let ((map (make-sparse-keymap))) (easy-menu-define nil map "" '("Top" ["One" ignore t] ("Sub" ["Two" undo]))) map)
(let ((map (make-sparse-keymap))) (define-key map "a" 'x) (define-key-after map "b" 'y) (substitute-key-definition 'x 'z map) (keymap-canonicalize map))
(list (event-modifiers 'C-down-mouse-1) (event-basic-type 'M-S-f3) (event-modifiers ?\C-A) (kbd "C-M-<return>"))
(let (keys) (map-keymap (lambda (k _) (push k keys)) '(keymap (?b . 1) (f1 . 2) (?a . 3)) t) keys)
(let ((map (make-sparse-keymap))) (define-key map ["C-x C-f"] 'x) (list map (lookup-key map ["C-x C-f"])))

;; Emacs 27 has these in C.
(mapcar (lambda (text) (condition-case e (substring-no-properties (substitute-command-keys text)) (error (car e))))
        '("a \\[forward-char] \\[no-such] \\[open" "\\<minibuffer-local-map>\\[abort-recursive-edit] é" "\\<no-map>\\[forward-char]"
          "\\{no-map}" "\\=\\[a] \\=` `a' 100%" "\\q" 1))
(let ((text-quoting-style 'grave)) (substitute-command-keys "`a'"))
(list (define-prefix-command 'kh-prefix 'kh-prefix-map "Name") (eq (symbol-function 'kh-prefix) (symbol-value 'kh-prefix-map))
      (symbol-function 'kh-prefix) (apropos-internal "\\`forward-w" #'commandp) (global-key-binding "ab")
      (with-temp-buffer (list (local-key-binding "a") (progn (local-set-key "a" 'ignore) (local-key-binding "a")))))
