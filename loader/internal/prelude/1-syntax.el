;;; 1-syntax.el --- Definitions, backquote and control macros  -*- lexical-binding: t -*-

;; The prelude stands in for Emacs's own library when there is no Emacs.  It is
;; interpreted, so its functions use special forms rather than macros.

;;;; Definitions

(fset 'prelude--body
      #'(lambda (body)
          "Return BODY without its `declare' form."
          (cond ((eq (car-safe (car body)) 'declare) (or (cdr body) '(nil)))
                ((and (stringp (car body)) (cdr body))
                 (cons (car body) (prelude--body (cdr body))))
                (t (or body '(nil))))))

(fset 'prelude--lambda
      #'(lambda (arguments body)
          (list 'function (cons 'lambda (cons arguments (prelude--body body))))))

(fset 'defmacro
      (cons 'macro
            #'(lambda (name arguments &rest body)
                (list 'defalias (list 'quote name)
                      (list 'cons ''macro (prelude--lambda arguments body))))))

(defmacro defun (name arguments &rest body)
  (list 'defalias (list 'quote name) (prelude--lambda arguments body)))

(defmacro lambda (&rest rest) (list 'function (cons 'lambda rest)))
(defmacro defsubst (&rest definition) (cons 'defun definition))
(defmacro declare (&rest _specs) nil)
(defmacro declare-function (&rest _arguments) nil)
(defalias 'not #'null)

;;;; Backquote

(defun prelude--quasi (form depth)
  "Return code that builds FORM, which is inside DEPTH inner backquotes."
  (cond ((vectorp form) (list 'vconcat (prelude--quasi (append form nil) depth)))
        ((atom form) (list 'quote form))
        ((and (memq (car form) '(\, \,@)) (consp (cdr form)))
         (if (= depth 0)
             (nth 1 form)
           (list 'cons (list 'quote (car form)) (prelude--quasi (cdr form) (1- depth)))))
        ((eq (car form) '\`) (list 'cons ''\` (prelude--quasi (cdr form) (1+ depth))))
        ((and (= depth 0) (eq (car-safe (car form)) '\,@))
         (if (cdr form)
             (list 'append (nth 1 (car form)) (prelude--quasi (cdr form) 0))
           (nth 1 (car form))))
        (t (list 'cons (prelude--quasi (car form) depth) (prelude--quasi (cdr form) depth)))))

(defmacro \` (form) (prelude--quasi form 0))

;;;; Control

(defmacro when (test &rest body) (list 'if test (cons 'progn body)))
(defmacro unless (test &rest body) (cons 'if (cons test (cons nil body))))
(defmacro prog2 (first second &rest rest) `(progn ,first (prog1 ,second ,@rest)))
(defmacro eval-when-compile (&rest body) (cons 'progn body))
(defmacro eval-and-compile (&rest body) (cons 'progn body))
(defmacro with-suppressed-warnings (_warnings &rest body) (cons 'progn body))
(defun with-no-warnings (&rest values) (car (last values)))
(defmacro ignore-errors (&rest body) `(condition-case nil (progn ,@body) (error nil)))
(defmacro ignore-error (condition &rest body) `(condition-case nil (progn ,@body) (,condition nil)))

(defmacro dolist (spec &rest body)
  (let ((tail (make-symbol "tail")))
    `(let ((,tail ,(nth 1 spec)))
       (while ,tail
         (let ((,(car spec) (car ,tail))) ,@body)
         (setq ,tail (cdr ,tail)))
       ,@(nthcdr 2 spec))))

(defmacro dotimes (spec &rest body)
  (let ((limit (make-symbol "limit"))
        (count (make-symbol "count")))
    `(let ((,limit ,(nth 1 spec)) (,count 0))
       (while (< ,count ,limit)
         (let ((,(car spec) ,count)) ,@body)
         (setq ,count (1+ ,count)))
       (let ((,(car spec) ,count)) ,@(nthcdr 2 spec)))))

(defmacro letrec (bindings &rest body)
  `(let ,(mapcar #'(lambda (binding) (or (car-safe binding) binding)) bindings)
     ,@(mapcar #'(lambda (binding) (and (consp binding) `(setq ,(car binding) ,(nth 1 binding))))
               bindings)
     ,@body))

(defmacro when-let* (bindings &rest body) `(if-let* ,bindings (progn ,@body)))

(defmacro if-let* (bindings then &rest else)
  (let ((previous t))
    `(let* ,(mapcar #'(lambda (binding)
                        (let ((name (if (cdr-safe binding) (car binding) (make-symbol "test")))
                              (value (if (consp binding) (car (last binding)) binding)))
                          (prog1 `(,name (and ,previous ,value))
                            (setq previous name))))
                    bindings)
       (if ,previous ,then ,@else))))

;;;; Variables

(defun prelude--pairs (list function)
  "Return a `progn' of what FUNCTION makes of each two elements of LIST."
  (let ((forms nil))
    (while list
      (setq forms (cons (funcall function (car list) (nth 1 list)) forms)
            list (nthcdr 2 list)))
    (cons 'progn (nreverse forms))))

(defmacro setq-default (&rest pairs)
  (prelude--pairs pairs #'(lambda (name value) `(set-default ',name ,value))))

(defmacro setq-local (&rest pairs)
  (prelude--pairs pairs #'(lambda (name value) `(set (make-local-variable ',name) ,value))))

(defmacro defvar-local (name &rest rest)
  `(progn (defvar ,name ,@rest) (make-variable-buffer-local ',name)))

;; Places other than variables need Emacs's own `gv-get', and the call to it
;; stops the run as unsupported.
(defmacro setf (&rest pairs)
  (prelude--pairs pairs #'(lambda (place value)
                            (if (symbolp place) `(setq ,place ,value) (gv-get place nil)))))

(defmacro push (item place) `(setf ,place (cons ,item ,place)))
(defmacro pop (place) `(car-safe (prog1 ,place (setf ,place (cdr ,place)))))

;;;; Buffers and output

(defmacro with-current-buffer (buffer &rest body)
  `(save-current-buffer (set-buffer ,buffer) ,@body))

(defmacro with-temp-buffer (&rest body)
  (let ((buffer (make-symbol "buffer")))
    `(let ((,buffer (generate-new-buffer " *temp*" t)))
       (unwind-protect (with-current-buffer ,buffer ,@body)
         (if (buffer-live-p ,buffer) (kill-buffer ,buffer))))))

(defmacro with-output-to-string (&rest body)
  `(let ((standard-output (generate-new-buffer " *string-output*" t)))
     (unwind-protect (progn ,@body (with-current-buffer standard-output (buffer-string)))
       (kill-buffer standard-output))))

(defmacro save-match-data (&rest body)
  (let ((saved (make-symbol "saved")))
    `(let ((,saved (match-data)))
       (unwind-protect (progn ,@body) (set-match-data ,saved t)))))
