;;; run.el --- load a file and evaluate an expression, in real Emacs  -*- lexical-binding: t -*-

;; This file is one expression, so that it defines nothing that the program
;; could meet.  It writes (KIND LOADED . DESCRIPTION) to the file ANSWER.

(lambda (describe answer folders autoloads libraries file visit line text mark)
  ;; The machine has no native code, and nothing is to be left in the user's cache.
  (dolist (option '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines
                    native-comp-deferred-compilation native-comp-jit-compilation))
    (when (boundp option) (set option nil)))
  (setq locale-coding-system 'utf-8-unix)
  (let ((home (car folders)) (given (cdr folders)))
    (dolist (own load-path)
      (when (file-in-directory-p home own)
        (setq given (remove home given))))
    (setq load-path (append given load-path)))
  (let* ((loaded nil)
         (outcome
          (condition-case failure
              (progn
                (dolist (name autoloads) (ignore-errors (load name t t)))
                (dolist (library libraries)
                  (or (load (expand-file-name library) t t) (load library nil t)))
                (let ((load-no-native t)) (load file nil t t))
                (when visit
                  (let ((vc-handled-backends nil) (large-file-warning-threshold nil))
                    (find-file visit))
                  (goto-char (point-min))
                  (forward-line (1- line)))
                ;; Only what is printed from here on is compared.
                (princ mark t)
                (message "%s" mark)
                (setq loaded t)
                (cons "value" (eval (car (read-from-string text)) t)))
            (t (cons "error" failure))))
         (description (funcall describe (cdr outcome)))
         (coding-system-for-write 'utf-8-emacs-unix)
         (print-length nil) (print-level nil))
    (write-region (prin1-to-string (cons (car outcome) (cons loaded description)))
                  nil answer nil 'quiet)
    (let ((kill-emacs-hook nil)) (kill-emacs 0))))
