;;; loading.el --- load, require, autoloads and doc strings  -*- lexical-binding: t -*-

(defvar loading-dir (file-name-as-directory (make-temp-file "loading" t)))
(defvar loading-seen nil)

(defun loading-write (name &rest forms)
  "Write the file NAME.  Each of FORMS is text, or a form to print."
  (write-region (mapconcat (lambda (form) (if (stringp form) form (prin1-to-string form))) forms "\n")
                nil (concat loading-dir name) nil 'quiet)
  name)

(defun loading-hide (object)
  "Return OBJECT with the temporary folder taken out of its strings."
  (cond ((stringp object) (string-replace loading-dir "DIR/" object))
        ((consp object) (cons (loading-hide (car object)) (loading-hide (cdr object))))
        (t object)))

(defmacro loading-try (&rest body)
  `(let ((load-path (cons (directory-file-name loading-dir) load-path))
         (load-no-native t)
         (inhibit-message t))
     (loading-hide (condition-case failure (progn ,@body) (error failure)))))

(defconst loading-header ";ELC\n;;; Compiled\n;;; in Emacs version 28.2")

;; Source files.
(loading-write "plain.el" ";; -*- lexical-binding: t -*-"
               '(defvar loading-v 1 "Doc of `v'.")
               '(defun loading-f (x) "Doc of `f'." x)
               '(setq loading-seen (list load-file-name load-true-file-name load-in-progress lexical-binding))
               '(provide 'loading-plain))
(loading-try (list (load "plain") loading-seen (car load-history)))
(loading-try (load "plain.el" nil t t))
(loading-try (load "plain" nil t t))
(loading-try (list (load "absent" t) (load "" t)))
(loading-try (load "absent"))
(loading-try (load 'plain))
(loading-try (make-directory (concat loading-dir "folder.el")) (load "folder"))
(loading-try (loading-write "bare" '(setq loading-seen lexical-binding)) (list (load "bare") loading-seen))
(loading-try (load "bare" nil nil nil t))
(loading-try (loading-write "cut.el" "(setq loading-seen 5) (car") (load "cut"))
loading-seen
(loading-try (loading-write "again.el" '(load "again")) (load "again"))
(loading-try (loading-write "eager.el" '(progn (defmacro loading-m () 7) (defun loading-g () (loading-m))))
             (load "eager")
             (fmakunbound 'loading-m)
             (loading-g))
(mapcar (lambda (line)
          (loading-try (loading-write "cookie.el" line '(setq loading-seen lexical-binding))
                       (load "cookie")
                       loading-seen))
        '(";; -*-lexical-binding:t-*-" ";; -*- lexical-binding: nil -*-" ";; -*- mode: lisp; lexical-binding: t; -*-"
          ";; lexical-binding: t" ";;\n;; -*- lexical-binding: t -*-" "#!/bin/emacs\n;; -*- lexical-binding: t -*-"
          ";; -*- not-lexical-binding: t -*-" ";; -*- a: b -*- lexical-binding: t -*-"))

;; Compiled files.
(loading-try (loading-write "made.elc" loading-header
                            "(setq loading-seen (list #$ load-file-name lexical-binding))"
                            '(defalias 'loading-h #'car) '(require 'loading-plain))
             (list (load "made") loading-seen (car load-history)))
(loading-try (loading-write "made.el" '(setq loading-seen 'source))
             (set-file-times (concat loading-dir "made.elc") 1000)
             (list (progn (load "made") (consp loading-seen))
                   (let ((load-prefer-newer t)) (load "made") loading-seen)))
(loading-try (loading-write "headless.elc" '(car nil)) (load "headless"))
(loading-try (loading-write "torn.elc" loading-header "(car") (load "torn"))
(let ((load-suffixes '(".a" ".b")) (load-file-rep-suffixes '("" ".z"))) (get-load-suffixes))

;; Features.
(list (provide 'loading-sub '(a "b")) (featurep 'loading-sub "b") (featurep 'loading-sub 'c) (featurep 'loading-no))
(provide 'loading-sub 1)
(provide "name")
(featurep 1)
(let ((after-load-alist (list (list 'loading-late (lambda () (setq loading-seen 'late))))))
  (provide 'loading-late)
  loading-seen)
(loading-try (require 'loading-plain "absent"))
(loading-try (list (require 'absent nil t) (require 'absent)))
(loading-try (loading-write "silent.el" 1) (require 'silent))
(loading-try (require 'other "silent" t))
(loading-try (loading-write "self.el" '(require 'self)) (require 'self))
(loading-try (loading-write "fails.el" '(provide 'fails) '(defun loading-f (_) 'new) '(defun loading-new ()) '(error "Late"))
             (require 'fails))
(list (featurep 'fails) (loading-f 'old) (fboundp 'loading-new))
(loading-try (loading-write "matches.el" '(string-match "b" "ab") '(provide 'matches))
             (string-match "c" "abc")
             (require 'matches)
             (match-data))

;; Autoloads.
(list (autoload 'loading-auto "auto" "Doc." t) (symbol-function 'loading-auto) (autoload 'car "auto"))
(autoload 'loading-auto 1)
(loading-try (loading-write "auto.el" '(defun loading-auto () 'loaded)) (loading-auto))
(loading-try (autoload 'loading-never "silent") (loading-never))
(loading-try (autoload 'loading-lost "absent") (loading-lost))
(loading-try (autoload 'loading-half "half")
             (loading-write "half.el" '(defun loading-half ()) '(error "Late"))
             (list (ignore-errors (loading-half)) (symbol-function 'loading-half)))
(loading-try (list (autoload-do-load 5) (autoload-do-load '(autoload "absent") 'x 'macro)
                   (autoload-do-load '(autoload "absent") 'x t) (autoload-do-load '(autoload "silent"))))

;; Searching.
(loading-try (list (locate-file-internal "made" load-path '(".x" ".el" ".elc"))
                   (locate-file-internal "folder" load-path '(".el"))
                   (locate-file-internal "folder" load-path '(".el") #'file-exists-p)
                   (locate-file-internal "folder" load-path '(".el") (lambda (_) 'dir-ok))
                   (locate-file-internal "bare" load-path nil 4)
                   (locate-file-internal "bare" (list loading-dir) nil 1)
                   (let ((default-directory loading-dir)) (locate-file-internal "bare" nil))))
(locate-file-internal "x" nil '(1))

;; Buffers.
(with-temp-buffer
  (insert ";; -*- lexical-binding: t -*-\n(setq loading-seen (list lexical-binding (point)))\n; end")
  (list (eval-buffer) loading-seen (point)))
(with-temp-buffer
  (insert "1 (+ 1 1) 3")
  (with-output-to-string (eval-region 3 10 standard-output)))
(with-temp-buffer
  (insert "(progn (setq loading-seen (list (point) (point-max)))) x")
  (goto-char 2)
  (eval-region 1 55)
  loading-seen)
(with-temp-buffer
  (insert "a b")
  (eval-region 1 4 nil (lambda (stream) `(setq loading-seen ',(read stream))))
  loading-seen)
(with-temp-buffer (insert "(kill-buffer) 1") (eval-buffer))
(eval-buffer "no such buffer")

;; Doc strings.
(list (documentation 'loading-f t) (documentation-property 'loading-v 'variable-documentation))
(mapcar #'documentation '((lambda () "Only.") (lambda () "Doc." 1) (lambda () 1) (autoload "f" "Doc.")))
(documentation 'loading-undefined)
(documentation 5)
(and (fboundp 'documentation-stringp) (mapcar 'documentation-stringp '("a" -1 nil ("f" . 1) (f . 1) ("f" . a))))
(progn (put 'loading-h 'function-documentation '(concat "a" "`b'"))
       (list (documentation 'loading-h) (documentation 'loading-h t)))
(mapcar (lambda (name) (secure-hash 'md5 (documentation name t))) '(car if when cadr))
(mapcar (lambda (name) (secure-hash 'md5 (documentation-property name 'variable-documentation t)))
        '(tab-width kill-ring))

(delete-directory loading-dir t)

(let ((file (expand-file-name "forced.el")))
  (write-region ";ELC\34\0\0\0\n;;; in Emacs version 28.2\n#@6 Text\37\n(setq forced '(#$ . 39))\n" nil file nil 'quiet)
  (mapcar (lambda (force) (let ((load-force-doc-strings force)) (load file nil t) (or (cdr-safe (symbol-value 'forced)) (symbol-value 'forced))))
          '(nil t)))

(and (fboundp 'comp-el-to-eln-filename)
     (let ((file (expand-file-name "named.el")))
       (write-region "x" nil file nil 'quiet)
       (list (string-replace (substring (md5 (file-truename file)) 0 8) "PATH" (comp-el-to-eln-rel-filename file))
             (equal (comp-el-to-eln-filename file "/cache") (format "/cache/%s/%s" comp-native-version-dir (comp-el-to-eln-rel-filename file)))
             (condition-case e (comp-el-to-eln-filename "missing.el") (error (car e))))))
