;;; describe.el --- say what a value is, alike in Emacs and here  -*- lexical-binding: t -*-

;; This file is one expression: a function of a value, which returns
;; (TEXT SHAPE COUNT LAMBDAS).  TEXT is for the reader.  SHAPE is a digest that
;; leaves out what compiling may change: how a function is represented, which
;; parts are shared, and the numbers of gensyms.  A list that starts with `lambda'
;; may be a function or mere data, so the COUNT of those has its own digest.

(lambda (value)
  (let* ((print-length nil) (print-level nil) (print-circle t) (print-gensym t)
         (print-quoted t) (print-escape-newlines t) (float-output-format nil)
         (print-escape-control-characters t) (print-escape-nonascii t)
         (lambdas nil)
         (shape
          (lambda (root hide-lambdas)
            ;; The walk unfolds shared and circular data for so many steps,
            ;; and from there on enters each object once.
            (let ((stack (list root)) (words nil) (steps 20000) (case-fold-search nil)
                  (seen (make-hash-table :test 'eq)))
              (while stack
                (let ((x (pop stack)))
                  (setq steps (1- steps))
                  (push
                   (cond
                    ((symbolp x)
                     (if (eq x (intern-soft (symbol-name x)))
                         (prin1-to-string x)
                       (concat "#:" (replace-regexp-in-string "[0-9]+\\'" "" (symbol-name x)))))
                    ((numberp x) (number-to-string x))
                    ((and (< steps 0) (or (not (stringp x)) (object-intervals x)) (gethash x seen)))
                    ((progn (when (< steps 0) (puthash x (format "#%d#" (hash-table-count seen)) seen))
                            nil))
                    ((and hide-lambdas (memq (car-safe x) '(lambda closure)) (functionp x))
                     (push x lambdas)
                     "#<function>")
                    ;; The function is named in several ways, or only its arity is.
                    ((and (eq (car-safe x) 'wrong-number-of-arguments) (consp (cdr x)))
                     (push (cddr x) stack)
                     "#<arity>")
                    ((consp x) (push (cdr x) stack) (push (car x) stack) "(")
                    ((functionp x) "#<function>")
                    ((stringp x)
                     (push (object-intervals x) stack)
                     (prin1-to-string (substring-no-properties x)))
                    ((or (vectorp x) (recordp x))
                     (dotimes (i (length x)) (push (aref x i) stack))
                     (format "%s[%d" (if (recordp x) "#s" "") (length x)))
                    ((hash-table-p x)
                     (maphash (lambda (key item) (push key stack) (push item stack)) x)
                     (format "#<%s %d>" (hash-table-test x) (hash-table-count x)))
                    (t (replace-regexp-in-string " 0x[0-9a-f]+\\|\\`#<obarray.*" "" (prin1-to-string x))))
                   words)))
              (md5 (mapconcat #'identity words " ") nil nil 'utf-8-emacs-unix))))
         (outline (funcall shape value t)))
    (list (condition-case nil
              ;; Labels are for data that needs them.
              (let ((text (prin1-to-string value)))
                (if (string-match-p "#[0-9]+=" text)
                    (let ((short (let ((print-circle nil) (print-gensym nil) (print-length 12) (print-level 4))
                                   (prin1-to-string value))))
                      (if (string-match-p "\\.\\.\\.\\|#[0-9]" short) text short))
                  text))
            (error (let ((print-length 100) (print-level 20)) (prin1-to-string value))))
          outline (length lambdas) (funcall shape lambdas nil))))
