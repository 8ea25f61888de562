;;; driver.el --- select and run ERT tests  -*- lexical-binding: t -*-

;; This file is one expression, so that it defines nothing that a test could
;; meet.  The machine and real Emacs both evaluate it, to a pair of functions.

(progn
  (require 'ert)
  (cons
   ;; List the names of the tests that the text SELECTOR selects.
   (lambda (selector)
     (mapcar #'ert-test-name
             (ert-select-tests
              (cond ((string-match-p "\\`\\([(\":]\\|t\\'\\|nil\\'\\)" selector) (read selector))
                    ((ert-test-boundp (intern-soft selector)) (intern selector))
                    (t selector))
              t)))
   ;; Run the test NAME.  Return (RESULT EXPECTED ASSERTION DETAIL).
   (lambda (name)
     (let* ((test (ert-get-test name))
            (result (ert-run-test test))
            (condition (and (ert-test-result-with-condition-p result)
                            (ert-test-result-with-condition-condition result)))
            (assertion (memq (car condition) '(ert-test-failed ert-test-skipped))))
       (list (cond ((ert-test-passed-p result) "passed")
                   ((ert-test-skipped-p result) "skipped")
                   (t "failed"))
             (and (ert-test-result-expected-p test result) t)
             (and assertion t)
             (if condition
                 (let ((print-length 30) (print-level 8) (print-circle t) (print-escape-newlines t))
                   (condition-case nil
                       (prin1-to-string (if assertion (cadr condition) condition))
                     (error "a value that cannot be printed")))
               ""))))))
