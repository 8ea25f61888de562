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

(defun prelude--holds-at (part string start fold)
  "Whether STRING has PART from START on."
  (and (<= 0 start (+ start (length part)) (length string))
       (eq (compare-strings string start (+ start (length part)) part 0 nil fold) t)))

(defun string-prefix-p (prefix string &optional fold) (prelude--holds-at prefix string 0 fold))

(defun string-suffix-p (suffix string &optional fold)
  (prelude--holds-at suffix string (- (length string) (length suffix)) fold))

(defun prelude--keeping-match (function &rest arguments)
  (let ((saved (match-data)))
    (unwind-protect (apply function arguments)
      (set-match-data saved))))

(defun string-match-p (regexp string &optional start)
  (prelude--keeping-match #'string-match regexp string start))

(defun looking-at-p (regexp) (prelude--keeping-match #'looking-at regexp))

(defun match-string (group &optional string)
  (let ((bounds (list (match-beginning group) (match-end group))))
    (and (car bounds) (apply (if string (apply-partially #'substring string) #'buffer-substring) bounds))))

(defun match-string-no-properties (group &optional string)
  (let ((text (match-string group string)))
    (and text (substring-no-properties text))))

(defun prelude--shave (template regexp string)
  "Return STRING less a match for REGEXP, or blanks, that TEMPLATE anchors."
  (if (string-match (format template (or regexp "[\n\r\t ]+")) string)
      (replace-match "" t t string)
    string))

(defun string-trim-left (string &optional regexp) (prelude--shave "\\`\\(?:%s\\)" regexp string))

(defun string-trim-right (string &optional regexp)
  (prelude--keeping-match #'prelude--shave "\\(?:%s\\)\\'" regexp string))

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
  (let ((case-fold-search nil))
    (mapconcat #'identity (prelude--keeping-match #'split-string string (regexp-quote old)) new)))

(defun prelude--matches (regexp string from)
  "Return the match data of each match of REGEXP in STRING, in order."
  (let ((all nil))
    (while (and (< from (length string)) (string-match regexp string from))
      (setq all (cons (match-data) all)
            from (max (match-end 0) (1+ (match-beginning 0)))))
    (nreverse all)))

(defun replace-regexp-in-string (regexp replacement string &optional fixed-case literal group start)
  (save-match-data
    (let* ((done (or start 0))
           (rewrite
            #'(lambda (data)
                (let ((gap (substring string done (car data)))
                      (text (substring string (car data) (setq done (nth 1 data)))))
                  ;; A function sees the match as if TEXT were all there is.
                  (set-match-data (mapcar #'(lambda (place) (and place (- place (car data)))) data))
                  (concat gap (replace-match (if (stringp replacement) replacement (funcall replacement text))
                                             fixed-case literal text group))))))
      (concat (mapconcat rewrite (prelude--matches regexp string done) "") (substring string done)))))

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
