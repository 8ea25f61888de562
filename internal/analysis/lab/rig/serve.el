;;; serve.el --- answer requests on standard input  -*- lexical-binding: t -*-

;; A request is (FUNCTION ARGUMENT...), and its answer a property list.  Each takes
;; one line, in base 64.  What is loaded changes what the compiler emits, so these
;; files use only macros that are preloaded.

(defvar elcdbg-lab--trimmer (bound-and-true-p internal-make-interpreted-closure-function))
;; It would run the compiler, gates and all, for each closure that is made here.
(when elcdbg-lab--trimmer (set 'internal-make-interpreted-closure-function nil))

;; Nothing is to be left in the user's cache.
(dolist (option '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines
                  native-comp-deferred-compilation native-comp-jit-compilation))
  (set option nil))
(setq gc-cons-threshold (* 16 1024 1024))

(defun elcdbg-lab--print (object &optional for-reading)
  "Return OBJECT as text.  FOR-READING keeps its uninterned symbols apart."
  (let ((print-length nil) (print-level nil) (print-quoted t) (float-output-format nil)
        (print-escape-newlines t) (print-escape-control-characters t) (print-escape-nonascii t)
        (print-continuous-numbering nil) (print-number-table nil))
    (or (and (not for-reading)
             (let ((print-circle nil) (print-gensym nil))
               (ignore-errors (prin1-to-string object))))
        (let ((print-circle t) (print-gensym t))
          (prin1-to-string object)))))

(defun elcdbg-lab--reply (answer)
  (let ((bytes (encode-coding-string (elcdbg-lab--print answer) 'utf-8-emacs-unix)))
    (send-string-to-terminal (concat "\nelcdbg-answer " (base64-encode-string bytes t) "\n"))))

(defun elcdbg-lab--progress (format &rest arguments)
  "Say where the work has got to, in case it never ends."
  (send-string-to-terminal (concat "\nelcdbg-progress " (apply #'format format arguments) "\n")))

(defun elcdbg-lab-serve ()
  (while t
    (let* ((line (condition-case nil (read-from-minibuffer "") (error (kill-emacs 0))))
           (request (read (decode-coding-string (base64-decode-string line) 'utf-8-emacs-unix))))
      (elcdbg-lab--reply
       (condition-case failure
           (apply (car request) (cdr request))
         (error (list :refused (error-message-string failure))))))))

(defun elcdbg-lab--name (bytes)
  (decode-coding-string bytes (or file-name-coding-system default-file-name-coding-system 'utf-8)))

(defun elcdbg-lab--tidily (names body)
  "Call BODY, and then take back what it has defined under NAMES."
  (let ((saved (mapcar (lambda (name)
                         (list name (symbol-function name) (copy-sequence (symbol-plist name))
                               (special-variable-p name) (and (default-boundp name) (list (default-value name)))))
                       names))
        (load-history load-history) (current-load-list nil) (inhibit-interaction t))
    (unwind-protect (funcall body)
      (dolist (entry saved)
        (let ((name (car entry)))
          (ignore-errors
            (unless (eq (symbol-function name) (nth 1 entry)) (fset name (nth 1 entry)))
            (setplist name (nth 2 entry))
            (unless (nth 3 entry) (internal-make-var-non-special name))
            (kill-local-variable name)
            (cond ((nth 4 entry) (set-default name (car (nth 4 entry))))
                  ;; This would only give the variable a void value in one buffer.
                  ((not (local-variable-if-set-p name)) (makunbound name)))))))))

;;; Keeping mangled code from doing harm

(defvar elcdbg-lab--scratch nil "The one folder in which files may be changed.")

(defconst elcdbg-lab--changes
  '((write-region 2) (delete-file 0) (delete-directory 0) (make-directory 0) (make-directory-internal 0)
    (rename-file 0 1) (copy-file 1) (copy-directory 1) (add-name-to-file 1) (make-symbolic-link 1)
    (set-file-modes 0) (set-file-times 0) (process-file) (start-file-process) (shell-command))
  "Operations, each with the arguments that name what it changes.")

(defun elcdbg-lab--refuse (&rest _)
  (error "While reducing, no program is started, and only temporary files are changed"))

(defun elcdbg-lab--guard (operation &rest arguments)
  (let ((inhibit-file-name-handlers (cons 'elcdbg-lab--guard inhibit-file-name-handlers))
        (inhibit-file-name-operation operation))
    (dolist (index (or (cdr (assq operation elcdbg-lab--changes)) (elcdbg-lab--refuse)))
      (unless (string-prefix-p elcdbg-lab--scratch (expand-file-name (nth index arguments)))
        (elcdbg-lab--refuse)))
    (apply operation arguments)))

(defun elcdbg-lab-confine (scratch)
  (setq elcdbg-lab--scratch (file-name-as-directory (elcdbg-lab--name scratch))
        temporary-file-directory elcdbg-lab--scratch)
  (put 'elcdbg-lab--guard 'operations (mapcar #'car elcdbg-lab--changes))
  (push '("" . elcdbg-lab--guard) file-name-handler-alist)
  (dolist (starter '(call-process call-process-region make-process start-process make-network-process))
    (let ((start (symbol-function starter)))
      ;; Reading a library's source may take gzip.
      (fset starter (lambda (&rest arguments)
                      (if (backtrace-frame 0 'jka-compr-insert-file-contents)
                          (apply start arguments)
                        (elcdbg-lab--refuse))))))
  nil)
