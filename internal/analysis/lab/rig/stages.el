;;; stages.el --- take a form from the compiler after any stage  -*- lexical-binding: t -*-

;; What the stages before code generation hand on is still Lisp, but for a few forms
;; of the compiler's own.  With those translated, the interpreter can run it.

(defun elcdbg-lab--body (change body)
  "Map CHANGE over BODY, less the warnings that the compiler has put there."
  (mapcan (lambda (form)
            (unless (and (eq (car-safe form) 'macroexp--funcall-if-compiled) (not (eq form (car (last body)))))
              (list (funcall change form))))
          body))

(defun elcdbg-lab--parts (change form)
  "Return FORM with CHANGE applied to each part that is evaluated, outside functions."
  (let ((head (car-safe form))
        (after (lambda (count list) (append (butlast list (- (length list) count))
                                            (mapcar change (nthcdr count list))))))
    (cond ((eq head 'macroexp--funcall-if-compiled) nil)
          ((or (atom form) (not (proper-list-p form)) (memq head '(quote function interactive declare))) form)
          ((eq head 'progn)
           (let ((body (elcdbg-lab--body change (cdr form))))
             (if (and (cddr form) (not (cdr body))) (car body) (cons head body))))
          ((memq head '(let let*))
           `(,head ,(mapcar (lambda (binding) (if (consp binding) (funcall after 1 binding) binding)) (cadr form))
                   ,@(elcdbg-lab--body change (cddr form))))
          ((eq head 'cond) (cons head (mapcar (lambda (clause) (mapcar change clause)) (cdr form))))
          ((eq head 'condition-case)
           `(,head ,(nth 1 form) ,(funcall change (nth 2 form))
                   ,@(mapcar (lambda (handler) (funcall after 1 handler)) (nthcdr 3 form))))
          (t (funcall after 1 form)))))

(defun elcdbg-lab--function-parts (form)
  "If FORM makes a function, return (ARGUMENTS CAPTURED PREAMBLE . BODY)."
  (let ((parts (cond ((eq (car-safe form) 'internal-make-closure) `(,(nth 1 form) ,(nth 2 form) ,@(nthcdr 4 form)))
                     ((and (eq (car-safe form) 'function) (eq (car-safe (cadr form)) 'lambda))
                      `(,(nth 1 (cadr form)) nil ,@(cddr (cadr form)))))))
    (and parts `(,(car parts) ,(cadr parts) ,@(macroexp-parse-body (cddr parts))))))

(defun elcdbg-lab--each-body (change form)
  "Return FORM with the body of each function in it given to CHANGE, outermost first."
  (let ((parts (elcdbg-lab--function-parts form))
        (again (lambda (part) (elcdbg-lab--each-body change part))))
    (if (not parts)
        (elcdbg-lab--parts again form)
      (let ((body (append (nth 2 parts)
                          (macroexp-unprogn (funcall again (funcall change (cons 'progn (nthcdr 3 parts))))))))
        (if (eq (car form) 'function)
            `#'(lambda ,(car parts) ,@body)
          `(internal-make-closure ,(nth 1 form) ,(nth 2 form) ,(nth 3 form) ,@body))))))

(defun elcdbg-lab--optimized (compile form)
  "Return FORM as the optimizer leaves it while COMPILE compiles it.
It is given one function at a time, in the midst of code generation.  A body
is known by its last cons."
  (let* ((results (make-hash-table :test 'eq))
         (optimized (lambda (form) (if (consp form) (gethash (last form) results form) form))))
    (elcdbg-lab--wrapped
     `((byte-optimize-lapcode . ,(lambda (_pass lap &rest _) lap))
       (byte-optimize-one-form
        . ,(lambda (optimize form &rest rest)
             (let ((key (and (consp form) (last form))))
               (puthash key (apply optimize form rest) results)))))
     (lambda ()
       (condition-case failure
           (progn (funcall compile form) (byte-compile-flush-pending))
         (error (when (eq elcdbg-lab--stage 'optimizer) (signal (car failure) (cdr failure)))))))
    (elcdbg-lab--each-body optimized (funcall optimized form))))

(defvar elcdbg-lab--specials nil "The variables that are special only in this file or form.")

(defun elcdbg-lab--runnable (form)
  "Translate the closure-converted FORM.  A function sees only what it has captured."
  (let ((parts (and lexical-binding (elcdbg-lab--function-parts form))))
    (when (eq (car-safe form) 'defvar) (push (cadr form) elcdbg-lab--specials))
    (cond (parts
           (let ((specials elcdbg-lab--specials))
             `(eval '#'(lambda ,(car parts) ,@(nth 2 parts) ,@(mapcar #'elcdbg-lab--runnable (nthcdr 3 parts)))
                    (cons (cons 'elcdbg-lab--captured (vector ,@(mapcar #'elcdbg-lab--runnable (cadr parts))))
                          ',specials))))
          ((eq (car-safe form) 'internal-get-closed-var) `(aref elcdbg-lab--captured ,(cadr form)))
          ((and (eq (car-safe form) 'unwind-protect) (eq (nth 2 form) :fun-body))
           `(let ((elcdbg-lab--cleanup ,(elcdbg-lab--runnable (nth 3 form))))
              (unwind-protect ,(elcdbg-lab--runnable (nth 1 form)) (funcall elcdbg-lab--cleanup))))
          ((eq (car-safe form) 'internal--with-suppressed-warnings)
           (elcdbg-lab--runnable (cons 'progn (cddr form))))
          ((elcdbg-lab--function-parts form) (elcdbg-lab--each-body #'elcdbg-lab--runnable form))
          (t (elcdbg-lab--parts #'elcdbg-lab--runnable form)))))

;;; LAP, the code before it is assembled

(defun elcdbg-lab--instruction (instruction)
  (let ((name (string-replace "byte-" "" (symbol-name (car instruction))))
        (operand (cdr instruction)))
    (cond ((eq (car instruction) 'TAG) (format "L%s:" (car operand)))
          ((eq (car-safe operand) 'TAG) (format "%s L%s" name (cadr operand)))
          ((hash-table-p (car-safe operand)) (format "%s <table %s>" name (hash-table-test (car operand))))
          ((byte-code-function-p (car-safe operand)) (format "%s <function>" name))
          ((consp operand) (format "%s %s" name (elcdbg-lab--print (car operand))))
          ((and operand (or (not (eql operand 0)) (member name '("call" "stack-ref" "stack-set" "constant"))))
           (format "%s %s" name operand))
          (t name))))

(defun elcdbg-lab--listing (lap)
  (mapconcat (lambda (instruction)
               (concat (if (eq (car instruction) 'TAG) "" "  ") (elcdbg-lab--instruction instruction)))
             lap "\n"))

;;; Stopping after a stage

(defun elcdbg-lab--taker (stage take)
  "Return wrappers that give TAKE what STAGE hands on, as text and as a form to run."
  (let ((hand-on (lambda (form converted)
                   (let ((elcdbg-lab--specials (append byte-compile-bound-variables '(t))))
                     (setq form (elcdbg-lab--each-body #'identity form))
                     (let ((specials elcdbg-lab--specials))
                       (funcall take (elcdbg-lab--print form)
                                `(eval ',(if converted (elcdbg-lab--runnable form) form)
                                       ',(and lexical-binding specials)))))))
        (inside nil))
    (if (memq stage '(code-generation peephole))
        `((byte-optimize-lapcode
           . ,(lambda (pass lap &rest rest) (if (eq stage 'peephole) (apply pass lap rest) lap)))
          (byte-compile-lapcode
           . ,(lambda (assemble lap) (funcall take (elcdbg-lab--listing lap) nil) (funcall assemble lap))))
      (let ((unconverted nil) (early (memq stage '(macro-expansion compiler-macro))))
        `(,@(when (eq stage 'macro-expansion)
              `((macroexp--compiler-macro . ,(lambda (_expand _handler form) form))))
          (cconv-closure-convert
           . ,(lambda (convert form &rest rest)
                ;; What a macro or `eval-when-compile' compiles must be converted.
                (if (and early (not inside) (not (backtrace-frame 0 'macroexpand-all))
                         (not (backtrace-frame 0 'macroexpand)) (not (backtrace-frame 0 'macroexpand-1)))
                    (progn (setq unconverted (lambda () (apply convert form rest))) form)
                  (apply convert form rest))))
          (byte-compile-file-form
           . ,(lambda (compile form)
                (if inside
                    (funcall compile form)
                  (setq inside t)
                  (funcall hand-on (if (eq stage 'optimizer) (elcdbg-lab--optimized compile form) form) (not early))
                  ;; The rest of the top-level form may need what this part declares.
                  (when (and (not (eq stage 'optimizer))
                             (or (memq (car-safe form) '(require defvar defconst))
                                 (and (eq (car-safe form) 'defalias) (eq (car-safe (nth 2 form)) 'cons))))
                    (let ((byte-optimize nil))
                      (funcall compile (if unconverted (funcall unconverted) form))))
                  (setq inside nil)))))))))

(defun elcdbg-lab-variant (text until stage kind limit)
  "Compile the form in focus, which is TEXT, up to the end of the stage UNTIL.
Of the rewrites of KIND in STAGE, make no more than LIMIT."
  (let* ((gates (elcdbg-lab--gates stage kind))
         (texts nil) (forms nil)
         (elcdbg-lab--limit limit) (elcdbg-lab--count 0) (elcdbg-lab--rewrites nil)
         (byte-compile-macro-environment (copy-alist byte-compile-macro-environment))
         (byte-compile-function-environment (copy-alist byte-compile-function-environment))
         (byte-compile-bound-variables byte-compile-bound-variables)
         (byte-compile-constants nil) (byte-compile-variables nil) (byte-compile-jump-tables nil)
         (byte-compile-output nil) (byte-compile-depth 0) (byte-compile-maxdepth 0)
         (byte-compile-tag-number 0) (gensym-counter gensym-counter)
         (inhibit-interaction t) (standard-output #'ignore)
         (result (elcdbg-lab--wrapped
                  (append gates (elcdbg-lab--taker until (lambda (text form) (push text texts) (push form forms))))
                  (lambda () (elcdbg-lab--tracked elcdbg-lab--compiler (car (read-from-string text)))))))
    (when (and (plist-get result :code) (not (memq until '(code-generation peephole))))
      (setq result (list :code (mapconcat (lambda (form) (elcdbg-lab--print form t)) (reverse forms) "\n"))))
    `(,@result :texts ,(nreverse texts) :rewrites ,(nreverse elcdbg-lab--rewrites))))
