;;; history.el --- runs programs that are given as trees  -*- lexical-binding: t -*-

;; A test makes random trees, and so gets random runs of compiled code that
;; change every kind of object and take input from outside.

(defvar hi-level 0)
(defvar hi-list (list 0))
(defvar hi-vector (make-vector 4 0))
(defvar hi-string (make-string 4 ?a))
(defvar hi-table (make-hash-table :test 'equal))

(defun hi-read (file)
  (let ((start (point)))
    (insert-file-contents file)
    (- (point-max) start)))

(defun hi-run (tree)
  "Run TREE, and return a natural number."
  (let ((op (car tree)) (a (nth 1 tree)) (b (nth 2 tree)))
    (cond
     ((eq op 'random) (random 1000))
     ((eq op 'time) (nth 2 (time-convert nil 'list)))
     ((eq op 'read) (hi-read "input"))
     ((eq op 'level) hi-level)
     ((eq op 'write) (write-region "w" nil "output" t 'quiet) (princ "w") 1)
     ((eq op 'print) (princ (hi-run a)) 2)
     ((eq op 'push) (car (setcdr hi-list (cons (hi-run a) (cdr hi-list)))))
     ((eq op 'reverse) (length (setq hi-list (nreverse hi-list))))
     ((eq op 'aset) (aset hi-vector (% (hi-run a) 4) (hi-run b)))
     ((eq op 'char) (aset hi-string (% (hi-run a) 4) (+ ?a (% (hi-run b) 26))))
     ((eq op 'puthash) (puthash (% (hi-run a) 5) (hi-run b) hi-table))
     ((eq op 'remhash) (remhash (% (hi-run a) 5) hi-table) 3)
     ((eq op 'insert) (insert (number-to-string (hi-run a)) "é\n") (point))
     ((eq op 'delete) (delete-region (point-min) (min (point-max) (+ (point-min) 2))) (point))
     ((eq op 'narrow) (save-restriction (narrow-to-region (point) (point-max)) (hi-run a)))
     ((eq op 'move) (save-excursion (goto-char (point-min)) (hi-run a)))
     ((eq op 'set) (setq hi-level (hi-run a)))
     ((eq op 'let) (let ((hi-level (hi-run a))) (hi-run b)))
     ((eq op 'if) (if (= 0 (% (hi-run a) 2)) (hi-run b) 4))
     ((eq op 'map) (apply #'+ (mapcar (lambda (part) (hi-run part)) (cdr tree))))
     ((eq op 'catch) (catch 'hi (hi-run a)))
     ((eq op 'throw) (throw 'hi (hi-run a)))
     ((eq op 'guard) (condition-case nil (hi-run a) (error (hi-run b))))
     ((eq op 'fail) (car (hi-run a)))
     ((eq op 'protect) (unwind-protect (hi-run a) (hi-run b))))))

(defun hi-main (trees)
  (let ((sum 0))
    (dolist (tree trees sum)
      (setq sum (+ sum (condition-case nil (hi-run tree) (error 0)))))))
