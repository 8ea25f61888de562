;;; lowering.el --- Shapes of code that LIMPLE treats apart  -*- lexical-binding: t -*-

(defvar lowering-total 0)

(defun lowering-sum (numbers)
  "Add up NUMBERS."
  (let ((total 0))
    (while numbers
      (setq total (+ total (pop numbers))))
    total))

(defun lowering-eight (a b &optional _c _d _e _f _g h) (list a b h))
(defun lowering-nine (a _b _c _d _e _f _g _h i) (list a i))
(defun lowering-nine-optional (a _b _c _d _e _f _g &optional _h i) (list a i))
(defun lowering-rest (&rest all) all)
(defun lowering-every-kind (a &optional b c &rest more) (list a b c more a b))

(defun lowering-by-eq (x) (pcase x ('a 1) ((or 'b :c) 2) ('nil 3) (_ 4)))
(defun lowering-by-eql (x) (cond ((eql x 1.5) 'one) ((eql x 2) 'two)))
(defun lowering-by-equal (x) (cond ((equal x "a") 1) ((equal x '(b)) 2) (t (- x))))

(defun lowering-handlers (f)
  (condition-case failure
      (catch 'done
        (unwind-protect
            (let ((lowering-total (1+ lowering-total)))
              (while (not (funcall f))))
          (setq lowering-total 0)))
    (arith-error nil)
    (error failure)))

(defun lowering-in-buffer (buffer)
  (with-current-buffer buffer
    (save-excursion
      (save-restriction
        (indent-to 4)
        (insert "a" "b" "c")))))

;; The compiler makes these seldom or never.
(defconst lowering-by-hand
  '(;; Each conditional jump, backwards.
    #[257 "\211\203\0\0\211\204\0\0\207" [] 3]
    #[257 "\205\0\0\300\206\0\0\300\207" [t] 3]
    ;; A jump to itself, and one to the next instruction.
    #[0 "\202\0\0" [] 1]
    #[257 "\211\203\4\0\207" [] 2]
    ;; Guarded code that starts with a loop.
    #[257 "\300\62\12\0\211\203\4\0\60\207\207" [tag] 3]
    ;; A switch whose keys all lead to the next instruction, and one where some do.
    #[257 "\211\300\267\207" [#s(hash-table test eq data (a 3 b 3))] 3]
    #[257 "\211\300\267\207\301\207" [#s(hash-table test eql data (1 0 2 3 3 4)) 1] 3]
    ;; One whose keys all lead to another place, which Emacs 28 drops as well.
    #[257 "\211\300\267\211\203\3\0\207" [#s(hash-table test eq data (a 7 b 7))] 3]
    ;; Counts of zero and one, and code that nothing reaches.
    #[514 "\257\0\260\1\262\1\266\201\207\300\202\10\0" [nil] 4]))

(provide 'lowering)
