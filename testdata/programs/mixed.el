;;; mixed.el --- hot loops that meet every kind of operand  -*- lexical-binding: t -*-

;; The fused loop handles the common operands of each opcode and leaves the rest
;; to single steps.  These loops make it change over all the time.

(defvar mixed-operands
  (list 0 1 -1 2 7 -3 most-positive-fixnum most-negative-fixnum 3037000500 9007199254740993
        (expt 2 70) 0.0 -0.0 1.5 9007199254740992.0 0.0e+NaN nil t 'word "text" "é"
        (list 1 2 3) (cons 1 2) (vector 1 2) (record 'kind 1)))

(defvar mixed-depth 0)
(defvar-local mixed-local 0)

(defmacro mixed--each (&rest forms)
  "Return the list of the values of FORMS, or of the errors that they signal."
  `(list ,@(mapcar (lambda (form) `(condition-case failure ,form (error (car failure))))
                   forms)))

(defun mixed-numbers (a b)
  (mixed--each (+ a b) (- a b) (* a b) (/ a b) (% a b) (max a b) (min a b) (1+ a) (1- a) (- a)
               (= a b) (< a b) (> a b) (<= a b) (>= a b) (if (< a b) a b) (or (> a b) b)))

(defun mixed-data (a b)
  (mixed--each (car a) (cdr a) (car-safe a) (cdr-safe a) (nth b a) (aref a b) (eq a b) (not a)
               (and (consp a) (listp b)) (or (symbolp a) (stringp b)) (integerp a) (numberp a)
               (let ((c (copy-sequence a))) (aset c b a) c)
               (let ((c (cons a b))) (setcar c b) (setcdr c a) c)
               (pcase a (0 'zero) ('word 'word) ("text" 'text) ('t b) (_ 'other))))

(defun mixed-bindings (a &optional b &rest more)
  (catch 'out
    (let ((mixed-depth (1+ mixed-depth))
          (mixed-local a))
      (unwind-protect
          (cond ((> mixed-depth 3) (throw 'out (list mixed-local b more)))
                (b (mixed-bindings b))
                (t (mixed-bindings a a a a)))
        (setq mixed-depth 0 mixed-local b)))))

(defun mixed-all (rounds)
  (let ((count (length mixed-operands))
        results)
    (dotimes (i rounds)
      (let ((a (nth (% i count) mixed-operands))
            (b (nth (% (+ i (/ i count)) count) mixed-operands)))
        (push (list (mixed-numbers a b) (mixed-data a b) (mixed-bindings a b)) results)))
    results))

;;; mixed.el ends here
