;;; known.el --- shapes that a compiler gets wrong, and sound ones much like them  -*- lexical-binding: t -*-

;; Each known- function is called with 3 and 7.

(defun same (x) x)

(defun known-idle-sum (x w) (+ (same x)) w)
(defun known-idle-product (x w) (* (same x) 1) w)
(defun known-idle-zero (x w) (+ (same x) 0) w)
(defun known-idle-max (x w) (when x (max (same x))) w)
(defun known-idle-difference (x w) (- (same x) 0) w)
(defun known-used-sum (x w) (if w (+ (same x)) 0))

(defun known-tie (x _w) (min -1.0 -1 0 x))
(defun known-short-tie (x _w) (min -1.0 -1 x))

(defun known-copy (x w) (let ((y x) (z (setq x w))) (list y z)))
(defun known-copy-popped (x w) (let ((l (list x w))) (let ((y l) (z (pop l))) (list y z))))
(defun known-copy-in-turn (x w) (let* ((y x) (z (setq x w))) (list y z)))
(defun known-copy-captured (x w) (let ((y x) (z (setq x w))) (funcall (same (lambda () (list y z))))))

(defun known-handler (x _w) (let ((y x)) (condition-case x (error "No") (error (list y)))))
(defun known-handler-in-turn (x _w) (let* ((y x) (z (condition-case x (error "No") (error (list y))))) z))
(defun known-handler-apart (x _w) (let ((y x)) (condition-case e (error "No") (error (list y (car e))))))
(defun known-handler-set (x w) (let ((y x)) (setq y w) (condition-case x (error "No") (error (list y)))))

(defun known-success (x w) (condition-case y (list x) (:success (setq w y))) w)
(defun known-success-of-call (x w) (condition-case y (same x) (:success (setq w y))) w)
(defun known-success-used (x _w) (condition-case y (list x) (:success y)))

(defun known-lifted (x w) (funcall (same (lambda () (let ((a (lambda () w))) (let ((w x)) (list w (funcall a))))))))
(defun known-lifted-in-turn (x w) (funcall (same (lambda () (let* ((a (lambda () w)) (w x)) (list w (funcall a)))))))
(defun known-lifted-applied (x w) (funcall (same (lambda () (let ((a (lambda () w))) (let ((w x)) (list w (apply a nil))))))))
(defun known-lifted-outside (x w) (let ((a (lambda () w))) (let ((w x)) (list w (funcall a)))))
(defun known-not-lifted (x w) (funcall (same (lambda () (let ((a (lambda () w))) (same a) (let ((w x)) (list w (funcall a))))))))

(defun known-eq-first (x _w) (let ((s (number-to-string x))) (cond ((eq s "3") 1) ((equal s "4") 2) ((equal s "5") 3) (t 0))))
(defun known-eq-later (x _w) (let ((s (number-to-string x))) (cond ((equal s "4") 2) ((eq s "3") 1) (t 0))))
(defun known-eq-alone (x _w) (let ((s (number-to-string x))) (cond ((eq s "4") 2) ((eq s "3") 1) (t 0))))
