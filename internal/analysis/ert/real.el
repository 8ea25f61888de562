;;; real.el --- run ERT tests in real Emacs  -*- lexical-binding: t -*-

;; This file is one expression.  It adds a line to the file ANSWERS when FILE
;; has been loaded, and one for each of the tests NAMES.

(lambda (driver answers folders autoloads libraries file names)
  ;; The machine has no native code, and nothing is to be left in the user's cache.
  (dolist (option '(comp-enable-subr-trampolines native-comp-enable-subr-trampolines
                    native-comp-deferred-compilation native-comp-jit-compilation))
    (when (boundp option) (set option nil)))
  (setq load-path (append folders load-path))
  (let ((say (lambda (answer)
               (let ((coding-system-for-write 'utf-8-emacs-unix)
                     (print-length nil) (print-level nil) (print-escape-newlines t)
                     (print-circle nil) (print-continuous-numbering nil) (print-number-table nil)
                     (file-name-handler-alist nil) (create-lockfiles nil))
                 (write-region (concat (prin1-to-string answer) "\n") nil answers t 'quiet)))))
    (dolist (name autoloads) (ignore-errors (load name t t)))
    (dolist (library libraries)
      (or (load (expand-file-name library) t t) (load library nil t)))
    (let ((run (cdr (eval driver t))))
      (let ((load-no-native t)) (load file nil t t))
      (funcall say t)
      (dolist (name names)
        (funcall say (if (ert-test-boundp (intern name))
                         (funcall run (intern name))
                       '("missing" nil nil "")))))))
