;;; scanning.el --- searches and scans to compare with Emacs  -*- lexical-binding: t -*-

;; Each entry point prints a line for each case.  The cases depend on nothing
;; but the arguments, so every engine must print the same.

(defvar scanning--state 1)

(defun scanning--below (n)
  (setq scanning--state (% (* scanning--state 48271) 2147483647))
  (% (/ scanning--state 7) n))

(defun scanning--pick (&rest choices)
  (nth (scanning--below (length choices)) choices))

(defun scanning--text (pieces most)
  (mapconcat (lambda (_) (apply #'scanning--pick pieces))
             (make-list (scanning--below (1+ most)) nil) ""))

(defmacro scanning--try (&rest body)
  `(condition-case failure (save-excursion (list (progn ,@body) (point)))
     (error failure)))

(defun scanning--show (&rest values)
  (let ((print-escape-newlines t) (print-escape-nonascii t))
    (prin1 values)
    (terpri)))

;;; Regexps

(defun scanning--atom (depth)
  (pcase (scanning--below (if (> depth 0) 10 7))
    ((or 0 1 2) (scanning--pick "a" "a" "b" "ab" "A" "é" "É" " " "-" "\n" "中" "."))
    (3 (concat (scanning--pick "[" "[" "[^")
               (scanning--pick "a" "]" "-" "é")
               (scanning--text '("b" "A-Z" "à-ÿ" "\n" "[:alpha:]" "[:upper:]" "[:space:]"
                                 "[:punct:]" "[:word:]" "[:nonascii:]" "[:digit:]")
                               2)
               "]"))
    (4 (scanning--pick "\\w" "\\W" "\\s-" "\\s_" "\\S." "\\cl" "\\Cc" "\\1" "."))
    (5 (scanning--pick "^" "$" "\\`" "\\'" "\\b" "\\B" "\\<" "\\>" "\\_<" "\\_>"))
    (6 (scanning--pick "a" "b" "." "[ab]" "\\(a\\)" "\\(\\)"))
    (_ (concat (scanning--pick "\\(" "\\(" "\\(?:" "\\(?:" "\\(?2:")
               (scanning--regexp (1- depth)) "\\)"))))

(defun scanning--regexp (depth)
  (concat
   (mapconcat (lambda (_)
                (concat (scanning--atom depth)
                        (and (= (scanning--below 5) 0) "?")
                        (and (= (scanning--below 3) 0)
                             (scanning--pick "*" "*" "+" "+" "*?" "+?" "??"
                                             "\\{2\\}" "\\{,2\\}" "\\{0,\\}" "\\{1,3\\}"))))
              (make-list (1+ (scanning--below 3)) nil) "")
   (and (= (scanning--below 4) 0) (concat "\\|" (scanning--regexp (1- depth))))))

(defun scanning-regexps (seed count)
  "Match COUNT random regexps in strings and buffers."
  (setq scanning--state seed)
  (with-temp-buffer
    (dotimes (_ count)
      (let ((regexp (scanning--regexp 2))
            (subject (scanning--text '("a" "a" "a" "b" "b" "A" "é" "É" " " "-" "\n" "中" "1" ".") 8))
            (case-fold-search (scanning--pick nil t)))
        (erase-buffer)
        (insert subject)
        (goto-char (1+ (scanning--below (point-max))))
        (let ((bound (+ (point) (scanning--below 6))))
          (scanning--show
           regexp subject case-fold-search (point) bound
           (scanning--try (and (string-match regexp subject) (match-data)))
           ;; Emacs 30.2 aborts on a POSIX pattern that ends in a repetition.
           (scanning--try (and (posix-string-match (concat "\\(?:" regexp "\\)[^z]") subject)
                               (match-data)))
           (scanning--try (and (looking-at regexp) (butlast (match-data t))))
           (scanning--try (and (re-search-forward regexp bound t) (butlast (match-data t))))
           (scanning--try (and (re-search-backward regexp nil t) (butlast (match-data t))))))))))

;;; Syntax

(defun scanning--probe (pos)
  "Return what the scanning primitives make of POS."
  (goto-char pos)
  (let ((state (save-excursion (parse-partial-sexp (point-min) pos)))
        (end (min (point-max) (+ pos 200))))
    (list pos state
          (scanning--try (parse-partial-sexp pos end nil nil state))
          (scanning--try (parse-partial-sexp pos end 0 nil state 'syntax-table))
          (scanning--try (parse-partial-sexp pos end nil t))
          (scanning--try (forward-comment 1))
          (scanning--try (forward-comment -1))
          (scanning--try (scan-sexps pos 1))
          (scanning--try (scan-sexps pos -1))
          (scanning--try (scan-lists pos 1 1))
          (scanning--try (scan-lists pos -1 1))
          (scanning--try (forward-word -1))
          (scanning--try (backward-prefix-chars)))))

(defconst scanning--languages
  '((?/ ". 124b" ?* ". 23" ?\n "> b" ?' "\"")
    (?/ ". 124" ?* ". 23b" ?\n ">" ?# "< c" ?! "> c")
    (?\( "()1n" ?\) ")(4n" ?* ". 23n" ?# "<" ?\n ">" ?' "'")
    (?# "' 14" ?| "\" 23bn" ?/ "<" ?\n ">" ?' "_ p")
    (?! "!" ?| "|" ?* "$" ?# "< n" ?/ "> n")
    (?/ "_ 123" ?\( "(}1nb" ?\) "){4nb" ?\n ">" ?* ". 1234c"))
  "Entries of syntax tables that between them have every kind of comment.")

(defun scanning-syntax (seed count)
  "Scan COUNT random texts that are thick with delimiters."
  (setq scanning--state seed)
  (dotimes (_ count)
    (with-temp-buffer
      (set-syntax-table (make-syntax-table))
      (let* ((language (scanning--below (length scanning--languages)))
             (entries (nth language scanning--languages))
             (parse-sexp-ignore-comments (scanning--pick t t t nil))
             (comment-use-syntax-ppss (scanning--pick t nil))
             (comment-end-can-be-escaped (scanning--pick t nil nil)))
        (while entries (modify-syntax-entry (pop entries) (pop entries)))
        (insert (scanning--text '("a" "é" " " "\n" "\n" "(" ")" "\"" "'" "\\" "/" "*" "#" "!" "|"
                                  "/*" "*/" "//" "(*" "*)" "#|" "|#")
                                12))
        (scanning--show language (buffer-string) parse-sexp-ignore-comments
                        comment-use-syntax-ppss comment-end-can-be-escaped
                        (scanning--probe (1+ (scanning--below (point-max)))))))))

(defun scanning-file (file mode count)
  "Scan from COUNT places of FILE, and from the next line starts, under MODE."
  (setq scanning--state 1)
  (with-temp-buffer
    (insert-file-contents file)
    (funcall mode)
    (dotimes (_ count)
      (let ((pos (1+ (scanning--below (point-max)))))
        (scanning--show mode (scanning--probe pos))
        (scanning--show mode (scanning--probe (line-beginning-position 2)))))))

;;; scanning.el ends here
