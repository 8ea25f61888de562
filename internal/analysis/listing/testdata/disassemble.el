;;; disassemble.el --- Emacs's own listings  -*- lexical-binding: t -*-

;; Given a library, prints the name of its .elc file.  Then comes a line for
;; each function and macro of a top-level `defalias' there: its listing in
;; base64, and its name.  The file is read, not run.

(require 'disass)
(defvar load-no-native)

(let* ((load-no-native t)
       (file (locate-library (pop command-line-args-left) t))
       (forms nil))
  (let ((after-load-alist nil)
        (load-read-function (lambda (stream) (push (read stream) forms) nil)))
    (load file nil t t))
  (princ file)
  (dolist (form (nreverse forms))
    (when (eq (car-safe form) 'defalias)
      (let ((symbol (make-symbol (symbol-name (eval (nth 1 form)))))
            (value (nth 2 form)))
        (when (eq (car-safe value) 'quote)
          (setq value (cadr value)))
        (when (byte-code-function-p (if (eq (car-safe value) 'macro) (cdr value) value))
          (fset symbol value)
          (with-temp-buffer
            (disassemble symbol (current-buffer))
            (princ (format "\n%s %s"
                           (base64-encode-string
                            (encode-coding-string (buffer-string) 'utf-8-emacs-unix) t)
                           symbol))))))))
