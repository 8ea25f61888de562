;;; sample.el --- Write sample-1.capture  -*- lexical-binding: t -*-

;; That file stays as it is, to hold that format 1 can still be read.  It has only
;; what is made here, and nothing of Emacs's own.
;;
;;   emacs -Q --batch -l ../../lisp/elcdbg.el -l sample.el

(let* ((buffer (get-buffer-create "notes é"))
       (shared (list 1 -2 most-positive-fixnum))
       (marker (with-current-buffer buffer (insert "one two three") (copy-marker 5 t)))
       (overlay (make-overlay 5 8 buffer nil t))
       (advancing (make-hash-table :test 'eq))
       (coding-system-for-write 'no-conversion))
  (overlay-put overlay 'kind 'word)
  (puthash overlay "r" advancing)
  (elcdbg--save
   (elcdbg--encode
    `((nil 1 nil nil nil)
      (sample-shared 1 nil (colour red) ,shared)
      (sample-alias 3 nil nil sample-shared)
      (sample-things 1 nil nil (,shared 1.5 "\377" ,(string ?é #x3fffc3 #x3fffa9) ,marker ,overlay ,(current-window-configuration)))
      (sample-word 0 ,(byte-compile (lambda () (buffer-substring (point) (+ (point) 3)))) nil))
    (vector 30 "30.2"
            (list (vector buffer "one two three" '((0 3 (weight 3)) (3 13 nil)) 5 1 14 7 7 t 0 nil nil nil nil
                          '((enable-multibyte-characters . t) (major-mode . sample-mode) (sample-local . own))
                          `((,overlay 5 8)) nil))
            ["emacs"]
            (vector "names" '(("notes é")) "current" buffer "made" 1767225600))
    (selected-window) advancing)
   (expand-file-name "sample-1.capture")))
