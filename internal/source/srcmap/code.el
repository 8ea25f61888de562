;;; code.el --- what each instruction came from  -*- lexical-binding: t -*-

;; A note is made as an instruction is emitted.  EARLIER is what had been
;; emitted just before: (LAST . LAST-BUT-ONE).
(elcdbg-map--struct note op node scope depth env assigns earlier)

(defvar elcdbg-map--notes (make-hash-table :test 'eq)
  "The notes, by instruction and also by the list cell that held it.")
(defvar elcdbg-map--slots (make-hash-table :test 'eq)
  "For each entry of the compiler's lexical environment, (VARIABLE . BOXED).")
(defvar elcdbg-map--records (make-hash-table :test 'eq) "What is known of each code string.")
(defvar elcdbg-map--written nil "The strings of the compiled file, latest first.")

(defvar elcdbg-map--here nil "The node that instructions are now emitted for.")
(defvar elcdbg-map--tag nil "The tag of the form being compiled.")
(defvar elcdbg-map--base nil "The depth of the stack at the start of that form.")
(defvar elcdbg-map--clauses nil "If it is a `let', its clauses, as (CLAUSE . VARIABLE).")
(defvar elcdbg-map--assigning nil)
(defvar elcdbg-map--entry nil "The lexical environment on entry to the function.")

;;; Which slot holds which variable

(defun elcdbg-map--boxp (form)
  "Whether FORM is the box that closure conversion makes, which has no tag."
  (and (eq (car-safe form) 'list) (not (gethash form elcdbg-map--tags))))

(defun elcdbg-map--named (name items key)
  (delq nil (mapcar (lambda (item) (and (equal (symbol-name (funcall key item)) name) item)) items)))

(defun elcdbg-map--variable-of (clause clauses tag)
  "Return the variable that CLAUSE binds.  Some of TAG's may have lost their clause."
  (let* ((symbol-of (lambda (clause) (if (consp clause) (car clause) clause)))
         (name (symbol-name (funcall symbol-of clause)))
         (initial (car-safe (cdr-safe clause)))
         (rivals (elcdbg-map--named name clauses symbol-of))
         (variables (elcdbg-map--named name (and tag (elcdbg-tag-variables tag))
                                       (lambda (variable) (elcdbg-variable-symbol variable)))))
    (cond ((= (length rivals) (length variables))
           (car (last variables (length (memq clause rivals)))))
          (variables
           (let ((initial-tag (and (consp initial) (gethash initial elcdbg-map--tags))) found)
             (dolist (variable variables found)
               (when (and initial-tag (eq (elcdbg-variable-before variable) (elcdbg-tag-scope initial-tag)))
                 (setq found variable)))))
          ;; An argument, or the error of a handler, moves into its box.
          ((and (elcdbg-map--boxp initial) (eq (cadr initial) (car clause)))
           (car (gethash (assq (car clause) byte-compile--lexical-environment) elcdbg-map--slots))))))

(defun elcdbg-map--initialize (initialize clause)
  (let ((variable (cdr (assq clause elcdbg-map--clauses))))
    (when (and variable elcdbg-map--tag)
      (setq elcdbg-map--scope (elcdbg-variable-before variable)))
    (let ((entry (funcall initialize clause)))
      (when variable
        (puthash entry (cons variable (elcdbg-map--boxp (car-safe (cdr-safe clause)))) elcdbg-map--slots))
      entry)))

(defun elcdbg-map--bound (symbol entries)
  (let* ((entry (assq symbol entries))
         (variable (car (gethash entry elcdbg-map--slots))))
    (when (and variable (not (memq entry byte-compile--lexical-environment)))
      (elcdbg-variable-dynamic variable t))))

(defun elcdbg-map--enter-body (&rest _)
  (when (and elcdbg-map--tag (elcdbg-tag-inner elcdbg-map--tag))
    (setq elcdbg-map--scope (elcdbg-tag-inner elcdbg-map--tag))))

(defun elcdbg-map--caught ()
  "If a handler of the form being compiled starts here, return its variable."
  (let ((entry (car byte-compile--lexical-environment))
        (tag elcdbg-map--tag))
    (when (and entry tag (elcdbg-tag-variables tag) (not (elcdbg-tag-inner tag))
               (eq (cdr entry) elcdbg-map--base))
      (car (puthash entry (list (car (elcdbg-tag-variables tag))) elcdbg-map--slots)))))

(defun elcdbg-map--outer-variable (symbol function)
  "Return (VARIABLE . BOXED) for SYMBOL, which FUNCTION takes from around it."
  (let ((variable (elcdbg-map--lookup symbol (elcdbg-lambda-outer function))))
    (and variable
         (cons variable (eq (car-safe (cdr (assq symbol (elcdbg-lambda-env function)))) 'car-safe)))))

;;; Compiling

(defun elcdbg-map--form (compile form &optional for-effect)
  (let* ((caught (elcdbg-map--caught))
         (tag (and (consp form) (gethash form elcdbg-map--tags)))
         (elcdbg-map--tag tag)
         (elcdbg-map--scope (if tag (elcdbg-tag-scope tag) (or caught elcdbg-map--scope)))
         (elcdbg-map--bounds (elcdbg-map--node form))
         (elcdbg-map--here (elcdbg-map--narrowest form))
         (elcdbg-map--base byte-compile-depth)
         (elcdbg-map--clauses
          (and lexical-binding (memq (car-safe form) '(let let*))
               (mapcar (lambda (clause) (cons clause (elcdbg-map--variable-of clause (cadr form) tag)))
                       (cadr form)))))
    (funcall compile form for-effect)))

(defun elcdbg-map--function (compile definition &rest arguments)
  ;; Emacs 28 passes a named function without its `lambda'.
  (let* ((body (if (eq (car-safe definition) 'lambda) (cddr definition) (cdr-safe definition)))
         (function (gethash body elcdbg-map--lambdas))
         (elcdbg-map--lambda function)
         (elcdbg-map--bounds (or (and function (elcdbg-lambda-node function)) elcdbg-map--bounds))
         (elcdbg-map--scope (and function (elcdbg-lambda-scope function))))
    (apply compile definition arguments)))

(defun elcdbg-map--unit (compile form &optional for-effect kind entries reserved)
  "Stand around the compiling of a function's body, or of a form for a file."
  (let ((elcdbg-map--lambda (and (eq kind 'lambda) elcdbg-map--lambda))
        (elcdbg-map--entry entries)
        (elcdbg-map--here elcdbg-map--bounds)
        (elcdbg-map--tag nil))
    (when elcdbg-map--lambda
      ;; Both lists start with the last argument.  A lambda that was lifted has
      ;; the variables that it would have captured before its own.
      (let ((own (elcdbg-lambda-arguments elcdbg-map--lambda)))
        (dolist (entry entries)
          (puthash entry (if own (list (pop own)) (elcdbg-map--outer-variable (car entry) elcdbg-map--lambda))
                   elcdbg-map--slots))))
    (funcall compile form for-effect kind entries reserved)))

(defun elcdbg-map--flush (flush)
  "The forms that have been waiting are none of the one that is compiled now."
  (let ((elcdbg-map--here nil) (elcdbg-map--scope nil) (elcdbg-map--lambda nil) (elcdbg-map--entry nil))
    (funcall flush)))

(defun elcdbg-map--assign (assign symbol)
  (let ((elcdbg-map--assigning t))
    (funcall assign symbol)))

(defun elcdbg-map--emit (emit op &rest operand)
  (let ((note (elcdbg-note op elcdbg-map--here elcdbg-map--scope byte-compile-depth
                           byte-compile--lexical-environment elcdbg-map--assigning
                           (cons (car byte-compile-output) (cadr byte-compile-output)))))
    (prog1 (apply emit op operand)
      (puthash byte-compile-output note elcdbg-map--notes)
      (puthash (car byte-compile-output) note elcdbg-map--notes))))

(defun elcdbg-map--pending (compile &rest arguments)
  (let ((elcdbg-map--here elcdbg-map--bounds))
    (apply compile arguments)))

;; The peephole pass walks the list again and again.  With the notes scattered among
;; its cells, a huge function would take ten times as long.
(defun elcdbg-map--pack (arguments)
  (let* ((old (car arguments)) (packed (copy-sequence old)) (new packed))
    (while old
      (puthash new (gethash old elcdbg-map--notes) elcdbg-map--notes)
      (setq old (cdr old) new (cdr new)))
    (cons packed (cdr arguments))))

;;; After the peephole pass

(defun elcdbg-map--final-node (instruction own note previous last-node)
  "Return the node for INSTRUCTION, which follows the instruction PREVIOUS.
OWN is its note, and NOTE that or the note of the one that it replaced."
  (let* ((op (car instruction))
         (node (or (and note (elcdbg-note-node note)) last-node))
         (jump (and own (eq (caar (elcdbg-note-earlier own)) 'TAG) (cdr (elcdbg-note-earlier own)))))
    (cond ((and (memq op '(byte-varset byte-varbind)) (not (and own (eq op (elcdbg-note-op own)))))
           (or last-node node))
          ;; Two branches that ended alike now share their last instruction.
          ((and (eq (car jump) 'byte-goto) previous
                (not (memq (car previous) (cons 'byte-return byte-goto-ops))))
           (elcdbg-map--around last-node node))
          ((or own (eq op 'byte-dup)) node)
          (t (elcdbg-map--around last-node node)))))

(defun elcdbg-map--expected-depth (note entry-before)
  "Return the depth at which the slots are as NOTE says, after ENTRY-BEFORE."
  (let ((depth (elcdbg-note-depth note))
        (earlier (elcdbg-note-earlier note)))
    ;; Where a copy was saved, the variable itself is about to be used up.
    (if (and depth (eq (caar earlier) 'byte-dup) (eq (cdr earlier) entry-before))
        (1- depth)
      depth)))

(defun elcdbg-map--place (known index)
  (list (elcdbg-variable-id (car known)) index (and (cdr known) t)))

(defun elcdbg-map--places (entries)
  (mapcan (lambda (entry)
            (let ((known (gethash entry elcdbg-map--slots)))
              (and (car known) (not (elcdbg-variable-unused (car known)))
                   (list (elcdbg-map--place known (cdr entry))))))
          entries))

(defun elcdbg-map--constant-places (function lap)
  "Return the places of the variables that FUNCTION has among its constants."
  (let (places)
    (dolist (mapping (elcdbg-lambda-env function))
      (let ((known (elcdbg-map--outer-variable (car mapping) function))
            (fetch (if (eq (car-safe (cdr mapping)) 'car-safe) (nth 2 mapping) (cdr mapping))))
        (when (and known (eq (car-safe fetch) 'internal-get-closed-var))
          (push (elcdbg-map--place known (cadr fetch)) places))))
    (dolist (variable (elcdbg-lambda-literals function) places)
      (let* ((value (car (elcdbg-variable-literal variable)))
             (rest (and value (not (numberp value)) (not (elcdbg-variable-assigned variable)) lap)))
        (while (and rest (not (and (eq (caar rest) 'byte-constant) (consp (cdar rest))
                                   (eq (cadr (car rest)) value))))
          (setq rest (cdr rest)))
        (when rest
          (push (elcdbg-map--place (list variable) (cddr (car rest))) places))))))

(defun elcdbg-map--span (node)
  (if node (list (1- (elcdbg-node-start node)) (1- (elcdbg-node-end node))) (list 0 0)))

(defun elcdbg-map--rows (lap)
  "Return a row for each instruction that LAP will give."
  (let (rows before previous node last-note (env 'none))
    (while lap
      (let ((instruction (car lap)))
        (unless (eq (car instruction) 'TAG)
          (let* ((own (gethash instruction elcdbg-map--notes))
                 (note (or own (gethash lap elcdbg-map--notes)))
                 (near (setq last-note (or note last-note (elcdbg-note)))))
            (setq node (elcdbg-map--final-node instruction own note previous node)
                  previous instruction)
            (dotimes (_ (if (memq (car instruction) '(byte-discardN byte-discardN-preserve-tos))
                            (ceiling (cdr instruction) 127)
                          1))
              (push `(,@(elcdbg-map--span node)
                      ,(and own (elcdbg-map--expected-depth own before))
                      ,(if (elcdbg-note-scope near) (elcdbg-variable-id (elcdbg-note-scope near)) 0)
                      ,(and note (elcdbg-note-assigns note))
                      ,(or (eq env (elcdbg-note-env near))
                           (elcdbg-map--places (setq env (elcdbg-note-env near)))))
                    rows))))
        (setq before instruction lap (cdr lap))))
    (nreverse rows)))

(defun elcdbg-map--assemble (assemble lap)
  (let ((code (funcall assemble lap)))
    (puthash code
             (list (elcdbg-map--places elcdbg-map--entry)
                   (and elcdbg-map--lambda (elcdbg-map--constant-places elcdbg-map--lambda lap))
                   (elcdbg-map--rows lap))
             elcdbg-map--records)
    code))

;;; The file

(defvar elcdbg-map--buffer nil "The compiler's buffer of the source.")
(defvar elcdbg-map--text "")
(defvar elcdbg-map--forms nil "The spans of the top-level forms, latest first.")
(defvar elcdbg-map--writing nil)

(defun elcdbg-map--top-level (compile form)
  (unless elcdbg-map--buffer
    (setq elcdbg-map--buffer (current-buffer)
          elcdbg-map--text (buffer-substring-no-properties (point-min) (point-max))))
  (if (not (eq elcdbg-map--buffer (current-buffer)))
      (let ((elcdbg-map--bounds nil) (elcdbg-map--writing t)) ; A macro compiles another file.
        (funcall compile form))
    (let ((elcdbg-map--bounds (elcdbg-map--read form (1+ (or (cadr (car elcdbg-map--forms)) 0)))))
      (elcdbg-node-evaluated elcdbg-map--bounds t)
      (push (elcdbg-map--span elcdbg-map--bounds) elcdbg-map--forms)
      (funcall compile form))))

(defun elcdbg-map--part (compile form rest)
  "Narrow the bounds to FORM, a top-level form that may stand in another."
  (let ((elcdbg-map--bounds (elcdbg-map--node form)))
    (funcall compile form rest)))

(defun elcdbg-map--gather (object seen)
  "Note the strings of OBJECT in the order in which they are printed."
  (while (and object (not (symbolp object)) (not (numberp object)) (not (gethash object seen)))
    (puthash object t seen)
    (cond ((consp object) (elcdbg-map--gather (car object) seen))
          ((stringp object) (push object elcdbg-map--written))
          ((or (vectorp object) (byte-code-function-p object))
           (dotimes (i (length object))
             (elcdbg-map--gather (aref object i) seen))))
    (setq object (cdr-safe object))))

(defun elcdbg-map--write (write &rest arguments)
  (unless elcdbg-map--writing
    (elcdbg-map--gather arguments (make-hash-table :test 'eq)))
  (let ((elcdbg-map--writing t))
    (apply write arguments)))

(defun elcdbg-map--describe (variable)
  (let ((id (lambda (other) (if other (elcdbg-variable-id other) 0)))
        (symbol (elcdbg-variable-symbol variable))
        (literal (elcdbg-variable-literal variable)))
    (list (if (intern-soft symbol) (substring-no-properties (symbol-name symbol)) "")
          (funcall id (elcdbg-variable-outer variable))
          (elcdbg-variable-shown variable)
          (elcdbg-variable-assigned variable)
          (elcdbg-variable-dynamic variable)
          (funcall id (elcdbg-variable-alias variable))
          (cond ((null literal) nil)
                ((eq (car literal) t) '(t))
                ((stringp (car literal)) (list (substring-no-properties (car literal))))
                ((or (null (car literal)) (numberp (car literal))) literal)))))

(defun elcdbg-map-report ()
  "Return what has been learnt, in the form that report.go reads."
  (let ((codes (make-hash-table :test 'equal)) written)
    (maphash (lambda (code _) (puthash code t codes)) elcdbg-map--records)
    (dolist (string elcdbg-map--written)
      (when (gethash string codes)
        (push (cons (md5 string) (gethash string elcdbg-map--records)) written)))
    (append (list elcdbg-map--text (reverse elcdbg-map--forms)
                  (mapcar #'elcdbg-map--describe (reverse elcdbg-map--variables)))
            written)))

(advice-add 'byte-compile-toplevel-file-form :around #'elcdbg-map--top-level)
(advice-add 'byte-compile-recurse-toplevel :around #'elcdbg-map--part)
(advice-add 'byte-compile-keep-pending :around #'elcdbg-map--pending)
(advice-add 'byte-compile-flush-pending :around #'elcdbg-map--flush)
(advice-add 'byte-compile-lambda :around #'elcdbg-map--function)
(advice-add 'byte-compile-top-level :around #'elcdbg-map--unit)
(advice-add 'byte-compile-form :around #'elcdbg-map--form)
(advice-add 'byte-compile-push-binding-init :around #'elcdbg-map--initialize)
(advice-add 'byte-compile-bind :after #'elcdbg-map--bound)
(advice-add 'byte-compile-body :before #'elcdbg-map--enter-body)
(advice-add 'byte-compile-variable-set :around #'elcdbg-map--assign)
(advice-add 'byte-compile-out :around #'elcdbg-map--emit)
(advice-add 'byte-compile-goto :around #'elcdbg-map--emit)
(advice-add 'byte-optimize-lapcode :filter-args #'elcdbg-map--pack)
(advice-add 'byte-compile-lapcode :around #'elcdbg-map--assemble)
(advice-add 'byte-compile-output-file-form :around #'elcdbg-map--write)
(advice-add 'byte-compile-output-docform :around #'elcdbg-map--write)

;; Each piece of advice takes several levels of the stack.
(setq max-lisp-eval-depth (* 10 max-lisp-eval-depth))
(when (< emacs-major-version 29)
  (set 'max-specpdl-size (* 20 (symbol-value 'max-specpdl-size))))
