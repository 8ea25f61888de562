;;; bench.el --- the benchmark's work and its stopwatch  -*- lexical-binding: t -*-

(defvar kernel-names)
(defvar byte-compile-dest-file-function)
(declare-function ert-run-tests-batch "ert")
(declare-function ert-stats-completed-expected "ert")
(declare-function ert-stats-completed-unexpected "ert")

(defun bench-time (work)
  "Print the wall time and processor time of WORK, and a digest of its value.
A value that is a function is called, off the clock, for the real one."
  (let* ((wall (float-time))
         (processor (float-time (get-internal-run-time)))
         (value (funcall work)))
    (princ (format "bench %f %f %s\n"
                   (- (float-time) wall)
                   (- (float-time (get-internal-run-time)) processor)
                   (md5 (prin1-to-string (if (functionp value) (funcall value) value)))))
    nil))

(defun bench--each-form (file function)
  "Call FUNCTION on each top-level form of the compiled FILE."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-emacs-unix)
          (load-file-name file))
      (insert-file-contents file)
      (condition-case nil
          (while t (funcall function (read (current-buffer))))
        (end-of-file nil)))))

(defun bench-use-byte-code ()
  "Make Emacs run its libraries as byte-code, the preloaded ones too."
  (set 'load-no-native t)
  (set 'native-comp-jit-compilation nil)
  (set 'native-comp-enable-subr-trampolines nil)
  (dolist (library preloaded-file-list)
    (when-let* ((file (locate-file library load-path '(".elc"))))
      (bench--each-form
       file (lambda (form)
              (pcase form
                (`(defalias ',name ,(and (pred byte-code-function-p) code) . ,_)
                 (when (subrp (symbol-function name)) (fset name code))))))))
  (garbage-collect))

(defun bench-load-native (source)
  "Load SOURCE as native code.  Libraries stay as they were installed."
  (set 'native-comp-jit-compilation nil)
  (set 'native-comp-enable-subr-trampolines nil)
  (let ((eln (expand-file-name (concat source "n"))))
    (unless (file-exists-p eln)
      (native-compile source eln))
    (load eln nil t))
  (garbage-collect))

(defun bench-prepare ()
  "Write the files of labels.  Print the kernels' names and the Lisp folder."
  (dolist (count '(200000 2000000))
    (with-temp-file (format "labels-%d.elc" count)
      (insert ";ELC\34\0\0\0\n;;; Compiled\n;;; in Emacs version 28.2\n\n(progn")
      (dotimes (i count)
        (insert (if (= (% i 4) 0)
                    (format " '#%d=(a . #%d#)" (1+ i) (1+ i))
                  (format " '#%d=(b #%d#)" (1+ i) (1+ (- i (% i 4)))))))
      (insert ")\n")))
  (princ (mapconcat #'symbol-name kernel-names " "))
  (terpri)
  (princ (file-name-directory (locate-library "subr"))))

(defun bench-read-tree (folder)
  "Read every form of the compiled files under FOLDER."
  (dolist (file (directory-files-recursively folder "\\.elc\\'"))
    (bench--each-form file #'ignore)))

(defun bench-compile (source)
  "Byte-compile the file SOURCE."
  (require 'bytecomp)
  (let* ((compiled (expand-file-name "compiled.elc"))
         (byte-compile-dest-file-function (lambda (_) compiled)))
    (or (byte-compile-file source) (error "Could not compile %s" source))
    (lambda ()
      (with-temp-buffer
        (insert-file-contents-literally compiled)
        (md5 (current-buffer))))))

(defun bench-ert ()
  "Run the tests of suite.el."
  (load (expand-file-name "suite.elc") nil t)
  (let ((stats (ert-run-tests-batch)))
    (list (ert-stats-completed-expected stats) (ert-stats-completed-unexpected stats))))

(defun bench-font-lock ()
  "Font-lock Emacs's simple.el."
  (set-buffer (generate-new-buffer "simple"))
  (insert-file-contents (locate-library "simple.el"))
  (emacs-lisp-mode)
  (font-lock-ensure)
  (lambda ()
    (let ((at (point-min)) faces)
      (while (setq at (next-single-property-change at 'face))
        (push (cons at (get-text-property at 'face)) faces))
      faces)))

;;; bench.el ends here
