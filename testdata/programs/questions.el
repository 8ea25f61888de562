;;; questions.el --- small bugs, each far from its symptom  -*- lexical-binding: t -*-

(defvar qu-table (make-hash-table :test 'equal))
(defvar qu-defaults nil)
(defvar qu-kept nil)

(defun qu-make (n) (* n 7))
(defun qu-idle (n) (logand n 3))
(defun qu-use (n) (1+ n))

(defun qu-busy (rounds)
  (let ((sum 0))
    (dotimes (i rounds sum)
      (setq sum (+ sum (qu-idle i))))))

(defun qu-carry (rounds)
  "Keep a value on the stack for ROUNDS calls, and then use it."
  (let ((kept (qu-make 6)))
    (dotimes (i rounds)
      (qu-idle i))
    (qu-use kept)))

(defun qu-spoil (table) (aset (gethash "b" table) 1 'bad))

(defun qu-table-bug ()
  "A table's entry is changed from inside."
  (dolist (key '("a" "b" "c"))
    (puthash key (vector key 'good) qu-table))
  (qu-spoil qu-table)
  (puthash "c" 'other qu-table)
  (qu-busy 50)
  (qu-use (aref (gethash "b" qu-table) 1)))

(defun qu-extend (options) (nconc options (list 'verbose)))

(defun qu-check (list)
  (when (memq 'verbose list)
    (signal 'error (list "Too much"))))

(defun qu-alias-bug ()
  "A list is changed through another name."
  (let ((mine (list 'quiet 'fast)))
    (qu-extend (cdr mine))
    (setcar mine 'quiet)
    (qu-busy 50)
    (qu-check mine)))

(defun qu-gather (&rest all) all)

(defun qu-store (kind value)
  (setq qu-kept
        (cond
         ((eq kind 'list) (list 1 value 3))
         ((eq kind 'copy) (reverse (append (list 1 value) (list 3))))
         ((eq kind 'rest) (qu-gather 1 value))
         ((eq kind 'mapped) (mapcar (lambda (n) (if (= n 2) value n)) '(1 2 3)))
         ((eq kind 'vector) (let ((v (make-vector 3 0))) (aset v 1 value) v))
         ((eq kind 'record) (record 'qu 1 value))
         ((eq kind 'table) (puthash "k" value qu-table) qu-table)
         ((eq kind 'plist) (plist-put (list :a 1) :k value))
         ((eq kind 'symbol) (put 'qu-kept 'k value) 'qu-kept)
         ((eq kind 'closure) (lambda () value))
         ((memq kind '(mapc apply)) (list value)))))

(defun qu-gather (&rest all) all)

(defun qu-stored-bug (kind)
  "A value is stored in some KIND of place, long before its use."
  (qu-store kind (qu-make 6))
  (qu-busy 50)
  (cond
   ((eq kind 'mapc) (mapc #'qu-use qu-kept))
   ((eq kind 'apply) (apply #'qu-use qu-kept))
   (t (qu-use
       (cond
        ((eq kind 'vector) (aref qu-kept 1))
        ((eq kind 'record) (aref qu-kept 2))
        ((eq kind 'table) (gethash "k" qu-kept))
        ((eq kind 'plist) (plist-get qu-kept :k))
        ((eq kind 'symbol) (get qu-kept 'k))
        ((eq kind 'closure) (funcall qu-kept))
        (t (nth 1 qu-kept)))))))

(defun qu-paint (from to) (put-text-property from to 'face 'bold))

(defun qu-highlight (from to)
  (let ((overlay (make-overlay from to)))
    (overlay-put overlay 'face 'region)
    overlay))

(defun qu-text-bug ()
  "A wrong face and a stray overlay, in text that goes on changing."
  (insert "one two three")
  (put-text-property 1 14 'face 'default)
  (qu-paint 5 8)
  (move-overlay (qu-highlight 1 2) 9 14)
  (goto-char 1)
  (insert "zero ")
  (delete-region 6 8)
  (put-text-property 1 10 'other t)
  (qu-use (point-max)))

(defun qu-command (code other)
  (interactive (list (aref (concat "*" (make-string 1 ?x)) (qu-idle 4)) (qu-idle 1)))
  (qu-use (max code other)))
