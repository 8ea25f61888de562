;;; record.el --- Compile test cases and answer them  -*- lexical-binding: t -*-

;; Each entry point takes its arguments from the command line.  Compiling and
;; answering happen in separate sessions, so that the cases meet an Emacs that
;; has loaded nothing.  For that reason this file uses no autoloaded macro.

(setq comp-enable-subr-trampolines nil
      native-comp-enable-subr-trampolines nil
      native-comp-deferred-compilation nil
      native-comp-jit-compilation nil)

(defvar byte-compile-debug)
(defvar byte-compile-dest-file-function)
(defvar byte-compile-warnings)
(defvar byte-compiler-error-flag)
(defvar byte-optimize)

(defun record--send (text)
  "Hand TEXT to the recorder, marked off from whatever the cases print."
  (princ (concat "\nrecord:" (base64-encode-string (string-as-unibyte text) t) "\n")
         #'external-debugging-output))

(defun record--read (file)
  "Return (LEXICAL . CASES) for FILE, where each case is (FORM . TEXT)."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-emacs))
      (insert-file-contents file))
    (set-syntax-table emacs-lisp-mode-syntax-table)
    (let ((lexical (not (looking-at-p ".*lexical-binding: *nil")))
          (cases nil))
      (while (progn (forward-comment (buffer-size)) (not (eobp)))
        (let* ((start (point))
               (form (condition-case failure (read (current-buffer))
                       (error (error "Line %d: %S" (line-number-at-pos start) failure)))))
          (push (cons form (buffer-substring start (point))) cases)))
      (cons lexical (nreverse cases)))))

(defconst record--declarations
  '(require defmacro cl-defmacro defvar defvar-local defconst defcustom defvaralias
    cl-defstruct cl-deftype defclass define-inline pcase-defmacro rx-define
    gv-define-setter gv-define-simple-setter oclosure-define eval-and-compile)
  "Heads of the forms that affect how later forms compile.")

(defun record--declare (form lexical)
  "Let FORM have the effect on the compiler that it has at top level."
  (when (eq (car form) 'defvar)
    (internal-make-var-special (cadr form)))
  (when (memq (car form) record--declarations)
    (eval form lexical)))

(defun record--compile-case (form lexical)
  "Compile FORM as a function of no arguments.
The optimizer is off, or it would answer most cases itself.  A form
that the compiler rejects is left to `eval'."
  (let ((lexical-binding lexical)
        (byte-optimize nil)
        (byte-compile-warnings nil)
        (byte-compile-debug t)
        (byte-compiler-error-flag nil))
    (or (let ((code (ignore-errors (byte-compile `(lambda () (progn ,form))))))
          (and (not byte-compiler-error-flag) (byte-code-function-p code) code))
        (byte-compile `(lambda () (eval ',form ,lexical))))))

(defun record-compile-forms ()
  "Compile the cases of SOURCE into TARGET, and send the text of each."
  (require 'bytecomp)
  ;; Unoptimized, Emacs 30 emits no code at all for the likes of (car).
  (fset 'byte-compile-subr-wrong-args (lambda (form _) (byte-compile-normal-call form)))
  (let* ((source (record--read (pop command-line-args-left)))
         (coding-system-for-write 'utf-8-emacs-unix)
         (count 0))
    (with-temp-file (pop command-line-args-left)
      (insert ";ELC" emacs-major-version "\0\0\0\n;;; Compiled\n"
              ";;; in Emacs version " emacs-version "\n\n")
      (dolist (case (cdr source))
        (record--send (cdr case))
        (let ((code (with-temp-buffer (record--compile-case (car case) (car source))))
              (name (intern (format "case-%d" (setq count (1+ count)))))
              (print-circle t) (print-gensym t) (print-escape-newlines t))
          (prin1 `(defalias ',name ,code) (current-buffer))
          (insert "\n"))
        (with-temp-buffer (ignore-errors (record--declare (car case) (car source))))))))

(defun record-compiled-answers ()
  "Send what ANSWERER says of each case in the compiled FILE."
  (let ((answerer (eval (read (pop command-line-args-left)) t))
        (count 1))
    (load (pop command-line-args-left) nil t t)
    (while (fboundp (intern-soft (format "case-%d" count)))
      (record--send (funcall answerer (intern (format "case-%d" count))))
      (setq count (1+ count)))))

(defun record-interpreted-answers ()
  "Send what ANSWERER says of each case in the source FILE."
  (let ((answerer (eval (read (pop command-line-args-left)) t))
        (source (record--read (pop command-line-args-left))))
    (dolist (case (cdr source))
      (record--send (funcall answerer #'eval (car case) (car source))))))

(defun record-compile-program ()
  "Compile SOURCE into TARGET in the ordinary way."
  (require 'bytecomp)
  (let* ((source (pop command-line-args-left))
         (target (pop command-line-args-left))
         (load-path (cons (file-name-directory source) load-path))
         (byte-compile-dest-file-function (lambda (_) target)))
    (unless (byte-compile-file source)
      (kill-emacs 1))))
