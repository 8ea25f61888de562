;;; elcdbg-test.el --- Tests of elcdbg.el, which "go test" runs  -*- lexical-binding: t -*-

(require 'checkdoc)
(require 'cl-lib)
(require 'elcdbg)
(require 'ert)

(defun elcdbg-test-batch (file &rest flags)
  "Return what the debugger prints for the capture FILE and FLAGS."
  (with-temp-buffer
    (let ((command (apply #'elcdbg--command "--capture" file "--batch" flags)))
      (apply #'call-process (car command) nil t nil (cdr command)))
    (buffer-string)))

(defmacro elcdbg-test-session (commands &rest body)
  "Return what the debugger that BODY opens prints for COMMANDS."
  (declare (indent 1))
  `(let ((printed nil))
     (cl-letf (((symbol-function 'elcdbg--open)
                (lambda (file flags)
                  (setq printed (apply #'elcdbg-test-batch file (append flags (mapcan (lambda (line) (list "-c" line)) ,commands))))
                  (delete-file file))))
       ,@body)
     printed))

(ert-deftest elcdbg-checkdoc ()
  (let* ((complaints nil)
         (checkdoc-create-error-function (lambda (text &rest _) (push text complaints) nil)))
    (with-temp-buffer
      (insert-file-contents (locate-library "elcdbg.el") t)
      (emacs-lisp-mode)
      (checkdoc-current-buffer t))
    (should-not complaints)))

(ert-deftest elcdbg-walk-through ()
  (load (expand-file-name "init.el"))
  (find-file "stock.txt")
  (goto-char (- (point-max) 2))
  (let ((printed (elcdbg-test-session '("break replace-match" "continue" "print (match-string 0)"
                                        "break re-search-backward" "reverse-continue" "backtrace")
                   (elcdbg-debug-key (kbd "C-c +")))))
    (should (string-match-p "(replace-match \"15\")\n\"Step: 10\"\n\\(.*\n\\)+.*my-step\\(.*\n\\)+.*bump-step" printed)))
  (should-not (buffer-modified-p)))

(ert-deftest elcdbg-expression-is-text ()
  (should (string-search "finished: 4" (elcdbg-test-session '("continue") (elcdbg-debug-expression '(length "-\"\n\\"))))))

(ert-deftest elcdbg-capture-is-private-and-stops-cleanly ()
  (let* ((folder (make-temp-file "captures é" t))
         (file (expand-file-name "mine" folder))
         (buffers (buffer-list))
         (stop (lambda (&rest _) (setq quit-flag t))))
    (add-variable-watcher 'print-length #'ignore)
    (advice-add 'elcdbg--char-table :before stop)
    (should (eq (condition-case nil (elcdbg-capture file) (quit 'stopped)) 'stopped))
    (advice-remove 'elcdbg--char-table stop)
    (should-not (directory-files folder nil "mine"))
    (should (equal (get-variable-watchers 'print-length) '(ignore)))
    (string-match "b" "abc")
    (elcdbg-capture file)
    (should (equal (match-data) '(1 2)))
    (should (equal (buffer-list) buffers))
    (should (= (file-modes file) #o600))
    (should (equal (directory-files folder nil "mine") '("mine")))))

(ert-deftest elcdbg-check-file-can-be-followed ()
  (with-temp-file "odd name.el"
    (insert ";; -*- lexical-binding: t -*-\n\n(defun odd () (odd-later 1))\n(defmacro odd-later (x) x)\n"))
  (let ((inhibit-message t)) (byte-compile-file "odd name.el"))
  (with-current-buffer (elcdbg-check-file "odd name.elc")
    (while (get-buffer-process (current-buffer)) (accept-process-output nil 0.05))
    (goto-char (point-min))
    (next-error))
  (with-current-buffer (window-buffer)
    (should (equal (list (buffer-name) (line-number-at-pos)) '("odd name.el" 3)))))

;;; elcdbg-test.el ends here
