;;; 3-text.el --- Strings, matches and buffers  -*- lexical-binding: t -*-

(defalias 'string= #'string-equal)
(defalias 'string< #'string-lessp)
(defalias 'int-to-string #'number-to-string)
(defalias 'store-match-data #'set-match-data)

(defun string-greaterp (a b) (string-lessp b a))
(defalias 'string> #'string-greaterp)
(defun string-empty-p (string) (string-equal string ""))
(defun string-to-list (string) (append string nil))
(defun string-to-vector (string) (vconcat string))
(defun string-join (strings &optional separator) (mapconcat #'identity strings (or separator "")))

(defun string-prefix-p (prefix string &optional fold)
  (and (<= (length prefix) (length string))
       (eq t (compare-strings prefix nil nil string 0 (length prefix) fold))))

(defun string-suffix-p (suffix string &optional fold)
  (and (<= (length suffix) (length string))
       (eq t (compare-strings suffix nil nil string (- (length string) (length suffix)) nil fold))))

(defun prelude--keeping-match (function &rest arguments)
  (let ((saved (match-data)))
    (unwind-protect (apply function arguments)
      (set-match-data saved))))

(defun string-match-p (regexp string &optional start)
  (prelude--keeping-match #'string-match regexp string start))

(defun looking-at-p (regexp) (prelude--keeping-match #'looking-at regexp))

(defun match-string (group &optional string)
  (let ((start (match-beginning group)))
    (cond ((null start) nil)
          (string (substring string start (match-end group)))
          (t (buffer-substring start (match-end group))))))

(defun match-string-no-properties (group &optional string)
  (let ((text (match-string group string)))
    (and text (substring-no-properties text))))

(defun string-trim-left (string &optional regexp)
  (if (string-match (concat "\\`\\(?:" (or regexp "[ \t\n\r]+") "\\)") string)
      (substring string (match-end 0))
    string))

(defun string-trim-right (string &optional regexp)
  (substring string 0 (string-match-p (concat "\\(?:" (or regexp "[ \t\n\r]+") "\\)\\'") string)))

(defun string-trim (string &optional left right)
  (string-trim-left (string-trim-right string right) left))

(defun split-string (string &optional separators omit-empty trim)
  (let ((regexp (or separators "[ \f\t\n\r\v]+"))
        (start 0) (from 0) (pieces nil))
    (while (and (< start (length string)) (string-match regexp string from))
      (setq pieces (cons (substring string start (match-beginning 0)) pieces)
            start (match-end 0)
            from (if (= start (match-beginning 0)) (min (1+ start) (length string)) start)))
    (setq pieces (nreverse (cons (substring string start) pieces)))
    (if trim
        (setq pieces (mapcar #'(lambda (piece) (string-trim piece trim trim)) pieces)))
    (if (or omit-empty (null separators)) (delete "" pieces) pieces)))

(defun string-replace (old new string)
  (if (equal old "") (signal 'wrong-length-argument '(0)))
  (let ((start 0) (pieces nil) found)
    (while (setq found (string-search old string start))
      (setq pieces (cons new (cons (substring string start found) pieces))
            start (+ found (length old))))
    (apply #'concat (nreverse (cons (substring string start) pieces)))))

(defun prelude--replace-one (string replacement fixed-case literal group)
  "Return the last match in STRING, with GROUP replaced."
  (let ((start (match-beginning 0))
        (matched (match-string 0 string)))
    (set-match-data (mapcar #'(lambda (position) (and position (- position start))) (match-data)))
    (replace-match (if (stringp replacement) replacement (funcall replacement matched))
                   fixed-case literal matched group)))

(defun replace-regexp-in-string (regexp replacement string &optional fixed-case literal group start)
  (save-match-data
    (let ((start (or start 0)) (pieces nil))
      (while (and (< start (length string)) (string-match regexp string start))
        (let* ((before (substring string start (match-beginning 0)))
               (end (match-end 0))
               ;; An empty match carries one character along, so as to move on.
               (next (min (length string) (max end (1+ (match-beginning 0))))))
          (setq pieces (nconc (list (substring string end next)
                                    (prelude--replace-one string replacement fixed-case literal group)
                                    before)
                              pieces)
                start next)))
      (apply #'concat (nreverse (cons (substring string start) pieces))))))

(defun generate-new-buffer (name &optional no-hooks)
  (get-buffer-create (generate-new-buffer-name name) no-hooks))

(defun make-syntax-table (&optional parent)
  (let ((table (make-char-table 'syntax-table)))
    (set-char-table-parent table (or parent (standard-syntax-table)))
    table))

;; Only quotes are dealt with.  Key sequences need Emacs's own library, and the
;; call of `help--key-description-fontified' stops the run as unsupported.
(defun substitute-command-keys (text &rest _options)
  (cond ((null text) nil)
        ((string-match-p "\\\\[[{<=`]" text) (help--key-description-fontified text))
        (t (format-message (string-replace "%" "%%" text)))))
