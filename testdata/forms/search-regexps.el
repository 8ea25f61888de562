;;; search-regexps.el --- the regexp language  -*- lexical-binding: t -*-

(defun try (regexp subject)
  (condition-case failure
      (and (string-match regexp subject) (match-data))
    (error failure)))
(defun each (subject &rest regexps)
  (mapcar (lambda (regexp) (try regexp subject)) regexps))
(defun members (regexp chars)
  (mapconcat (lambda (c) (if (string-match regexp (string c)) "x" ".")) chars ""))

;; Faults.
(each "" "\\(" "\\)" "[a" "[" "[^" "[]" "[a-" "a\\" "\\1" "\\(a\\1\\)" "a$\\)")
(each "" "a\\{2" "a\\{2,1\\}" "a\\{70000\\}" "a\\{65535\\}" "\\{2" "\\{x" "a\\{2\\x" "a\\{2}" "a\\{2\\" "a\\{")
(each "a" "[[:foo:]]" "[[:alpha:" "[[:alpha]" "[[::]]" "\\_" "\\_x" "\\s" "\\c" "\\sé" "\\SZ")
(each "a" "\\(?" "\\(?a\\)" "\\(?0:a\\)" "\\(?01:a\\)" "\\(?1:\\(?1:a\\)\\)" "\\(?\\)" "\\(?1"
      "\\(?300:a\\)" "\\(?99999999999:a\\)")

;; Characters that are special only in some places.
(each "*" "^*" "\\`*" "\\(*\\)" "a\\|*" "\\b*" "\\_<*" "\\=*")
(each "a^^$$" "a^*" "\\^$*" "\\(?:^a\\)" "\\(?1:^a\\)" "b\\|^a" "$$" "a$")
(each "{2}" "\\{2\\}")
(each "aa" "a\\b*" "a\\b+" "a\\'*" "a\\`*" "aa\\b?c" "a\\<*")

;; Repetition.
(each "aaaaa" "a**" "a+*" "a*?" "a+?" "a??" "a?+" "a*?+" "a???" "a\\{2\\}?" "a\\{,\\}" "a\\{\\}"
      "a\\{2\\}\\{2\\}" "a*\\{2\\}" "a\\{2,3\\}a" "\\(a\\)\\{0\\}" "\\(aa\\)\\{1,\\}a")
(each "aab" "\\(a*\\)*" "\\(a*\\)+" "\\(a\\|\\)*b" "\\(\\|a\\)*" "\\(\\|a\\)+b" "\\(a*\\)*?b"
      "\\(a*\\)\\{2,\\}" "\\(a*\\)\\{0,5\\}" "\\(a*?\\)+?b" "\\(\\(a\\)\\|b\\)*")
(each "<é><ü>" "<.*>" "<.*?>" "<\\(.+?\\)>$" "[^>]*><" ".*é" ".\\{2,4\\}<")

;; Groups and back-references.
(each "abc" "\\(?2:a\\)\\(b\\)\\(?1:c\\)" "\\(?2:a\\)\\1" "\\(x\\)?b\\1" "\\(?1:x\\)\\|\\(?1:b\\)")
(each "éaÉA" "\\(..\\)\\1")
(let ((case-fold-search nil)) (each "éaÉA" "\\(..\\)\\1"))

;; Sets.
(mapcar (lambda (set) (members set "az-]^d\n\\A"))
        '("[z-a]" "[^z-a]" "[a-]" "[]-a]" "[a-c-e]" "[[:digit:]-z]" "[\\]" "[^]]" "[Z-a]" "."))
(mapcar (lambda (set) (members set "aéÉσςΣkK\u212aıİiIǅ"))
        '("[À-Þ]" "[Α-Ω]" "σ" "ς" "k" "[k]" "i" "[^é]" "ǆ"))

;; Bytes.
(each "\351" "é" "\351" "[é]" "[^é]" "[a-é]" "[\200-\377]" "[\200-\377é]" "[[:alpha:]]"
      "[[:nonascii:]]" "\\w" "\\<" "." "[^[:ascii:]]")
(each (string-to-multibyte "\351") "é" "\351" "[\200-\377]" "[[:nonascii:]]" "[a-\377]" "\\w")
(each "é" "\351" "[\200-\377]" "[a-\377]" "[é-\377]" "\303")

;; Syntax, categories and boundaries.
(list (each "" "\\b" "\\B" "\\<" "\\=") (each " " "\\b" "\\B") (each "  " "\\B"))
(each "(foo-bar baz)" "\\<bar" "\\_<bar" "\\_<.*?\\_>" "\\>" "\\s(" "\\s)" "\\s_" "\\s-" "\\S(+" "\\W\\w")
(each "aあアb中" "\\w\\b\\w" "\\cH" "\\cK+" "\\Ca+" "\\cc" "あ\\B" "\\>.")
(with-temp-buffer (modify-syntax-entry ?- "w" (set-syntax-table (make-syntax-table)))
                  (each "a-b c" "\\w+" "[[:word:]]+" "[^[:space:]]+"))
(let ((parse-sexp-lookup-properties t))
  (each (concat "a" (propertize "." 'syntax-table '(2)) "b.c") "\\w+"))

;; The longest match.
(list (posix-string-match "a\\|ab\\|abc" "abcd") (match-data))
(list (posix-string-match "\\(a\\|ab\\)\\(c\\|bcd\\)?" "abcde") (match-data))

(let ((search-spaces-regexp "[ \t]+"))
  (each "a \t b" "a b" "a   b" "a +b" "a[ ]b" "a\\ \t b"))

(try "\\(a\\|b\\)*" (make-string 400000 ?a))
(try "\\(a\\|b\\)*" (make-string 50000 ?a))

;; Which characters are in a class is up to the tables of the library.
(require 'rx)
(mapcar (lambda (case-fold-search)
          (mapcar (lambda (class)
                    (members (format "[[:%s:]]" class) "aZf5 \t\n\1\d_$.éÉß٣中\u00a0\u2028«\u0301\u0085\u0378"))
                  '(alnum alpha ascii blank cntrl digit graph lower multibyte nonascii print
                          punct space unibyte upper word xdigit)))
        '(nil t))
