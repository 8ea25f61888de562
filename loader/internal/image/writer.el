;;; writer.el --- Write out all that a fresh Emacs holds  -*- lexical-binding: t -*-

;;; Commentary:

;; Objects are numbered as they are met, the interned symbols first, and each
;; is written as one line, in the order of their numbers:
;;
;;     KIND [REFERENCE...] [CHARACTER...]
;;
;; The fixnum N is referred to as 2N+1, and object number N as 2N.  The last
;; line refers to the roots.  record.go says what each kind holds.
;;
;; Loading a library would change the objects that are being written, so this
;; file uses only preloaded functions and macros.

;;; Code:

(defvar image-numbers (make-hash-table :test 'eq :size 400000)
  "The reference of each object met so far.")

(defvar image-queue (list nil)
  "A cons whose cdr lists the objects that are numbered but not written.")

(defvar image-queue-end image-queue)

(defvar image-byte-code (make-hash-table :test 'equal)
  "The byte-code of each preloaded function, by name.")

(defvar image-code-strings (make-hash-table :test 'equal)
  "One copy of the code string of each lambda in that byte-code.")

(defvar image-sources (make-hash-table :test 'equal)
  "The object file of each C function or variable, by its name after F or V.")

(defvar image-late-symbols nil
  "The symbols met that were interned after Emacs started.")

(defvar image-output (generate-new-buffer " image"))

(defun image-ref (object)
  "Return the reference to OBJECT, queuing it if it is new."
  (cond ((fixnump object) (1+ (* 2 object)))
        ((gethash object image-numbers))
        (t (setq image-queue-end (setcdr image-queue-end (list object)))
           (puthash object (* 2 (hash-table-count image-numbers)) image-numbers))))

(defun image-line (kind objects &optional text)
  "Write a line of KIND that holds the sequence OBJECTS and the string TEXT."
  (insert (format "%c %S %S\n" kind (vconcat (mapcar #'image-ref objects)) (vconcat text))))

;;;; Built-in and native functions

(defun image-read-sources ()
  "Fill `image-sources' from the headings of Emacs's DOC file."
  (let ((doc (expand-file-name internal-doc-file-name doc-directory))
        (source nil))
    (with-temp-buffer
      (when (file-readable-p doc)
        (insert-file-contents-literally doc))
      (while (re-search-forward "\^_\\(S\\(.*\\)\\|[FV].*\\)" nil t)
        (cond ((match-string 2) (setq source (match-string 2)))
              ((member source build-files) (puthash (match-string 1) source image-sources)))))))

(defun image-primitive-p (object)
  "Whether OBJECT is a function written in C, not one compiled from Lisp."
  (and (subrp object)
       (not (and (fboundp 'subr-native-comp-unit) (subr-native-comp-unit object)))))

(defun image-read-byte-code (file)
  "Note the functions and macros that the compiled FILE defines."
  (with-temp-buffer
    (insert-file-contents-literally file)
    (decode-coding-region (point-min) (point-max) 'utf-8-emacs-unix)
    (goto-char (point-min))
    (let ((load-file-name file)
          (load-true-file-name file))
      (condition-case nil
          (while t
            (let ((form (read (current-buffer))))
              (when (and (eq (car-safe form) 'defalias)
                         (byte-code-function-p (nth 2 form)))
                (puthash (symbol-name (nth 1 (nth 1 form))) (nth 2 form) image-byte-code)
                (image-note-lambdas (nth 2 form)))))
        (end-of-file nil)))))

(defun image-note-lambdas (function)
  (mapc (lambda (constant)
          (when (byte-code-function-p constant)
            (puthash (aref constant 1) (aref constant 1) image-code-strings)
            (image-note-lambdas constant)))
        (aref function 2)))

;;;; Objects

(defun image-string-properties (string)
  "Return START END PLIST for each run of STRING that has properties."
  (let ((start 0) (runs nil))
    (while (< start (length string))
      (let ((end (next-property-change start string (length string)))
            (plist (text-properties-at start string)))
        (when plist
          (setq runs (nconc runs (list start end plist))))
        (setq start end)))
    runs))

(defun image-extra-slots (table)
  (let ((slots nil))
    (condition-case nil
        (while t (push (char-table-extra-slot table (length slots)) slots))
      (args-out-of-range (nreverse slots)))))

(defun image-char-table (table)
  (let ((own (copy-sequence table))
        (extras (image-extra-slots table))
        (ranges nil))
    ;; Otherwise `map-char-table' would report inherited values too.
    (set-char-table-parent own nil)
    (set-char-table-range own nil nil)
    (map-char-table (lambda (key value)
                      (setq ranges `(,value ,(if (consp key) (cdr key) key)
                                            ,(if (consp key) (car key) key)
                                            . ,ranges)))
                    own)
    (image-line ?C `(,(char-table-subtype table) ,(char-table-parent table)
                     ,(char-table-range table nil) ,(length extras)
                     ,@extras . ,(nreverse ranges)))))

(defun image-hash-table (table)
  (let ((entries nil))
    (maphash (lambda (key value) (setq entries `(,value ,key . ,entries))) table)
    (image-line ?h `(,(hash-table-test table) ,(hash-table-weakness table)
                     ,(hash-table-size table) . ,(nreverse entries)))))

(defun image-buckets (table)
  "The size of the obarray TABLE, negated if it is no vector."
  (cond ((vectorp table) (length table))
        ((fboundp 'internal--obarray-buckets) (- (length (internal--obarray-buckets table))))
        (t -1)))

(defun image-obarray (table)
  (let ((symbols nil))
    (mapatoms (lambda (symbol) (push symbol symbols)) table)
    (image-line ?o (cons (image-buckets table) (nreverse symbols)))))

(defun image-old-obarray-p (vector)
  "Whether VECTOR is in use as an obarray, as vectors were before Emacs 30."
  (and (obarrayp vector)
       (catch 'found
         (mapc (lambda (bucket)
                 (cond ((eq bucket 0))
                       ((or (not (symbolp bucket)) (intern-soft bucket)) (throw 'found nil))
                       ((ignore-errors (intern-soft bucket vector)) (throw 'found t))))
               vector)
         nil)))

(defun image-other-symbol (symbol)
  "Write a SYMBOL that was not interned when Emacs started."
  (if (intern-soft symbol)
      (progn (push symbol image-late-symbols)
             (image-line ?y nil (symbol-name symbol)))
    (image-line ?u `(,(symbol-function symbol) ,(symbol-plist symbol)
                     . ,(and (default-boundp symbol) (list (default-value symbol))))
                (symbol-name symbol))))

(defun image-slots (object)
  (mapcar (lambda (i) (aref object i)) (number-sequence 0 (1- (length object)))))

(defun image-printed (object)
  (image-line ?p nil (prin1-to-string object)))

(defun image-function (function)
  "Write FUNCTION, with the very code string that a compiled file has for it.
That is how `function-equal' knows a closure that native code has
made for one of those that the same code makes as byte-code."
  (let ((slots (image-slots function)))
    (when (stringp (nth 1 slots))
      (setcar (cdr slots) (gethash (nth 1 slots) image-code-strings (nth 1 slots))))
    (image-line ?f slots)))

(defun image-subr (subr)
  (let ((code (and (not (image-primitive-p subr)) (gethash (subr-name subr) image-byte-code)))
        (arity (subr-arity subr)))
    (if code
        (image-line ?f code)
      (image-line ?P (list (car arity) (cdr arity) (nth 1 (interactive-form subr))
                           (gethash (concat "F" (subr-name subr)) image-sources ""))
                  (subr-name subr)))))

(defun image-object (object)
  "Write the line of OBJECT."
  (cond ((consp object)
         (insert (format "c [%d %d] []\n" (image-ref (car object)) (image-ref (cdr object)))))
        ((stringp object)
         (image-line (if (multibyte-string-p object) ?m ?s)
                     (image-string-properties object) object))
        ((symbolp object) (image-other-symbol object))
        ((eq object obarray) (image-line ?O (list (image-buckets object))))
        ((vectorp object)
         (if (image-old-obarray-p object) (image-obarray object) (image-line ?v object)))
        ((subrp object) (image-subr object))
        ((functionp object) (image-function object))
        ((recordp object) (image-line ?r (image-slots object)))
        ((or (numberp object) (bool-vector-p object)) (image-printed object))
        ((hash-table-p object) (image-hash-table object))
        ((obarrayp object) (image-obarray object))
        ((not (char-table-p object))
         (image-line ?x (list (type-of object)) (and (bufferp object) (buffer-name object))))
        ;; Only printing shows the compressed parts of a Unicode table.
        ((eq (char-table-subtype object) 'char-code-property-table) (image-printed object))
        (t (image-char-table object))))

(defun image-drain ()
  "Write the queued objects, and all that they lead to."
  (with-current-buffer image-output
    (while (cdr image-queue)
      (setq image-queue (cdr image-queue))
      (image-object (car image-queue)))))

;;;; Interned symbols

(defun image-binding-error (symbol value)
  "Return the error that binding SYMBOL to VALUE signals, if any."
  (condition-case failure
      (eval `(let ((,symbol ',value)) nil))
    (error failure)))

(defun image-flags (symbol value source)
  "Describe the variable SYMBOL as a bit set; see flagBits in record.go.
VALUE is a list of its value, or nil.  SOURCE is the object file that
defines it, if any.  The current buffer must be fresh."
  (if (not (eq (indirect-variable symbol) symbol))
      (logior 1 2)
    (logior (if (special-variable-p symbol) 1 0)
            (if (and value (eq (car (image-binding-error symbol (symbol-value symbol)))
                               'setting-constant))
                4 0)
            (if (local-variable-if-set-p symbol) 8 0)
            ;; Inserting has made that one local.
            (if (and (local-variable-p symbol) (not (eq symbol 'deactivate-mark))) 16 0)
            (if (and (integerp (car value))
                     (equal (image-binding-error symbol nil) '(wrong-type-argument integerp nil)))
                32 0)
            (if (memq symbol byte-boolean-vars) 64 0)
            ;; Watchers in C only tell the display and the collector.
            (if (memq nil (mapcar #'image-primitive-p (get-variable-watchers symbol))) 128 0)
            (if (and source (integerp (get symbol 'variable-documentation))) 256 0)
            (if (and (equal source "buffer.o") (local-variable-if-set-p symbol)) 512 0))))

(defun image-symbols (symbols omitted)
  "Write the snapshot SYMBOLS, with nil as the value of those in OMITTED."
  (dolist (cells symbols)
    (puthash (aref cells 0) (* 2 (hash-table-count image-numbers)) image-numbers))
  (with-current-buffer image-output
    (dolist (cells symbols)
      (let* ((symbol (aref cells 0))
             (name (symbol-name symbol))
             (base (indirect-variable symbol))
             (value (aref cells 1)))
        (image-line ?S
                    `(,(image-flags symbol value (gethash (concat "V" name) image-sources))
                      ,(aref cells 2) ,(aref cells 3)
                      . ,(cond ((not (eq base symbol)) (list base))
                               ((and value (memq symbol omitted)) '(nil))
                               (t value)))
                    name)))))

;;;; The whole

(defun image-read-request ()
  "Return (OMITTED-VARIABLES (FACT-NAME . EXPRESSION-TEXT)...)."
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-unix))
      (insert-file-contents "request.eld"))
    (read (current-buffer))))

(defun image-facts (questions)
  "Return NAME VALUE for each of QUESTIONS that this Emacs can answer."
  (mapcan (lambda (question)
            (condition-case nil
                (save-current-buffer (list (car question) (eval (read (cdr question)) t)))
              (error nil)))
          questions))

(defun image-buffer (snapshot omitted)
  "Return (BUFFER SYNTAX-TABLE KEYMAP . LOCALS) for a buffer's SNAPSHOT."
  (with-current-buffer (car snapshot)
    `(,(current-buffer) ,(syntax-table) ,(current-local-map)
      . ,(mapcar (lambda (local) (if (memq (car-safe local) omitted) (list (car local)) local))
                 (cdr snapshot)))))

(defun image-witnesses ()
  "Return the files that change when this Emacs is upgraded, or its load path would."
  (let ((files (list (and (fboundp 'pdumper-stats) (cdr (assq 'dump-file-name (pdumper-stats))))
                     (expand-file-name internal-doc-file-name doc-directory)
                     (expand-file-name invocation-name invocation-directory))))
    (dolist (folder load-path)
      (when (stringp folder)
        (push (expand-file-name "subdirs.el" folder) files)
        ;; It may add whatever folders there are.
        (when (file-exists-p (car files)) (push folder files))))
    (nreverse (delq nil files))))

(defun image-write (symbols buffers)
  "Write the file image.txt from the snapshots SYMBOLS and BUFFERS."
  (let* ((gc-cons-threshold (* 256 1024 1024))
         (request (image-read-request))
         (omitted (car request))
         (buffers (mapcar (lambda (buffer) (image-buffer buffer omitted)) buffers)))
    (when (featurep 'native-compile)
      (dolist (entry (reverse load-history))
        (when (and (string-suffix-p ".elc" (car entry)) (file-readable-p (car entry)))
          (image-read-byte-code (car entry)))))
    (image-read-sources)
    (image-symbols symbols omitted)
    (image-ref buffers)
    ;; Asking for a fact may change things, so all else is written before.
    (image-drain)
    (let ((roots (list emacs-major-version emacs-version buffers
                       (vconcat (image-witnesses))
                       (vconcat (image-facts (cdr request))))))
      (mapc #'image-ref roots)
      (image-drain)
      (with-current-buffer image-output
        (image-line ?R (append roots image-late-symbols))
        (let ((coding-system-for-write 'no-conversion))
          (write-region nil nil (expand-file-name "image.txt") nil 'quiet))))))

;;; writer.el ends here
