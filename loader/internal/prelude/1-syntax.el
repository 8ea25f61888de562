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

(defun prelude--loop (variable first more next body)
  "Return a loop that runs BODY with VARIABLE bound afresh each time.
A hidden cursor starts as FIRST.  MORE and NEXT make, from its name,
the test and the pair (VALUE STEP).  The loop gives its last value."
  (let* ((cursor (make-symbol "cursor"))
         (turn (funcall next cursor)))
    `(let ((,cursor ,first))
       (while ,(funcall more cursor)
         (let ((,variable ,(car turn))) ,@body)
         (setq ,cursor ,(nth 1 turn)))
       ,cursor)))

(defmacro dolist (spec &rest body)
  `(progn ,(prelude--loop (car spec) (nth 1 spec) #'identity
                          #'(lambda (rest) `((car ,rest) (cdr ,rest)))
                          body)
          ,@(or (nthcdr 2 spec) '(nil))))

(defmacro dotimes (spec &rest body)
  (let ((times (make-symbol "times")))
    `(let* ((,times ,(nth 1 spec))
            (,(car spec) ,(prelude--loop (car spec) 0 #'(lambda (i) `(< ,i ,times))
                                         #'(lambda (i) `(,i (1+ ,i)))
                                         body)))
       ,@(nthcdr 2 spec))))

(defmacro letrec (bindings &rest body)
  `(let ,(mapcar #'(lambda (binding) (or (car-safe binding) binding)) bindings)
     ,@(mapcar #'(lambda (binding) (and (consp binding) `(setq ,(car binding) ,(nth 1 binding))))
               bindings)
     ,@body))

(defmacro when-let* (bindings &rest body) `(if-let* ,bindings (progn ,@body)))

(defmacro if-let* (bindings then &rest else)
  (let* ((passed (make-symbol "passed"))
         (guarded #'(lambda (binding)
                      (let ((named (cdr-safe binding)))
                        `(,(if named (car binding) (make-symbol "_"))
                          (if ,passed (setq ,passed ,(if (consp binding) (car (or named binding)) binding))))))))
    `(let* ((,passed t) ,@(mapcar guarded bindings))
       (if ,passed ,then ,@else))))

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

(defun prelude--in-scratch (name function)
  "Call FUNCTION with a new buffer called NAME, and kill that afterwards."
  (setq name (generate-new-buffer name t))
  (unwind-protect (funcall function name)
    (kill-buffer name)))

(defmacro with-temp-buffer (&rest body)
  (let ((buffer (make-symbol "buffer")))
    `(prelude--in-scratch " *temp*" #'(lambda (,buffer) (with-current-buffer ,buffer ,@body)))))

(defmacro with-output-to-string (&rest body)
  `(prelude--output-of #'(lambda () ,@body nil)))

(defun prelude--output-of (function)
  (prelude--in-scratch " *string-output*"
                       #'(lambda (buffer)
                           (let ((standard-output buffer)) (funcall function))
                           (with-current-buffer buffer (buffer-string)))))

(defmacro save-match-data (&rest body) `(prelude--keeping-match #'(lambda () ,@(or body '(nil)))))
