;;; motions.el --- control flow to step through  -*- lexical-binding: t -*-

(defvar mo-depth 0)
(defvar mo-log nil)

(defmacro mo-twice (form) `(progn ,form ,form))

(defsubst mo-inlined (x) (+ x 100))

(defun mo-uses-inlined (x) (mo-inlined x))

(defun mo-fact (n)
  (if (< n 2) 1 (* n (mo-fact (1- n)))))

(defun mo-square (x) (* x x))

(defun mo-squares (list)
  (length (mapcar (lambda (x) (1+ (mo-square x))) list)))

(defun mo-thrower (n)
  (let ((mo-depth (1+ mo-depth)))
    (unwind-protect
        (if (= n 0) (throw 'out mo-depth) (list (mo-thrower (1- n))))
      (push n mo-log))))

(defun mo-catcher (n)
  (1+ (catch 'out (mo-thrower n))))

(defun mo-first (x) (1+ (car x)))

(defun mo-guarded (x)
  (condition-case nil (mo-first x) (wrong-type-argument 'bad)))

(defun mo-cleans (x)
  (unwind-protect (mo-first x) (princ "cleaned")))

(defun mo-count (n)
  (let ((sum 0) (i 0))
    (while (< i n)
      (setq sum (+ sum i) i (1+ i)))
    sum))

(defun mo-forever () (while t (setq mo-depth (1+ mo-depth))))

(defun mo-pass (x) x)

(defun mo-origins (list)
  (let* ((mo-depth (car list))
         (copy (funcall #'mo-pass (apply #'mo-pass mo-depth nil))))
    (let ((mo-depth 0)) (mo-pass mo-depth))
    (mo-square (mo-pass (+ copy mo-depth)))))

(defun mo-grows (x) (nconc '(a) (list x)))

(defun mo-connect () (list 'got (make-serial-process :name "none")))

(defun mo-ask () (concat "hello " (read-string "Name: ")))

(defun mo-work (n)
  "Change a list, a vector, a table and a variable N times."
  (let ((list (list 0)) (vector (make-vector 8 0)) (table (make-hash-table)))
    (dotimes (i n)
      (let ((mo-depth i))
        (setcar list (mo-square mo-depth))
        (aset vector (% i 8) i)
        (puthash (% i 16) i table)))
    (list list vector (hash-table-count table))))
