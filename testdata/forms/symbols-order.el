;;; Hashes, and the orders that follow from them -*- lexical-binding: t; needs-library: t -*-

(mapcar #'sxhash-equal (list "" "a" "abc" "abcdefg" "abcdefgh" "größere Wörter" (make-string 150 ?x) 0 7 -7 1.5 '(1 "a" . 2) [1 [2.0]] '((((1)) 2)) (number-sequence 1 12)))
(list (sxhash-eq 6) (sxhash-eq -7) (sxhash-eql 7) (sxhash-eql 1.5))
(mapcar (lambda (table)
          (let (seen)
            (dolist (name '("a" "b" "foo" "barbaz" "a-long-symbol-name" "é" "q" "r" "s" "t")) (intern name table))
            (mapatoms (lambda (symbol) (push symbol seen)) table)
            (list seen (all-completions "" table))))
        (list (obarray-make) (obarray-make 1) (obarray-make 7) (make-vector 31 0)))
(all-completions "string-" obarray #'fboundp)
(let (seen) (mapatoms (lambda (symbol) (and (fboundp symbol) (string-prefix-p "forward-" (symbol-name symbol)) (push symbol seen)))) seen)
(progn (random "names") (list (buffer-name (generate-new-buffer " n")) (buffer-name (generate-new-buffer " n")) (random 1000)))
