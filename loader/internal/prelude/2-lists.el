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
  (setq object (indirect-function object))
  (and (subrp object) (eq (cdr (subr-arity object)) 'unevalled)))

(defun apply-partially (function &rest first)
  #'(lambda (&rest rest) (apply function (append first rest))))

(defvar gensym-counter 0)

(defun gensym (&optional prefix)
  (setq gensym-counter (1+ gensym-counter))
  (make-symbol (format "%s%d" (or prefix "g") (1- gensym-counter))))

(defun last (list &optional n)
  (and (>= (or n 1) 0)
       (nthcdr (max 0 (- (safe-length list) (or n 1))) list)))

(defun butlast (list &optional n)
  (if (> (or n 1) 0) (nbutlast (append list nil) n) list))

(defun nbutlast (list &optional n)
  (let ((kept (- (length list) (max 0 (or n 1)))))
    (and (> kept 0) (progn (setcdr (nthcdr (1- kept) list) nil) list))))

(defun ensure-list (object) (if (listp object) object (list object)))
(defun remove (item sequence) (delete item (copy-sequence sequence)))

(defun remq (item list)
  (while (and list (eq (car list) item))
    (setq list (cdr list)))
  (if (memq item list) (delq item (append list nil)) list))

(defun delete-dups (list)
  (let ((tail list))
    (while tail
      (setq tail (setcdr tail (delete (car tail) (cdr tail)))))
    list))

(defun number-sequence (from &optional to step)
  (cond ((or (null to) (= from to)) (list from))
        ((= (or step 1) 0) (error "The increment can not be zero"))
        (t (let ((numbers nil) (next from) (count 0) (step (or step 1)))
             (while (if (> step 0) (<= next to) (>= next to))
               (setq numbers (cons next numbers)
                     count (1+ count)
                     next (+ from (* count step))))
             (nreverse numbers)))))

(defun copy-tree (tree &optional vectors)
  (let ((copies nil))
    (while (consp tree)
      (setq copies (cons (copy-tree (car tree) vectors) copies)
            tree (cdr tree)))
    (if (and vectors (or (vectorp tree) (recordp tree)))
        (let ((i (length (setq tree (copy-sequence tree)))))
          (while (>= (setq i (1- i)) 0)
            (aset tree i (copy-tree (aref tree i) t)))))
    (nconc (nreverse copies) tree)))

(defun flatten-tree (tree)
  (let ((leaves nil))
    (while (consp tree)
      (setq leaves (nconc (nreverse (flatten-tree (car tree))) leaves)
            tree (cdr tree)))
    (nreverse (if tree (cons tree leaves) leaves))))

(defun alist-get (key alist &optional default _remove test)
  (let ((entry (if test (assoc key alist test) (assq key alist))))
    (if entry (cdr entry) default)))

(defun assoc-default (key alist &optional test default)
  (while (and alist
              (null (funcall (or test #'equal)
                             (if (consp (car alist)) (caar alist) (car alist))
                             key)))
    (setq alist (cdr alist)))
  (and alist (if (consp (car alist)) (cdar alist) default)))

(defun assoc-delete-all (key alist &optional test)
  (let* ((head (cons nil alist))
         (previous head))
    (while (cdr previous)
      (if (and (consp (cadr previous)) (funcall (or test #'equal) (caadr previous) key))
          (setcdr previous (cddr previous))
        (setq previous (cdr previous))))
    (cdr head)))

(defun assq-delete-all (key alist) (assoc-delete-all key alist #'eq))

(defun add-to-list (variable item &optional at-end test)
  (let* ((list (symbol-value variable))
         (tail list))
    (while (and tail (null (funcall (or test #'equal) item (car tail))))
      (setq tail (cdr tail)))
    (cond (tail list)
          (at-end (set variable (append list (list item))))
          (t (set variable (cons item list))))))

(defun plistp (object)
  (let ((length (proper-list-p object)))
    (and length (= 0 (% length 2)))))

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
  (car (or (seq-some #'(lambda (item) (and (funcall test item) (list item))) sequence) (list default))))
