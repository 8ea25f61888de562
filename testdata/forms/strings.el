;;; Making, comparing and converting strings -*- lexical-binding: t -*-

(defun each (function &rest calls)
  "Apply FUNCTION to each of CALLS, and list the values and errors.
A multibyte string is put in a vector."
  (mapcar (lambda (args)
            (condition-case e
                (let ((v (apply function args))) (if (multibyte-string-p v) (vector v) v))
              (error e)))
          calls))

(each 'concat '() '("a" nil (98) [99]) '("\200" "é") '((200)) '((#x3fff80)) '((a)) '(1) '((97 . 98)))
(let ((s (propertize "xy" 'a 1 'b 2)))
  (list (concat "-" s s) (substring (concat "-" s) 0 2) (copy-sequence s) (substring-no-properties s 1) (reverse s)))
(each 'substring '("aéb" 1) '("aéb" -3 -2) '([a b c] 1 2) '("abc" 2 1) '("abc" a) '(1 1) '("abc"))
(each 'make-string '(2 ?a) '(2 ?a t) '(2 ?é) '(-1 ?a) '(1 a))
(each 'string '() '(?a) '(?a ?é) '(#x3fff80) '(-1))
(each 'unibyte-string '(97 200) '(256) '(a))
(list (each 'char-to-string '(?é) '(a)) (each 'byte-to-string '(200) '(256)) (each 'string-to-char '("") '("\200") '("é")))
(mapcar (lambda (f) (each f '("a") '("\303\251\377") '("é") (list (string-to-multibyte "\377")) '(1)))
        '(string-to-multibyte string-as-multibyte string-make-multibyte
          string-to-unibyte string-as-unibyte string-make-unibyte string-bytes))
(each 'unibyte-char-to-multibyte '(97) '(200) '(256))
(each 'multibyte-char-to-unibyte '(97) '(#x3fffc8) '(?€))
(let ((s (string ?a ?é))) (clear-string s) (append s nil))

(mapcar (lambda (f) (each f '("a" a) '("a" "ab") '("é" "z") '("\351" "é") '("" "") '(1 "a"))) '(string-equal string-lessp))
(each 'compare-strings '("abc" nil nil "abd" nil nil) '("abc" 1 9 "xbc" 1 nil) '("Éa" nil nil "éA" nil nil t)
      '("ab" nil nil "a" nil nil) '("a" 5 nil "a" nil nil))
(each 'string-search '("b" "aébb") '("b" "aébb" 3) '("" "a" 1) '("é" "\303\251") '("a" "b" 5)
      (list "\377" (string-to-multibyte "a\377")))
(each 'string-distance '("kitten" "sitting") '("é" "e") '("é" "e" t) '("" "ab"))
(sort (list "a10" "a9" "a9~" "a09b" ".z" "a9.tar" "B" "" "a-1") #'string-version-lessp)
(each 'string-collate-lessp '("a" "B" "POSIX") '("a" "B" "POSIX" t) '(a b "C"))
(string-collate-equalp "a" "A" "C" t)
