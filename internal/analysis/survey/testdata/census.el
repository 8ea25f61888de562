;;; census.el --- what Emacs itself finds in its .elc files  -*- lexical-binding: t -*-

;; Prints Emacs's Lisp folder, then a line for each .elc file in it: its name,
;; its code objects and their instructions.  A code object is a distinct #[...]
;; with a code string, or a (byte-code STRING VECTOR DEPTH) form.

(require 'byte-opt)
(defvar bytedecomp-op)
(defvar bytedecomp-ptr)
(defvar load-no-native)

(defun census-forms (file)
  "Return FILE's top-level forms, as `load' reads them, without running them."
  (let* ((forms nil)
         (load-no-native t)
         (after-load-alist nil)
         (after-load-functions nil)
         (load-read-function (lambda (stream) (push (read stream) forms) nil)))
    (load file nil t t)
    forms))

(defun census-code-strings (form)
  "Return the code string of each code object in FORM."
  (let ((seen (make-hash-table :test #'eq))
        (todo (list form))
        (found nil))
    (while todo
      (let ((x (pop todo)))
        (unless (or (symbolp x) (numberp x) (stringp x) (gethash x seen))
          (puthash x t seen)
          (cond
           ((consp x)
            (when (and (eq (car x) 'byte-code)
                       (stringp (car-safe (cdr x)))
                       (vectorp (car-safe (cddr x))))
              (push (cadr x) found))
            (push (cdr x) todo)
            (push (car x) todo))
           ((hash-table-p x)
            (maphash (lambda (k v) (push k todo) (push v todo)) x))
           ((or (vectorp x) (recordp x) (byte-code-function-p x))
            (when (and (byte-code-function-p x) (stringp (aref x 1)))
              (push (aref x 1) found))
            (dotimes (i (length x)) (push (aref x i) todo)))))))
    found))

(defun census-instructions (code)
  "Count the instructions of CODE with Emacs's own operand decoder."
  (let ((bytedecomp-ptr 0) (bytedecomp-op nil) (count 0))
    (while (< bytedecomp-ptr (length code))
      (setq bytedecomp-op (aref code bytedecomp-ptr))
      (disassemble-offset code)
      (setq bytedecomp-ptr (1+ bytedecomp-ptr)
            count (1+ count)))
    count))

(mapc #'byte-compile '(census-code-strings census-instructions))

(let ((gc-cons-threshold 100000000)
      (warning-minimum-log-level :error)
      (folder (file-name-directory (locate-library "subr"))))
  (princ (format "%s\n" folder))
  (dolist (file (directory-files-recursively folder "\\.elc\\'"))
    (let ((strings (mapcan #'census-code-strings (census-forms file))))
      (princ (format "%s\t%d\t%d\n" file (length strings)
                     (apply #'+ (mapcar #'census-instructions strings)))))))
