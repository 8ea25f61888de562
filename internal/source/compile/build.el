;;; build.el --- compile one file and report on it  -*- lexical-binding: t -*-

;; What is loaded changes what the compiler emits, so this file loads
;; nothing but the compiler, and uses no macro that is not preloaded.

(require 'bytecomp)

(defvar elcdbg-build--messages nil
  "What the compiler has said, latest first: (LINE COLUMN ERRORP TEXT).")

(defun elcdbg-build--note (text position _fill level)
  (let ((place (and (integerp position)
                    (buffer-live-p byte-compile-current-buffer)
                    (with-current-buffer byte-compile-current-buffer
                      (save-excursion
                        (goto-char position)
                        (list (line-number-at-pos) (1+ (current-column))))))))
    (push (append (or place '(0 0)) (list (eq level :error) text))
          elcdbg-build--messages)))

(defun elcdbg-build--load-path (folders source)
  "Put FOLDERS first, but not that of SOURCE if it is within Emacs's own."
  (let ((home (file-name-directory source)))
    (dolist (own load-path)
      (when (file-in-directory-p home own)
        (setq folders (remove (directory-file-name home) folders)))))
  (setq load-path (append folders load-path)))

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

(defun elcdbg-build (folder source optimize folders autoloads libraries)
  "Compile SOURCE into FOLDER, as out.elc, messages.eld and perhaps map.eld.
File names are given as bytes."
  (setq folder (elcdbg-build--name folder)
        source (elcdbg-build--name source))
  (elcdbg-build--load-path (mapcar #'elcdbg-build--name folders) source)
  ;; As when Emacs starts, a package whose autoloads fail does not stop the rest.
  (dolist (file (mapcar #'elcdbg-build--name autoloads))
    (condition-case nil (load file t t) (error nil)))
  (dolist (library (mapcar #'elcdbg-build--name libraries))
    (or (load (expand-file-name library) t t) (load library nil t)))
  (let ((byte-compile-dest-file-function
         (lambda (_) (expand-file-name "out.elc" folder)))
        (byte-compile-log-warning-function #'elcdbg-build--note)
        (byte-optimize optimize)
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
