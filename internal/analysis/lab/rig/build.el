;;; build.el --- compile a program form by form  -*- lexical-binding: t -*-

(require 'bytecomp)
(require 'byte-opt)

(defvar byte-compile--outbuffer)
(defvar byte-compile-current-file)
(defvar byte-compile-constants)
(defvar byte-compile-variables)
(defvar byte-compile-jump-tables)
(defvar byte-compile-tag-number)
(defvar byte-compile-output)
(defvar byte-compile-depth)
(defvar byte-compile-maxdepth)

;;; Places that hold a function: (SYMBOL) for its cell, or (SYMBOL . PROPERTY)

(defun elcdbg-lab--at (place)
  (if (cdr place) (get (car place) (cdr place)) (symbol-function (car place))))

(defun elcdbg-lab--store (place function)
  (if (cdr place) (put (car place) (cdr place) function) (fset (car place) function)))

(defun elcdbg-lab--wrapped (wrappers body)
  "Call BODY with WRAPPERS in force, the last outermost.
Each is (PLACE . WRAPPER), where PLACE may be a mere symbol.  WRAPPER is called
with the function that was there, and its arguments."
  (let (saved)
    (unwind-protect
        (progn
          (dolist (entry wrappers)
            (let* ((place (if (consp (car entry)) (car entry) (list (car entry))))
                   (old (elcdbg-lab--at place)))
              (when old
                (push (cons place old) saved)
                (elcdbg-lab--store place (lambda (&rest arguments) (apply (cdr entry) old arguments))))))
          (funcall body))
      (dolist (entry saved)
        (elcdbg-lab--store (car entry) (cdr entry))))))

(defvar elcdbg-lab--patches nil "What --compile-with has replaced: (PLACE . ORIGINAL).")

(defun elcdbg-lab-prepare (home folders autoloads patches libraries)
  (elcdbg-lab--furnish home folders autoloads nil)
  (when patches
    (let (before)
      (mapatoms (lambda (symbol)
                  (dolist (place (list (list symbol) (cons symbol 'byte-compile)))
                    (when (functionp (elcdbg-lab--at place))
                      (push (cons place (elcdbg-lab--at place)) before)))))
      (elcdbg-lab--furnish home nil nil patches)
      (dolist (entry before)
        (let ((now (elcdbg-lab--at (car entry))))
          (unless (or (eq now (cdr entry)) (not (functionp now)))
            (push entry elcdbg-lab--patches))))))
  (elcdbg-lab--furnish home nil nil libraries)
  (list :release emacs-version :native (and (fboundp 'native-comp-available-p) (native-comp-available-p))))

;;; Reading

(defun elcdbg-lab--read-form (wrappers)
  "Read the form at point, and return it as a list of (LINE TEXT).
A form that only groups others gives those, each inside WRAPPERS."
  (let* ((start (point)) (form (read (current-buffer))))
    (if (not (and (memq (car-safe form) '(progn eval-and-compile with-no-warnings))
                  (proper-list-p form) (eq (char-after start) ?\()))
        (progn (dolist (wrapper (remq 'progn wrappers)) (setq form (list wrapper form)))
               (list (list (line-number-at-pos start) (elcdbg-lab--print form t))))
      (save-excursion
        (goto-char (1+ start))
        (read (current-buffer))
        (mapcan (lambda (_)
                  (forward-comment (buffer-size))
                  (elcdbg-lab--read-form (cons (car form) wrappers)))
                (cdr form))))))

(defun elcdbg-lab-read (file)
  (with-temp-buffer
    (let ((set-auto-coding-for-load t)) (insert-file-contents (elcdbg-lab--name file)))
    (let ((buffer-file-name (elcdbg-lab--name file)) (enable-local-variables :safe) (enable-local-eval nil))
      (delay-mode-hooks (emacs-lisp-mode))
      (hack-local-variables))
    (let (forms)
      (while (progn (forward-comment (buffer-size)) (not (eobp)))
        (let ((line (point)))
          (condition-case failure
              (push (elcdbg-lab--read-form nil) forms)
            (error (error "line %d: %s" (line-number-at-pos line) (error-message-string failure))))))
      (list :lexical (and (local-variable-p 'lexical-binding) lexical-binding) :forms (apply #'nconc (nreverse forms))))))

;;; Knowing where the compiler is

;; These are set and reset, not bound, so that a signal leaves them as they were.
(defvar elcdbg-lab--stage nil)
(defvar elcdbg-lab--rule nil)
(defvar elcdbg-lab--clauses nil "Those of the peephole pass, latest first: (RULE PLACE).")
(defvar elcdbg-lab--index 0 "That of the top-level form being compiled.")

(defun elcdbg-lab--enter (stage)
  (unless (eq stage elcdbg-lab--stage)
    (elcdbg-lab--progress "%d %s" elcdbg-lab--index stage))
  (setq elcdbg-lab--stage stage))

(defconst elcdbg-lab--trackers
  (mapcar (lambda (entry)
            (cons (car entry)
                  (lambda (function &rest arguments)
                    (let ((outer elcdbg-lab--stage))
                      (elcdbg-lab--enter (cdr entry))
                      (prog1 (apply function arguments)
                        (elcdbg-lab--enter outer))))))
          '((macroexp--compiler-macro . compiler-macro)
            (cconv-closure-convert . closure-conversion)
            (byte-optimize-one-form . optimizer)
            (byte-compile-file-form . code-generation)
            (byte-compile-flush-pending . code-generation)
            (byte-optimize-lapcode . peephole)
            ;; What fails in a library is no fault of the compiler's.
            (byte-compile-file-form-require . macro-expansion))))

(defun elcdbg-lab--callers ()
  "Name the functions on the stack above the top-level form, innermost first."
  (let (names)
    (catch 'done
      (mapbacktrace
       (lambda (evaluated function _arguments _flags)
         (cond ((eq function 'elcdbg-lab--compile-form) (throw 'done nil))
               ((and evaluated (symbolp function) (not (memq function '(apply funcall signal mapbacktrace)))
                     (not (string-prefix-p "elcdbg-" (symbol-name function))))
                (push (symbol-name function) names))))))
    (nreverse names)))

(defun elcdbg-lab--compile-form (compile form)
  "Have COMPILE compile the top-level FORM; return its :code, or else its :failure."
  (setq elcdbg-lab--stage nil elcdbg-lab--rule nil)
  (elcdbg-lab--enter 'macro-expansion)
  (let* ((start (with-current-buffer byte-compile--outbuffer (point)))
         (callers nil) (refusal nil) (sloppy nil)
         (byte-compile-log-warning-function
          (lambda (text _position _fill level)
            (cond ((eq level :error) (setq refusal text))
                  ((string-match-p "free variable" text) (setq sloppy t))))))
    (condition-case failure
        (let ((signal-hook-function
               (lambda (&rest _) (let ((signal-hook-function nil)) (setq callers (elcdbg-lab--callers))))))
          (funcall compile form)
          (byte-compile-flush-pending)
          (if refusal
              (list :failure refusal :stage "macro-expansion")
            (list :code (with-current-buffer byte-compile--outbuffer (buffer-substring-no-properties start (point)))
                  :sloppy sloppy)))
      (error (list :failure (elcdbg-lab--print failure) :stage (symbol-name elcdbg-lab--stage)
                   :rule elcdbg-lab--rule :place (cadr (assoc elcdbg-lab--rule elcdbg-lab--clauses))
                   :callers callers)))))

(defun elcdbg-lab--each-form (program visit)
  "Have the compiler go through PROGRAM, and hand VISIT its function and each form.
PROGRAM is (FILE LEXICAL OPTIMIZE NAMES TEXT).  VISIT returns nil to stop."
  (with-temp-buffer
    (insert (nth 4 program))
    (setq-local lexical-binding (nth 1 program))
    (set-syntax-table emacs-lisp-mode-syntax-table)
    (let* ((buffer (current-buffer))
           (byte-compile-current-file (elcdbg-lab--name (car program)))
           (default-directory (file-name-directory byte-compile-current-file))
           (byte-compile-dynamic-docstrings nil) (byte-compile-verbose nil)
           (byte-optimize (and (nth 2 program) byte-optimize))
           (byte-compile-log-warning-function #'ignore)
           (load-file-name nil) (load-true-file-name nil) (load-in-progress nil)
           (gensym-counter 0) (standard-output #'ignore))
      (setq elcdbg-lab--index -1)
      (elcdbg-lab--tidily
       (nth 3 program)
       (lambda ()
         (catch 'elcdbg-lab--stop
           (elcdbg-lab--wrapped
            `((byte-compile-toplevel-file-form
               . ,(lambda (compile form)
                    (if (not (eq (current-buffer) buffer)) ; A macro compiles another file.
                        (funcall compile form)
                      (setq elcdbg-lab--index (1+ elcdbg-lab--index))
                      (unless (funcall visit compile form)
                        (throw 'elcdbg-lab--stop nil))))))
            (lambda () (byte-compile-from-buffer buffer)))))))))

(defun elcdbg-lab--tracked (compile form)
  (elcdbg-lab--wrapped elcdbg-lab--trackers (lambda () (elcdbg-lab--compile-form compile form))))

(defun elcdbg-lab-build (program)
  "Return what each form of PROGRAM compiles to, up to the first that fails."
  (let (results)
    (elcdbg-lab--each-form
     program (lambda (compile form) (plist-get (car (push (elcdbg-lab--tracked compile form) results)) :code)))
    (list :forms (nreverse results))))

(defvar elcdbg-lab--compiler nil "While a form is in focus, the function that compiles it.")
(defvar elcdbg-lab--gates nil "The gates that have been made for it.")

(defun elcdbg-lab-focus (program index)
  "Compile PROGRAM up to the form at INDEX, and serve from there until told to leave."
  (elcdbg-lab--each-form
   program
   (lambda (compile form)
     (if (< elcdbg-lab--index index)
         (elcdbg-lab--tracked compile form)
       (let ((elcdbg-lab--compiler compile) (elcdbg-lab--gates nil) (inhibit-interaction nil) (standard-output t))
         (elcdbg-lab--reply '(:ready t))
         (elcdbg-lab-serve)))))
  nil)

(defun elcdbg-lab-leave ()
  (throw 'elcdbg-lab--stop nil))

(defun elcdbg-lab-native (file output speed without)
  "Compile FILE to machine code in OUTPUT, WITHOUT the pass whose name ends so."
  (require 'comp)
  (defvar native-comp-speed)
  (defvar comp-disabled-passes)
  (let* ((native-comp-speed speed)
         (passes (mapcar #'symbol-name (symbol-value 'comp-passes)))
         (comp-disabled-passes
          (mapcan (lambda (pass) (and without (string-suffix-p without pass) (list (intern pass)))) passes))
         (byte-compile-log-warning-function #'ignore))
    (condition-case failure
        (progn (native-compile (elcdbg-lab--name file) (elcdbg-lab--name output)) nil)
      (error (list :failure (elcdbg-lab--print failure) :stage "native")))))
