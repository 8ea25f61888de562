;;; 2-lists.el --- Lists, numbers and functions  -*- lexical-binding: t -*-

;; Define cadr and its kin: every name with two to four of the letters a and d.
(let ((accessors '(("a" car x) ("d" cdr x))))
  (dotimes (_ 3)
    (setq accessors
          (mapcan #'(lambda (inner)
                      (list (list (concat "a" (car inner)) 'car (cdr inner))
                            (list (concat "d" (car inner)) 'cdr (cdr inner))))
                  accessors))
    (mapc #'(lambda (accessor)
              (fset (intern (concat "c" (car accessor) "r"))
                    (eval (list 'function (list 'lambda '(x) (cdr accessor))) t)))
          accessors)))

(defun ignore (&rest _arguments) nil)
(defun always (&rest _arguments) t)
(defun xor (a b) (if a (if b nil a) b))
(defun zerop (number) (= 0 number))
(defun booleanp (object) (or (eq object t) (eq object nil)))
(defun fixnump (object) (and (integerp object) (<= most-negative-fixnum object most-positive-fixnum)))
(defun bignump (object) (and (integerp object) (null (fixnump object))))
(defun special-form-p (object)
  (condition-case nil
      (eq (cdr (subr-arity (indirect-function object))) 'unevalled)
    (wrong-type-argument nil)))

(defun apply-partially (function &rest first)
  #'(lambda (&rest rest) (apply function (append first rest))))

(defvar gensym-counter 0)

(defun gensym (&optional prefix)
  (prog1 (make-symbol (concat (or prefix "g") (number-to-string gensym-counter)))
    (setq gensym-counter (1+ gensym-counter))))

(defun prelude--tail-where (test list)
  "Return the first tail of LIST whose element passes TEST."
  (while (and list (null (funcall test (car list))))
    (setq list (cdr list)))
  list)

(defun prelude--drop (test list)
  "Unlink from LIST the elements that pass TEST."
  (let* ((gone (make-symbol "gone"))
         (tail list))
    (while (setq tail (prelude--tail-where test tail))
      (setcar tail gone)
      (setq tail (cdr tail)))
    (delq gone list)))

(defun last (list &optional n)
  (let ((ahead list) (lead (or n 1)))
    (while (consp ahead)
      (if (> lead 0) (setq lead (1- lead)) (setq list (cdr list)))
      (setq ahead (cdr ahead)))
    (and (>= lead 0) list)))

(defun butlast (list &optional n)
  (if (and n (< n 1)) list (nreverse (nthcdr (or n 1) (reverse list)))))

(defun nbutlast (list &optional n)
  (let ((end (last list (1+ (max 0 (or n 1))))))
    (and (> (length end) (or n 1)) end (progn (setcdr end nil) list))))

(defun ensure-list (object) (if (listp object) object (list object)))
(defun remove (item sequence) (delete item (copy-sequence sequence)))

(defun remq (item list)
  (let ((rest (prelude--tail-where #'(lambda (other) (null (eq other item))) list)))
    (if (memq item rest) (seq-remove #'(lambda (other) (eq other item)) rest) rest)))

(defun delete-dups (list)
  (let ((seen nil))
    (prelude--drop #'(lambda (item) (or (member item seen) (ignore (setq seen (cons item seen))))) list)))

(defun number-sequence (from &optional to step)
  (or step (setq step 1))
  (cond ((or (null to) (= from to)) (list from))
        ((= step 0) (error "The increment can not be zero"))
        ;; Rounding may let in one more than the quotient says.
        (t (let ((i -1))
             (prelude--drop (if (> step 0) #'(lambda (x) (> x to)) #'(lambda (x) (< x to)))
                            (mapcar #'(lambda (_) (if (= (setq i (1+ i)) 0) from (+ from (* i step))))
                                    (make-list (max 0 (+ 2 (floor (- to from) step))) nil)))))))

(defun copy-tree (tree &optional vectors)
  ;; Each entry of TODO is a fresh cons or array whose parts are still the original's.
  (let* ((root (list tree))
         (todo (list root))
         (fresh #'(lambda (part)
                    (let ((copy (cond ((consp part) (cons (car part) (cdr part)))
                                      ((and vectors (or (vectorp part) (recordp part))) (copy-sequence part)))))
                      (if copy (car (setq todo (cons copy todo))) part)))))
    (while todo
      (let ((node (car todo)))
        (setq todo (cdr todo))
        (if (atom node)
            (dotimes (i (length node)) (aset node i (funcall fresh (aref node i))))
          (setcar node (funcall fresh (car node)))
          (setcdr node (funcall fresh (cdr node))))))
    (car root)))

(defun flatten-tree (tree)
  ;; Taking the rightmost part first builds the result from its end.
  (let ((todo (list tree)) (leaves nil))
    (while todo
      (let ((node (car todo)))
        (setq todo (if (consp node) (cons (cdr node) (cons (car node) (cdr todo))) (cdr todo)))
        (if (and node (atom node)) (setq leaves (cons node leaves)))))
    leaves))

(defun alist-get (key alist &optional default _remove test)
  (cdr (or (assoc key alist (or test #'eq)) (cons nil default))))

(defun assoc-default (key alist &optional test default)
  (cdr (assoc key (mapcar #'(lambda (entry) (if (consp entry) entry (cons entry default))) alist) test)))

(defun assoc-delete-all (key alist &optional test)
  (prelude--drop #'(lambda (entry) (assoc key (list entry) test)) alist))

(defun assq-delete-all (key alist) (assoc-delete-all key alist #'eq))

(defun add-to-list (variable item &optional at-end test)
  (let ((list (symbol-value variable)))
    (if (prelude--tail-where (apply-partially (or test #'equal) item) list)
        list
      (set variable (if at-end (append list (list item)) (cons item list))))))

(defun plistp (object) (eq (logand (or (proper-list-p object) 1) 1) 0))

;;;; Sequences

(defun seq-map (function sequence) (mapcar function sequence))
(defun seq-empty-p (sequence) (= 0 (length sequence)))

(defun seq-filter (test sequence)
  (mapcan #'(lambda (item) (and (funcall test item) (list item))) sequence))

(defun seq-remove (test sequence) (seq-filter #'(lambda (item) (null (funcall test item))) sequence))

(defun seq-reduce (function sequence value)
  (mapc #'(lambda (item) (setq value (funcall function value item))) sequence)
  value)

(defun seq-some (test sequence)
  (let ((items (append sequence nil)) (found nil))
    (while (and items (null (setq found (funcall test (car items)))))
      (setq items (cdr items)))
    found))

(defun seq-every-p (test sequence) (null (seq-some #'(lambda (item) (null (funcall test item))) sequence)))

(defun seq-find (test sequence &optional default)
  (car (or (prelude--tail-where test (append sequence nil)) (list default))))
