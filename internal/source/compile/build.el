;;; build.el --- compile one file and report on it  -*- lexical-binding: t -*-

;; What is loaded changes what the compiler emits, so this file loads
;; nothing but the compiler, and uses no macro that is not preloaded.

(require 'bytecomp)

(defvar elcdbg-build--messages nil
  "What the compiler has said, latest first: (LINE COLUMN ERRORP TEXT CALLERS).")
(defvar elcdbg-build--signal nil "The latest signal within a top-level form: (ERROR . CALLERS).")

(defun elcdbg-build--note (text position _fill level)
  (let ((place (and (integerp position)
                    (buffer-live-p byte-compile-current-buffer)
                    (with-current-buffer byte-compile-current-buffer
                      (save-excursion
                        (goto-char position)
                        (list (line-number-at-pos) (1+ (current-column)))))))
        (signalled (and (eq level :error) elcdbg-build--signal
                        (not (eq (caar elcdbg-build--signal) 'file-missing))
                        (equal text (ignore-errors (error-message-string (car elcdbg-build--signal)))))))
    (push (append (or place '(0 0)) (list (eq level :error) text (and signalled (cdr elcdbg-build--signal))))
          elcdbg-build--messages)))

(defun elcdbg-build--signalled (symbol data)
  "Note a signal with its stack, which is gone when the compiler reports it."
  (let ((signal-hook-function nil) (names nil))
    (catch 'done
      (mapbacktrace
       (lambda (evaluated function _arguments _flags)
         (cond ((eq function 'byte-compile-toplevel-file-form)
                (setq elcdbg-build--signal (cons (cons symbol data) (nreverse names)))
                (throw 'done nil))
               ((and evaluated (symbolp function) (not (memq function '(apply funcall signal mapbacktrace)))
                     (not (string-prefix-p "elcdbg-" (symbol-name function))))
                (push function names))))))))

(defun elcdbg-build--mend-comparisons ()
  "Have a comparison of other than two numbers compiled as a call.
Emacs 30 counts on the optimiser to take those away.  Without it, and where
warnings are off, it emits no code for them."
  (dolist (name '(= < > <= >=))
    (let ((handler (get name 'byte-compile)))
      (when (eq handler 'byte-compile-cmp)
        (put name 'byte-compile
             (lambda (form) (funcall (if (= (length form) 3) handler #'byte-compile-normal-call) form)))))))

(defun elcdbg-build--write (file objects)
  (let ((coding-system-for-write 'utf-8-emacs-unix)
        (print-length nil) (print-level nil) (print-circle nil)
        (float-output-format nil))
    (with-temp-buffer
      (dolist (object objects)
        (prin1 object (current-buffer))
        (insert "\n"))
      (write-region nil nil file nil 'quiet))))

(defun elcdbg-build--name (bytes)
  (let ((coding (or file-name-coding-system default-file-name-coding-system)))
    (if coding (decode-coding-string bytes coding) bytes)))

(defun elcdbg-build (furnish folder source optimize folders autoloads libraries)
  "Compile SOURCE into FOLDER, as out.elc, messages.eld and perhaps map.eld.
File names are given as bytes."
  (setq folder (elcdbg-build--name folder)
        source (elcdbg-build--name source))
  (funcall furnish (file-name-directory source) folders autoloads libraries)
  (unless optimize (elcdbg-build--mend-comparisons))
  (let ((byte-compile-dest-file-function
         (lambda (_) (expand-file-name "out.elc" folder)))
        (byte-compile-log-warning-function #'elcdbg-build--note)
        (signal-hook-function #'elcdbg-build--signalled)
        (byte-optimize (and optimize byte-optimize))
        ;; Macros must not see that this file is being loaded.
        (load-file-name nil) (load-true-file-name nil) (load-in-progress nil)
        (gc-cons-threshold (* 64 1024 1024))
        (ignored-local-variables
         (append '(no-byte-compile) (and (not optimize) '(byte-optimize))
                 ignored-local-variables)))
    (byte-compile-file source))
  (when (fboundp 'elcdbg-map-report)
    (elcdbg-build--write (expand-file-name "map.eld" folder) (elcdbg-map-report)))
  (elcdbg-build--write (expand-file-name "messages.eld" folder)
                       (reverse elcdbg-build--messages)))
