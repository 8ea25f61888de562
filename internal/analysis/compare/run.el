;;; run.el --- load a file and evaluate an expression, in real Emacs  -*- lexical-binding: t -*-

;; This file is one expression, so that it defines nothing that the program
;; could meet.  It writes (KIND LOADED . DESCRIPTION) to the file ANSWER.

(lambda (describe furnish plainly answer folders autoloads libraries file visit line text mark without)
  ;; The machine has no native code, and nothing is to be left in the user's cache.
  (dolist (option '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines
                    native-comp-deferred-compilation native-comp-jit-compilation))
    (when (boundp option) (set option nil)))
  (setq locale-coding-system 'utf-8-unix)
  (let* ((loaded nil)
         (body
          (lambda ()
            (funcall furnish (car folders) (cdr folders) autoloads libraries)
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
            (cons "value" (eval (car (read-from-string text)) t))))
         (outcome (condition-case failure
                      (funcall plainly (mapcar #'intern without) body)
                    (t (cons "error" failure))))
         (description (funcall describe (cdr outcome)))
         (coding-system-for-write 'utf-8-emacs-unix)
         (print-length nil) (print-level nil))
    (write-region (prin1-to-string (cons (car outcome) (cons loaded description)))
                  nil answer nil 'quiet)
    (let ((kill-emacs-hook nil)) (kill-emacs 0))))
