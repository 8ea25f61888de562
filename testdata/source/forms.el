;;; forms.el --- forms whose values are kept, dropped, stored or tested  -*- lexical-binding: t -*-

(defvar forms-total 0)

(defun forms-same (x) x)

(defun forms-sum (items)
  (let ((sum 0))
    (while items
      (setq sum (+ sum (car items)))
      (forms-same (list sum))
      (pop items))
    sum))

(defun forms-tests (a b)
  (when (and (consp a) (forms-same b))
    (forms-same 'both))
  (unless (forms-same a)
    (forms-same 'neither))
  (cond ((stringp a) (length a))
        ((or (numberp b) (car a)) (cons a b))
        (t (list b))))

(defun forms-effects (n)
  (let ((forms-total (* n 2)) (kept nil))
    (dotimes (i n)
      (push (1+ i) kept))
    (dolist (item kept)
      (setq forms-total (+ forms-total item)))
    (let ((unused (forms-same 5)))
      (while (< unused 6) (setq unused (1+ unused))))
    (prog1 (forms-same forms-total)
      (forms-same kept))))

(defun forms-exits (n)
  (list (catch 'out (forms-same (throw 'out (1+ n))))
        (condition-case nil (/ n (forms-same 0)) (error (forms-same 'failed)))
        (save-excursion (forms-same n))
        (unwind-protect (forms-same n) (forms-same 'cleanup))
        (with-temp-buffer (forms-same n))
        (mapcar (lambda (x) (* x n)) (list n 3))))

(defun forms-all ()
  (forms-sum (list 1 2))
  (forms-tests (list 1) nil)
  (forms-tests (list nil) 'b)
  (forms-tests nil 4)
  (forms-effects 2)
  (forms-exits 7))
