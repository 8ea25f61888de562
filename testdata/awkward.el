;;; awkward.el --- Values to call every primitive with  -*- lexical-binding: t -*-

;; Each form gives one value.  The first stands for an argument left out.  Some
;; are ordinary, so that a call gets past its first checks to meet an odd one.

nil t

;;; Numbers
0 1 2 3 5 -1 -7 ?a 127 128 255 256 ?é 40 #xD800 #x10FFFF #x3FFF7F #x3FFF80 #x3FFFFF #x400000
?\M-a ?\C-\S-% 2147483648 -2147483649 4294967393 100000000000
most-positive-fixnum most-negative-fixnum (1+ most-positive-fixnum)
(ash 1 63) (- (ash 1 63)) (ash 1 200)
0.0 -0.0 1.5 -2.5 1e18 1e308 5e-324 0.0e+NaN 1.0e+INF -1.0e+INF

;;; Symbols
'a :key (make-symbol "") 'car 'list 'identity 'if 'error 'quit 'equal 'utf-8 'utf-16 'raw-text
'latin-1 'unicode 'ascii 'default 'face 'display 'tab-width 'syntax-table 'lambda 'C-mouse-1
:test :size :family :height :object-type

;;; Strings
"" "a" "one two" "é" "\377\0" "é\x3fffff" (string-to-multibyte "\200") (string #x3FFF7F #xD800)
"\n\t" "/" "." "~" "a/../b.gz" "/:" "10" "%s %d %c" "%99999999999d" "%2$.99999f%" "%"
"\\(a\\|\\)*\\1" "\\" "[" "^a-" "\\9\\&" "(a . #1=" "{\"a\":[1e999" "YQ==" "\\[car]\\{a}\\<"
#("abc" 0 1 (face (1 . 2)) 1 3 (display 5 read-only 1 category 3 invisible t))
(make-string 300 ?x)

;;; Lists
'(1) '(1 2 3) '(a b) '(1 . 2) '(3 . -3) '(a b . c) '("a" "b") '((a . 1) (b . 2)) '(("a" . 1) 2 nil)
'(nil) '((nil)) '(0 . #x3FFFFF) '(1 . 0) '(-1 . 100000000000) '(:a 1 :b) '(1 2 3 4 5 6 7 8 9)
(make-list 9 most-positive-fixnum) (make-list 4 most-negative-fixnum) '(0 1.5 "a" a)
'#1=(1 . #1#) '#1=(a b . #1#) '#1=((a . 1) . #1#) '#1=("a" . #1#) '#1=(#1#) '#1=(#1# . #1#) '#1=(nil . #1#)
(let (deep) (dotimes (_ 300) (setq deep (list deep))) deep)
'(keymap) '(keymap (?a . car) (?b keymap (t . 1)) "p" [a] 5 . 7) '#1=(keymap (?a . #1#) #1#)
'#1=(keymap . #1#) '(menu-item . 1) '(space :width -5 :align-to 1e30) '(mouse-1 (1 2))
'(lambda) '(lambda (&rest _) t) '(lambda (a . b) (interactive . 1)) '(closure) '(macro . 1)
'(autoload) '(autoload "none" . 1) '(error . 1) '(file-error "a" . 2)

;;; Arrays, records and functions
[] [0] [1 2 3] [?a ?b] [a "b" nil (1 . 2)] [-1 #x400000] '#1=[#1#] (make-vector 7 0)
(make-bool-vector 0 t) (make-bool-vector 9 t) (make-bool-vector 64 nil)
#s(a) #s(1 2) #s(#s(a) b) '#1=#s(#1# #1#)
#[0 "" [] 0] #[128 "\207" [] 1] #[(a . 1) "\300\207" [1] 100000000000 (1 . 2) [3]] #[-1 "\300\207" [a] 1 -5 nil]
(lambda (&rest all) all) (lambda (&rest _) (erase-buffer)) (lambda (&rest _) (kill-buffer))
(symbol-function 'car) (symbol-function 'if)

;;; Tables
(make-hash-table) #s(hash-table test equal data ("a" 1 b (2) 3 nil))
(make-char-table 'a) (make-char-table 'syntax-table '(-1 . a)) (make-char-table 'case-table -5)
(make-char-table 'category-table 1) (make-char-table 'display-table [1 a]) (make-keymap)
(copy-syntax-table) (standard-case-table)
(read (format "#^[1 2 a 4 #^^[1 5%s]%s]" (apply #'concat (make-list 16 " a")) (apply #'concat (make-list 63 " 5"))))
(read (format "#^[nil nil case-table%s]" (apply #'concat (make-list 65 " nil"))))
(read (format "#1=#^[nil #1# char-code-property-table%s]" (apply #'concat (make-list 70 " \"\\1\""))))

;;; Buffers and what points into them
(let ((dead (get-buffer-create "dead"))) (kill-buffer dead) dead)
(with-current-buffer (get-buffer-create "bytes") (set-buffer-multibyte nil) (insert "\377a\n") (current-buffer))
(with-current-buffer (get-buffer-create "narrow") (insert "één\ntwee") (narrow-to-region 3 6) (current-buffer))
(progn
  (insert "(é \"a\" ;c\n\t'b)\x3fffff 漢字 \\\n" (propertize "odd" 'field 1 'display '(space . 1) 'syntax-table 5 'keymap 3) " (")
  (goto-char 5)
  (string-match "\\(n\\)\\(x\\)?" "one")
  (current-buffer))
(make-marker) (point-marker) (set-marker (make-marker) 8 (get-buffer "narrow"))
(make-overlay 2 6) (let ((gone (make-overlay 1 2))) (delete-overlay gone) gone)
(selected-window) (selected-frame) (minibuffer-window) (current-window-configuration) (make-mutex)
