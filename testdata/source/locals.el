;;; locals.el --- variables that a debugger must name  -*- lexical-binding: t -*-

;; At each call of `seen', the test asks for the caller's locals.  They must be
;; those in the list, with those values, and no others but those after :maybe, which
;; the compiler is free to drop.

(require 'cl-lib)

(defvar locals-special 0)

(defun seen (_expected &rest _used) nil)

(defmacro locals-twice (form)
  (let ((hidden (make-symbol "hidden")))
    `(let ((,hidden ,form)) (+ ,hidden ,hidden))))

(defmacro locals-with (name value &rest body)
  `(let ((made-up (random 1)) (,name ,value)) ,@body made-up))

(defun locals-shadowing (x)
  (seen '(x 2))
  (let ((y (* x 2)))
    (let ((x (1+ y)) (z (list x)))
      (seen '(x 5 y 4 z (2)))
      (let* ((x (* x 10)) (y (+ x 1)))
        (seen '(x 50 y 51 z (2)))
        (seen '(x 50 y 51 z (2)) x y z)))
    (seen '(x 2 y 4))
    (list x y)))

(defun locals-arguments (a &optional b &rest more)
  (seen '(a 1 b nil more nil))
  (setq b (list a) more (cons 7 more))
  (seen '(a 1 b (1) more (7)))
  (list a b more))

(defun locals-closures (start)
  (let ((sum start) (step (1+ start)))
    (mapc (lambda (item)
            (setq sum (+ sum item step))
            (seen '(item 10 sum 21 step 6 :maybe start 5))
            (funcall (identity (lambda () (seen '(item 10 :maybe sum 21 step 6 start 5) item))))
            item)
          '(10))
    (seen '(start 5 sum 21 step 6))
    (list start sum step)))

(defun locals-dynamic (x)
  (let ((locals-special (1+ x)) (y (1- x)))
    (seen '(x 1 y 0))
    (list x y)))

(defun locals-macros (list)
  (dolist (element list)
    (seen '(list ((a . 1)) element (a . 1)))
    (pcase-let ((`(,key . ,value) element))
      (locals-twice (progn (seen '(list ((a . 1)) element (a . 1) key a value 1) key) value))))
  (locals-with n (length list)
               (seen '(list ((a . 1)) n 1) n))
  (cl-loop for i from 3 to 3
           do (seen '(list ((a . 1)) i 3)))
  list)

(defun locals-handlers (x)
  (condition-case trouble
      (let ((y (list x)))
        (seen '(x 1 y (1)))
        (signal 'arith-error y))
    (arith-error (seen '(x 1 trouble (arith-error 1))) (list trouble x))))

(defun locals-dropped (x)
  (let ((fixed 3) (same x))
    (let ((x 'inner))
      (seen '(:maybe x inner fixed 3 same 8) x fixed same)))
  x)

(defun locals-all ()
  (locals-shadowing 2)
  (locals-arguments 1)
  (locals-closures 5)
  (locals-dynamic 1)
  (locals-macros '((a . 1)))
  (locals-handlers 1)
  (locals-dropped 8))
