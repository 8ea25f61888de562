;;; elcdbg.el --- Step through a copy of this Emacs, forwards and backwards  -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "28.1"))
;; Keywords: lisp, tools

;;; Commentary:

;; elcdbg is a reversible debugger for byte-code, and a program of its own.
;; These commands write all that this Emacs holds to a file, a capture, and
;; start the debugger on that copy.  Nothing that happens there reaches back.
;;
;; `elcdbg-debug-key'         steps what a key would do now
;; `elcdbg-debug-expression'  steps an expression
;; `elcdbg-debug-frame'       steps the call at point in a *Backtrace* buffer
;; `elcdbg-check-file'        lists what is wrong with a compiled file
;; `elcdbg-capture'           only writes the file
;;
;; With the package dape, they debug in that.  It also gets a configuration
;; called elcdbg, for the file at hand, and these commands that it lacks:
;;
;; `elcdbg-step-back', `elcdbg-reverse-continue', `elcdbg-origin'
;;
;; A capture holds the text of every buffer, the kill ring, the environment and
;; any password that Emacs remembers.  Do not share it.

;;; Code:

(require 'seq)

(defgroup elcdbg nil
  "Debug byte-code with the program elcdbg."
  :group 'lisp)

(defcustom elcdbg-program "elcdbg"
  "The name of the elcdbg program."
  :type 'string)

(defcustom elcdbg-flags nil
  "More arguments for the debugger, such as \"--source\"."
  :type '(repeat string))

(defcustom elcdbg-use-dape t
  "Non-nil means to debug in dape if it is installed, not in a terminal buffer."
  :type 'boolean)

(defvar elcdbg-call nil
  "In a capture made by `elcdbg-debug-frame', the function and its arguments.")

;;;; Writing a capture

;; The program sends `elcdbg--write' and all that it calls to an Emacs that lacks
;; this file.  So that code uses no variable of this file and loads no library.
;; It must not change anything, or run any function of the user's.
;;
;; loader/internal/image/capture.go states the format.

(defun elcdbg--primitive-p (object)
  "Return non-nil if OBJECT is a function written in C."
  (and (subrp object)
       (not (and (fboundp 'subr-native-comp-unit) (subr-native-comp-unit object)))))

(defun elcdbg--watchers (variables)
  "Return (CELL . WATCHERS) for each of VARIABLES that is watched.
CELL is the cons of its property list that holds them."
  (mapcan (lambda (variable)
            (let ((cell (cdr (plist-member (symbol-plist variable) 'watchers))))
              (and (car cell) (list (cons cell (car cell))))))
          variables))

(defun elcdbg--watching (on watchers function)
  "Call FUNCTION while WATCHERS are ON or else off, and then switch them over.
They are from `elcdbg--watchers'."
  (unwind-protect
      (progn (dolist (entry watchers) (setcar (car entry) (and on (cdr entry))))
             (funcall function))
    (dolist (entry watchers) (setcar (car entry) (and (not on) (cdr entry))))))

(defun elcdbg--discard (buffer)
  "Kill BUFFER, which is one of our own."
  (let ((locals (mapcar (lambda (local) (or (car-safe local) local)) (buffer-local-variables buffer))))
    (elcdbg--watching nil (elcdbg--watchers locals) (lambda () (kill-buffer buffer)))))

(defun elcdbg--overlays ()
  "Return all the overlays of the current buffer."
  (let ((lists (overlay-lists)))
    (nconc (car lists) (cdr lists))))

(defun elcdbg--overlay-key (overlay)
  "Return what OVERLAY has in common with its twin in a cloned buffer."
  `(,(overlay-start overlay) ,(overlay-end overlay) . ,(overlay-properties overlay)))

(defun elcdbg--note-advancing (table scratch)
  "Note in TABLE which ends of the current buffer's overlays advance.
Lisp cannot ask, so twins from a clone are tried out in the buffer SCRATCH."
  (let ((overlays (elcdbg--overlays))
        (twins (make-hash-table :test 'equal)))
    (when overlays
      (let ((clone (make-indirect-buffer (current-buffer) (generate-new-buffer-name " *elcdbg*") t t)))
        (unwind-protect
            (dolist (twin (with-current-buffer clone (elcdbg--overlays)))
              (let ((key (elcdbg--overlay-key twin)))
                (with-current-buffer scratch
                  (dolist (property '(category modification-hooks insert-in-front-hooks insert-behind-hooks))
                    (overlay-put twin property nil))
                  (insert "a")
                  (move-overlay twin 1 2 scratch)
                  (insert "b")
                  (goto-char 1)
                  (insert "c")
                  (puthash key (concat (and (= (overlay-start twin) 2) "f") (and (= (overlay-end twin) 4) "r")) twins)
                  (delete-overlay twin)
                  (erase-buffer))))
          (elcdbg--discard clone))))
    (dolist (overlay overlays)
      (puthash overlay (gethash (elcdbg--overlay-key overlay) twins "") table))))

(defun elcdbg--intervals (object size)
  "Return (START END PLIST) for each run of OBJECT that has properties.
OBJECT is a string or a widened buffer of SIZE characters, which count
from 0.  The time of `object-intervals' is quadratic."
  (let* ((base (if (stringp object) 0 1))
         (limit (+ base size))
         (start base)
         (runs nil))
    (while (< start limit)
      (let ((end (next-property-change start object limit))
            (plist (text-properties-at start object)))
        (when plist
          (push (list (- start base) (- end base) plist) runs))
        (setq start end)))
    (nreverse runs)))

(defun elcdbg--buffer (buffer)
  "Return a vector that describes BUFFER."
  (with-current-buffer buffer
    (let ((start (point-min)) (end (point-max)) (own (not (buffer-base-buffer))))
      (save-restriction
        (widen)
        (vector buffer
                (and own (buffer-substring-no-properties (point-min) (point-max)))
                (and own (elcdbg--intervals buffer (buffer-size)))
                (point) start end
                (buffer-modified-tick) (buffer-chars-modified-tick) (buffer-modified-p) (visited-file-modtime)
                (syntax-table) (current-case-table) (category-table) (current-local-map)
                (buffer-local-variables)
                (mapcar (lambda (overlay) (list overlay (overlay-start overlay) (overlay-end overlay)))
                        (elcdbg--overlays))
                (mark-marker))))))

(defun elcdbg--window (window)
  "Return a vector that describes WINDOW and those inside it."
  (let ((live (window-live-p window))
        (child (or (window-top-child window) (window-left-child window)))
        (children nil))
    (while child
      (push (elcdbg--window child) children)
      (setq child (window-next-sibling child)))
    (vector window (nreverse children) (and (window-left-child window) t)
            (list (window-top-line window) (window-total-height window) (window-normal-size window))
            (list (window-left-column window) (window-total-width window) (window-normal-size window t))
            (window-parameters window)
            (if live
                (list (window-buffer window) (window-start window) (window-point window)
                      (window-hscroll window) (window-use-time window) (window-margins window)
                      (window-dedicated-p window) (window-display-table window)
                      (window-prev-buffers window) (window-next-buffers window))
              (window-combination-limit window)))))

(defun elcdbg--home ()
  "Return the window in which the user was last at work."
  (let ((home (or (minibuffer-selected-window) (selected-window))))
    (when (window-minibuffer-p home)
      (setq home (frame-first-window)))
    ;; A daemon may have selected the frame that nobody sees.
    (when (and (daemonp) (eq (window-frame home) terminal-frame))
      (dolist (frame (frame-list) home)
        (let ((window (frame-selected-window frame)))
          (when (and (not (eq frame terminal-frame)) (not (window-minibuffer-p window))
                     (or (eq (window-frame home) terminal-frame)
                         (> (window-use-time window) (window-use-time home))))
            (setq home window)))))
    home))

(defun elcdbg--roots (buffers home current)
  "Return the state that hangs off no symbol, with that of BUFFERS.
HOME is the window to select, and CURRENT the buffer to make current."
  (let ((frame (window-frame home)))
    (vector
     emacs-major-version emacs-version (mapcar #'elcdbg--buffer buffers)
     (vector (expand-file-name invocation-name invocation-directory))
     (vector "names" (mapcar (lambda (buffer)
                               (cons (buffer-name buffer)
                                     (and (buffer-base-buffer buffer) (buffer-name (buffer-base-buffer buffer)))))
                             buffers)
             "current" current
             "made" (time-convert nil 'integer)
             "started" (time-convert before-init-time 'integer)
             "frame" (list home (elcdbg--window (frame-root-window frame)) (elcdbg--window (minibuffer-window frame))
                           (frame-parameters frame))
             "frame-faces" (frame--face-hash-table frame)
             "terminal-parameters" (terminal-parameters frame)
             "global-map" (current-global-map)
             "standard-syntax-table" (standard-syntax-table)
             "standard-case-table" (standard-case-table)
             "standard-category-table" (standard-category-table)
             "coding-priorities" (coding-system-priority-list)))))

(defun elcdbg--symbol (symbol values settled)
  "Return the parts of the interned SYMBOL.
The alist VALUES prevails over its value.  SETTLED says to look past
`let'.  The current buffer must have no variables of its own."
  (let ((base (indirect-variable symbol))
        (given (assq symbol values))
        (flags 0))
    (when (special-variable-p symbol)
      (setq flags 1))
    (cond ((not (eq base symbol)) (setq flags 3))
          ((local-variable-if-set-p symbol) (setq flags (logior flags 8))))
    ;; Watchers in C only tell the display and the collector.
    (dolist (watcher (and (eq base symbol) (get symbol 'watchers)))
      (unless (elcdbg--primitive-p watcher)
        (setq flags (logior flags 128))))
    `(,flags ,(symbol-function symbol) ,(symbol-plist symbol)
             . ,(cond ((not (eq base symbol)) (list base))
                      (given (list (cdr given)))
                      ((not (default-boundp symbol)) nil)
                      (settled (condition-case nil (list (default-toplevel-value symbol)) (void-variable nil)))
                      (t (list (default-value symbol)))))))

(defun elcdbg--char-table (table)
  "Return the parts of the char-table TABLE."
  (let ((own (copy-sequence table)) (extras nil) (runs nil))
    (condition-case nil
        (while t (push (char-table-extra-slot table (length extras)) extras))
      (args-out-of-range nil))
    ;; Otherwise inherited values would be reported too.
    (set-char-table-parent own nil)
    (set-char-table-range own nil nil)
    (map-char-table (lambda (key value)
                      (setq runs `(,value ,(or (cdr-safe key) key) ,(or (car-safe key) key) . ,runs)))
                    own)
    `(,(char-table-subtype table) ,(char-table-parent table) ,(char-table-range table nil) ,(length extras)
      ,@(nreverse extras) . ,(nreverse runs))))

(defun elcdbg--obarray-p (object)
  "Return non-nil if OBJECT is in use as an obarray.
Before Emacs 30 those are vectors."
  (if (not (vectorp object))
      (obarrayp object)
    (let ((i 0))
      (while (and (< i (length object)) (eq (aref object i) 0))
        (setq i (1+ i)))
      (let ((symbol (and (< i (length object)) (aref object i))))
        (and symbol (symbolp symbol) (not (intern-soft symbol)) (obarrayp object)
             (ignore-errors (intern-soft symbol object)))))))

(defun elcdbg--obarray-size (table)
  "Return the size of the obarray TABLE, negated if it is no vector."
  (cond ((vectorp table) (length table))
        ((fboundp 'internal--obarray-buckets) (- (length (internal--obarray-buckets table))))
        (t -1)))

(defun elcdbg--function (function)
  "Return (KIND TEXT . PARTS) for FUNCTION, which is in machine code."
  (let* ((arity (func-arity function))
         (name (if (subrp function) (subr-name function) (prin1-to-string function)))
         (form (interactive-form function))
         (parts (list (car arity) (cdr arity) (and form (or (nth 1 form) "")))))
    (if (and (subrp function) (not (elcdbg--primitive-p function)) (fboundp 'subr-native-comp-unit)
             (fboundp 'native-comp-unit-file))
        `(?N ,name ,@parts ,(native-comp-unit-file (subr-native-comp-unit function))
             ,(or (and (string-search "anonymous_lambda" name) (ignore-errors (documentation function t))) ""))
      `(?P ,name ,@parts ""))))

(defun elcdbg--opaque (object home advancing)
  "Return (NAME TYPE . DETAILS) for OBJECT, which has no read syntax.
A NUL before the name makes it a placeholder.  HOME is the selected
window.  ADVANCING is from `elcdbg--note-advancing'."
  (let ((type (type-of object)) (frame (window-frame home)))
    (cond ((bufferp object) (list (or (buffer-name object) "") type))
          ((markerp object)
           (let ((buffer (marker-buffer object)))
             (list (if (and buffer (eq object (with-current-buffer buffer (mark-marker)))) (buffer-name buffer) "")
                   type (list buffer (marker-position object) (marker-insertion-type object)))))
          ((overlayp object) (list (gethash object advancing "") type (overlay-properties object)))
          ((processp object)
           (list (process-name object) type
                 (list (process-buffer object) (process-plist object) (process-filter object) (process-sentinel object))))
          ((windowp object) (list (prin1-to-string object) type))
          ((or (eq object frame) (eq object (frame-terminal frame)) (and (eq type 'thread) (eq object main-thread)))
           (list "" type))
          ((hash-table-p object) (list (format "\0with test %s" (hash-table-test object)) type))
          ((framep object) (list (format "\0%s" (frame-parameter object 'name)) type))
          (t (list "\0" type)))))

(defun elcdbg--parts (object home advancing)
  "Return (KIND TEXT . PARTS) for OBJECT, which is no cons or interned symbol.
HOME and ADVANCING are for `elcdbg--opaque'."
  (cond
   ((stringp object)
    (let ((runs nil))
      (dolist (run (elcdbg--intervals object (length object)))
        (setq runs `(,(nth 2 run) ,(nth 1 run) ,(car run) . ,runs)))
      `(,(if (multibyte-string-p object) ?m ?s) ,(if runs (substring-no-properties object) object) . ,(nreverse runs))))
   ((eq object obarray) (list ?O nil (elcdbg--obarray-size object)))
   ((and (not (byte-code-function-p object)) (elcdbg--obarray-p object))
    (let ((symbols nil))
      (mapatoms (lambda (symbol) (push symbol symbols)) object)
      `(?o nil ,(elcdbg--obarray-size object) . ,(nreverse symbols))))
   ((vectorp object) `(?v nil . ,(append object nil)))
   ((symbolp object)
    (if (eq (intern-soft (symbol-name object)) object)
        (list ?y (symbol-name object))
      `(?u ,(symbol-name object) ,(symbol-function object) ,(symbol-plist object)
           . ,(and (default-boundp object) (list (default-value object))))))
   ((memq (type-of object) '(subr primitive-function special-form native-comp-function module-function))
    (elcdbg--function object))
   ((or (functionp object) (recordp object))
    (let ((i (length object)) (slots nil))
      (while (> i 0)
        (push (aref object (setq i (1- i))) slots))
      `(,(if (recordp object) ?r ?f) nil . ,slots)))
   ((and (hash-table-p object) (memq (hash-table-test object) '(eq eql equal)))
    (let ((entries nil))
      (maphash (lambda (key value) (setq entries `(,value ,key . ,entries))) object)
      `(?h nil ,(hash-table-test object) ,(hash-table-weakness object) ,(hash-table-size object) . ,(nreverse entries))))
   ;; Only printing shows the compressed parts of a Unicode table.
   ((or (numberp object) (bool-vector-p object)
        (and (char-table-p object) (eq (char-table-subtype object) 'char-code-property-table)))
    (list ?p (prin1-to-string object)))
   ((char-table-p object) `(?C nil . ,(elcdbg--char-table object)))
   (t (cons ?x (elcdbg--opaque object home advancing)))))

(defun elcdbg--raw-bytes (text)
  "Return the places of the raw bytes in the multibyte TEXT."
  (let ((places nil) (place -1))
    (while (setq place (string-match-p "[\x3fff80-\x3fffff]" text (1+ place)))
      (push place places))
    (nreverse places)))

(defun elcdbg--spell (number output)
  "Return OUTPUT with the characters of the large NUMBER pushed on."
  (while (>= number #x100000)
    (push (+ #x100000 (logand number #xffff)) output)
    (setq number (ash number -16)))
  (cons number output))

(defmacro elcdbg--emit (number)
  "Push NUMBER on the variable `output' of `elcdbg--encode'."
  `(let ((n ,number))
     (setq output (if (< n #x100000) (cons n output) (elcdbg--spell n output)))))

(defmacro elcdbg--refer (object)
  "Emit the reference to OBJECT, which is queued if it is new.
This works on the variables of `elcdbg--encode'."
  `(let ((o ,object))
     (elcdbg--emit
      (cond ((null o) 0)
            ((and (integerp o) (<= most-negative-fixnum o) (<= o most-positive-fixnum))
             (if (< o 0) (- -1 (* 4 o)) (1+ (* 4 o))))
            ((gethash o numbers))
            (t (setq end (setcdr end (list o)))
               (puthash o (setq latest (+ latest 2)) numbers))))))

(defun elcdbg--encode (symbols roots home advancing)
  "Return (NUMBERS . TEXTS) for SYMBOLS, ROOTS and all that they lead to.
Each of SYMBOLS is (SYMBOL . PARTS), and the first is nil.  HOME and
ADVANCING are for `elcdbg--opaque'."
  (let* ((numbers (make-hash-table :test 'eq :size (* 16 (length symbols))))
         (queue (list roots))
         (end queue)
         (latest -2)
         (output nil)
         (texts nil))
    (dolist (entry symbols)
      (puthash (car entry) (setq latest (+ latest 2)) numbers))
    (setq latest (+ latest 2))
    (while queue
      (if (and (null symbols) (consp (car queue)))
          (progn (push ?c output)
                 (elcdbg--refer (caar queue))
                 (elcdbg--refer (cdar queue))
                 (setq queue (cdr queue)))
        (let* ((record (if symbols
                           `(?S ,(symbol-name (caar symbols)) . ,(cdar symbols))
                         (elcdbg--parts (car queue) home advancing)))
               (text (or (nth 1 record) ""))
               (raw (and (/= (length text) (string-bytes text)) (elcdbg--raw-bytes text))))
          (push (car record) output)
          (elcdbg--emit (length (cddr record)))
          (dolist (part (cddr record))
            (elcdbg--refer part))
          (elcdbg--emit (- (string-bytes text) (length raw)))
          (elcdbg--emit (length raw))
          (dolist (place raw)
            (elcdbg--emit place))
          (when (> (length text) 0)
            (push text texts))
          (if symbols (setq symbols (cdr symbols)) (setq queue (cdr queue))))))
    (cons (encode-coding-string (concat (nreverse output)) 'utf-8-emacs-unix t)
          (encode-coding-string (mapconcat #'identity (nreverse texts) "") 'utf-8-emacs-unix t))))

(defun elcdbg--save (body file)
  "Put at FILE, all at once, a capture whose parts are BODY."
  (let ((temporary (make-temp-file-internal (concat file "-") nil "" nil))
        (data (concat (car body) (cdr body))))
    (unwind-protect
        (progn (write-region (concat (format "elcdbg capture 1 %d %d %s\n" (length (car body)) (length (cdr body))
                                             (secure-hash 'md5 data))
                                     data)
                             nil temporary nil 'quiet)
               (rename-file temporary file t))
      (when (file-exists-p temporary)
        (delete-file temporary)))))

(defun elcdbg--state (values settled current)
  "Return the encoded state of this Emacs, but for the current buffer.
That must be empty, and ours.  VALUES and SETTLED are for
`elcdbg--symbol'.  CURRENT is the buffer to make current, or nil for
that of the selected window."
  (let* ((scratch (current-buffer))
         (buffers (delq scratch (buffer-list)))
         (home (elcdbg--home))
         (advancing (make-hash-table :test 'eq))
         (symbols nil))
    (mapatoms (lambda (symbol)
                (when symbol
                  (push (cons symbol (elcdbg--symbol symbol values settled)) symbols))))
    (dolist (buffer buffers)
      (with-current-buffer buffer
        (elcdbg--note-advancing advancing scratch)))
    (elcdbg--encode (cons (cons nil (elcdbg--symbol nil nil nil)) (nreverse symbols))
                    (elcdbg--roots buffers home (or current (window-buffer home)))
                    home advancing)))

(defun elcdbg--write (file settled &optional values)
  "Write a capture to FILE, whose name is absolute.
If SETTLED is non-nil, it is of Emacs as it will be at top level.  The
alist VALUES gives some variables other values in it."
  (let* ((settings `((gc-cons-threshold ,most-positive-fixnum) (inhibit-quit) (inhibit-modification-hooks t)
                     (deactivate-mark) (clone-indirect-buffer-hook) (buffer-list-update-hook)
                     (file-name-handler-alist) (create-lockfiles) (write-region-inhibit-fsync t)
                     (write-region-annotate-functions) (write-region-post-annotation-function)
                     (coding-system-for-write 'no-conversion) (last-coding-system-used) (float-output-format)
                     (print-length) (print-level) (print-circle)))
         (variables (mapcar #'car settings))
         (current (and (not settled) (current-buffer)))
         (scratch (generate-new-buffer " *elcdbg*" t))
         (watchers (elcdbg--watchers variables))
         (work (lambda ()
                 (elcdbg--save (elcdbg--watching t watchers (lambda () (elcdbg--state values settled current))) file))))
    (dolist (variable variables)
      (when (default-boundp variable)
        (push (cons variable (if settled (default-toplevel-value variable) (default-value variable))) values)))
    ;; In a buffer of our own, the settings hide no local values.
    (unwind-protect
        (with-current-buffer scratch
          (elcdbg--watching nil watchers (lambda () (eval `(let ,settings (funcall ',work)) nil))))
      (elcdbg--discard scratch))
    nil))

(defun elcdbg--compile ()
  "Compile the inner loops if this file was loaded as source.
Otherwise a capture would take ten times as long."
  (dolist (name '(elcdbg--encode elcdbg--parts elcdbg--symbol elcdbg--char-table elcdbg--obarray-p elcdbg--spell
                                 elcdbg--intervals))
    (unless (or (subrp (symbol-function name)) (byte-code-function-p (symbol-function name)))
      (byte-compile name))))

;;;###autoload
(defun elcdbg-capture (file &optional settled)
  "Write the state of this Emacs to FILE, for \"elcdbg --capture FILE\".
Variables have the values that they have now.  If SETTLED is non-nil,
as it is interactively, they have those outside every `let', and the
buffer of the selected window is the current one.

Only you can read FILE.  It holds private text, so do not share it."
  (interactive (list (read-file-name "Write a capture to: ") t))
  (setq file (expand-file-name file))
  (when (file-remote-p file)
    (user-error "A capture must be a local file"))
  (elcdbg--compile)
  (elcdbg--write file settled)
  file)

;;;; Starting the debugger

(declare-function backtrace-forward-frame "backtrace")
(declare-function backtrace-frame-args "backtrace")
(declare-function backtrace-frame-evald "backtrace")
(declare-function backtrace-frame-fun "backtrace")
(declare-function backtrace-get-index "backtrace")
(declare-function debugger-eval-expression "debug")
(declare-function term-char-mode "term")
(declare-function term-exec "term")
(declare-function term-mode "term")
(defvar backtrace-frames)
(defvar debugger-old-buffer)

(defun elcdbg--command (&rest arguments)
  "Return the command line to run elcdbg with ARGUMENTS, for this Emacs."
  `(,(or (executable-find elcdbg-program)
         (user-error "Cannot find %s; set `elcdbg-program'" elcdbg-program))
    ,@arguments "--emacs" ,(expand-file-name invocation-name invocation-directory)))

(defun elcdbg--load-path ()
  "Return the flags that give the folders of `load-path', short of Emacs's own."
  (let ((own (file-name-directory (directory-file-name data-directory))))
    (mapcan (lambda (folder)
              (and (stringp folder) (not (string-prefix-p own folder))
                   (not (file-remote-p folder)) (file-directory-p folder)
                   (list "-L" (expand-file-name folder))))
            load-path)))

(defun elcdbg--open-screen (file flags)
  "Debug the capture FILE with FLAGS in a terminal buffer, and then delete it."
  (require 'term)
  (let ((command (apply #'elcdbg--command "--capture" file (append flags elcdbg-flags)))
        (directory (if (file-remote-p default-directory) "~/" default-directory))
        (buffer (generate-new-buffer "*elcdbg*"))
        (windows (current-window-configuration)))
    (pop-to-buffer buffer '((display-buffer-same-window)))
    (delete-other-windows)
    (setq default-directory directory)
    (term-mode)
    (term-exec buffer "elcdbg" (car command) nil (cdr command))
    (term-char-mode)
    (add-function :after (process-sentinel (get-buffer-process buffer))
                  (lambda (process _event)
                    (unless (process-live-p process)
                      (delete-file file)
                      ;; After bad usage, the buffer says what was wrong.
                      (when (and (buffer-live-p buffer) (zerop (process-exit-status process)))
                        (when (eq (window-buffer) buffer)
                          (set-window-configuration windows))
                        (kill-buffer buffer)))))))

(defun elcdbg--open (file flags)
  "Debug the capture FILE with FLAGS, and then delete it."
  (if (and elcdbg-use-dape (require 'dape nil t))
      (elcdbg--open-dape file flags)
    (elcdbg--open-screen file flags)))

(defun elcdbg--debug (write &rest flags)
  "Call WRITE with the name for a capture, and debug that with FLAGS."
  (elcdbg--command)
  (elcdbg--compile)
  (let ((file (make-temp-file "elcdbg-" nil ".capture"))
        (started nil))
    (unwind-protect
        (progn (message "Capturing this Emacs...")
               (funcall write file)
               (message nil)
               (elcdbg--open file flags)
               (setq started t))
      (unless started
        (delete-file file)))))

(defun elcdbg--settled (file)
  "Write to FILE a capture of Emacs as it is at top level."
  (elcdbg--write file t))

(defun elcdbg--text (object)
  "Return OBJECT as text, for `read'."
  (let ((print-length nil) (print-level nil) (print-circle t) (print-gensym t) (print-escape-newlines t))
    (prin1-to-string object)))

;;;###autoload
(defun elcdbg-debug-key (keys)
  "Step through what typing KEYS would do now, in a copy of this Emacs.
Interactively, type one key sequence; the debugger pauses in its command.
With a prefix argument, write any number of keys as for `kbd'."
  (interactive (list (if current-prefix-arg
                         (kbd (read-string "Debug keys: "))
                       (read-key-sequence-vector "Debug key: "))))
  (unless (> (length keys) 0)
    (user-error "No keys"))
  (when (memq t (mapcar #'consp keys))
    (user-error "A mouse event cannot be typed again"))
  (let ((command (key-binding keys t)))
    (apply #'elcdbg--debug #'elcdbg--settled (concat "--keys=" (key-description keys))
           (and command (symbolp command) (commandp command) (not (keymapp command))
                (list (concat "--break=" (symbol-name command)))))))

;;;###autoload
(defun elcdbg-debug-expression (expression)
  "Step through EXPRESSION in the current buffer of a copy of this Emacs."
  (interactive (list (read--expression "Debug expression: ")))
  (elcdbg--debug (lambda (file) (elcdbg--write file (eq (current-buffer) (window-buffer))))
                 (concat "--eval=" (elcdbg--text expression))))

;;;###autoload
(defun elcdbg-debug-frame ()
  "Step through the call at point in a backtrace, with its very arguments.
In Emacs's debugger, variables are bound as they were for that call.
All else, such as the text of buffers, is as it is now."
  (interactive nil backtrace-mode)
  (let* ((index (and (derived-mode-p 'backtrace-mode) (backtrace-get-index)))
         (frame (and index (nth index backtrace-frames))))
    (unless (and frame (backtrace-frame-evald frame))
      (user-error "Point is not on a function call in a backtrace"))
    (let ((values `((elcdbg-call ,(backtrace-frame-fun frame) . ,(backtrace-frame-args frame)))))
      (elcdbg--debug
       (lambda (file)
         (if (and (derived-mode-p 'debugger-mode) (> (recursion-depth) 0) (nth (1+ index) backtrace-frames))
             (let* ((inhibit-message t) (message-log-max nil)
                    (buffer (if (buffer-live-p debugger-old-buffer) debugger-old-buffer (current-buffer)))
                    (write (lambda () (with-current-buffer buffer (elcdbg--write file nil values)))))
               ;; The caller's frame has the bindings with which this call began.
               (save-excursion
                 (backtrace-forward-frame)
                 (debugger-eval-expression `(funcall ',write))))
           (elcdbg--write file t values)))
       "--eval=(apply elcdbg-call)"))))

;;;###autoload
(defun elcdbg-check-file (file)
  "List what is wrong with FILE, which is compiled or source, in Compilation mode."
  (interactive (list (read-file-name "Check file: " nil buffer-file-name t)))
  (setq file (expand-file-name file))
  (let ((default-directory (file-name-directory file)))
    (compilation-start (mapconcat #'shell-quote-argument (apply #'elcdbg--command "check" file (elcdbg--load-path)) " ")
                       nil (lambda (_mode) "*elcdbg check*"))))

;;;; Dape

(declare-function dape "ext:dape")
(declare-function dape--live-connection "ext:dape")
(declare-function dape-evaluate-expression "ext:dape")
(declare-function dape-request "ext:dape")
(defvar dape-configs)
(defvar dape-mime-mode-alist)
(defvar dape-stepping-granularity)

(defvar elcdbg--expressions nil
  "The history of what was debugged in dape.")

(defun elcdbg--adapter ()
  "Return the part of a configuration of dape's that is always the same."
  (let ((command (elcdbg--command "dap")))
    (list 'command (car command) 'command-args (cdr command) :type "elcdbg" :request "launch")))

(defun elcdbg--complete-configuration (configuration)
  "Return dape's CONFIGURATION with what the user has left out."
  (let ((defaults (elcdbg--adapter)))
    (unless (or (equal (plist-get configuration :request) "attach")
                (seq-some (lambda (key) (plist-member configuration key)) '(:program :capture :replay)))
      (setq defaults `(:program ,(or buffer-file-name (user-error "This buffer has no file; give :program")) ,@defaults)))
    (unless (seq-some (lambda (key) (plist-member configuration key)) '(:expression :keys :replay))
      (setq defaults `(:expression ,(read-string "Expression to debug: " nil 'elcdbg--expressions) ,@defaults)))
    (unless (plist-member configuration :replay)
      (setq defaults `(:args ,(vconcat (elcdbg--load-path) elcdbg-flags) ,@defaults)))
    (while defaults
      (unless (plist-member configuration (car defaults))
        (setq configuration `(,(car defaults) ,(cadr defaults) ,@configuration)))
      (setq defaults (cddr defaults)))
    configuration))

;;;###autoload
(defun elcdbg-dape-configuration ()
  "Return the entry of `dape-configs' for elcdbg."
  (list 'elcdbg 'modes '(emacs-lisp-mode) 'fn #'elcdbg--complete-configuration))

;;;###autoload
(with-eval-after-load 'dape
  (add-to-list 'dape-configs (elcdbg-dape-configuration))
  (add-to-list 'dape-mime-mode-alist '("text/x-emacs-lisp" . emacs-lisp-mode))
  (add-to-list 'dape-mime-mode-alist '("text/x-elcdbg-listing" . asm-mode)))

(defun elcdbg--open-dape (file flags)
  "Debug the capture FILE with FLAGS in dape, and delete it once it has been read."
  (letrec ((timer (run-at-time 120 nil (lambda () (funcall forget))))
           (forget (lambda ()
                     (cancel-timer timer)
                     (remove-hook 'dape-stopped-hook forget)
                     (remove-hook 'kill-emacs-hook forget)
                     (delete-file file))))
    (add-hook 'dape-stopped-hook forget)
    (add-hook 'kill-emacs-hook forget))
  (dape `(,@(elcdbg--adapter) command-cwd ,temporary-file-directory
          :capture ,file :args ,(vconcat flags elcdbg-flags) :stopOnEntry t)))

(defun elcdbg--connection ()
  "Return the connection of dape's paused session."
  (unless (featurep 'dape)
    (user-error "This command is for a session of dape's"))
  (dape--live-connection 'stopped))

(defun elcdbg--go-back (request)
  "Send dape's adapter REQUEST, which is for a motion."
  (dape-request (elcdbg--connection) request `(:threadId 1 :granularity ,(symbol-name dape-stepping-granularity))))

;;;###autoload
(defun elcdbg-step-back ()
  "In dape, go back by a line or an instruction; see `dape-stepping-granularity'."
  (interactive)
  (elcdbg--go-back :stepBack))

;;;###autoload
(defun elcdbg-reverse-continue ()
  "In dape, go back to the previous stop."
  (interactive)
  (elcdbg--go-back :reverseContinue))

;;;###autoload
(defun elcdbg-origin (&optional name)
  "In dape, go back to where a value came from.
That is the value on top of the stack, or else that of the variable
or slot NAME.  With a prefix argument, ask for one."
  (interactive (list (and current-prefix-arg (read-string "Origin of: " (thing-at-point 'symbol t)))))
  (dape-evaluate-expression (elcdbg--connection) (concat ":origin " name)))

(provide 'elcdbg)

;;; elcdbg.el ends here
