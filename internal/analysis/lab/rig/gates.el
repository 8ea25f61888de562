;;; gates.el --- let the compiler make only its first few rewrites  -*- lexical-binding: t -*-

;; A gate is a wrapper, as `elcdbg-lab--wrapped' takes it.  It finds the rules in
;; the compiler that is running, so it follows that compiler's version.

(defvar elcdbg-lab--limit nil "How many rewrites are allowed, or nil for all.")
(defvar elcdbg-lab--rewrites nil "Those made, latest first: (RULE BEFORE AFTER PLACE).")
(defvar elcdbg-lab--count 0)

(defun elcdbg-lab--open ()
  (or (null elcdbg-lab--limit) (< elcdbg-lab--count elcdbg-lab--limit)))

(defun elcdbg-lab--fired (&rest rewrite)
  (setq elcdbg-lab--count (1+ elcdbg-lab--count))
  (car (push rewrite elcdbg-lab--rewrites)))

(defun elcdbg-lab--under (rule function &rest arguments)
  "Call FUNCTION, with RULE to blame if it signals."
  (let ((outer elcdbg-lab--rule))
    (setq elcdbg-lab--rule rule)
    (prog1 (apply function arguments)
      (setq elcdbg-lab--rule outer))))

(defun elcdbg-lab--rule-name (function form kind)
  (if (symbolp function) (symbol-name function) (format "%s of %s" kind (car-safe form))))

(defun elcdbg-lab--rewrite (rule form rewriter)
  "Return what REWRITER makes of FORM, or FORM if the gate is shut."
  (if (not (elcdbg-lab--open))
      form
    (let* ((before (elcdbg-lab--print form))
           (new (elcdbg-lab--under rule rewriter form))
           (after (elcdbg-lab--print new)))
      (unless (equal before after)
        (elcdbg-lab--fired rule before after))
      new)))

(defun elcdbg-lab--with-property (property)
  (let (places)
    (mapatoms (lambda (symbol) (when (get symbol property) (push (cons symbol property) places))))
    places))

(defun elcdbg-lab--macro-gates ()
  `((macroexp--compiler-macro
     . ,(lambda (expand handler form)
          (elcdbg-lab--rewrite (elcdbg-lab--rule-name handler form "compiler-macro") form
                               (lambda (form) (funcall expand handler form)))))))

;;; The optimizer

(defun elcdbg-lab--optimizer-gates ()
  `(,@(mapcar (lambda (place)
                (cons place (lambda (handler form)
                              (elcdbg-lab--rewrite (elcdbg-lab--rule-name handler form "byte-optimizer") form handler))))
              (elcdbg-lab--with-property 'byte-optimizer))
    (byte-optimize-constant-args
     . ,(lambda (fold form) (elcdbg-lab--rewrite "byte-optimize-constant-args" form fold)))
    (byte-optimize--substitutable-p
     . ,(lambda (test form)
          (and (elcdbg-lab--open) (funcall test form)
               (elcdbg-lab--fired "byte-optimize--substitutable-p")
               t)))))

(defun elcdbg-lab--for-effect (optimize form &optional for-effect)
  "Tell OPTIMIZE that the value of FORM is not used, only within the limit."
  (funcall optimize form (and for-effect (elcdbg-lab--open) (elcdbg-lab--fired "byte-optimize-form/for-effect") t)))

(defvar elcdbg-lab--bound nil "The variables of the `let' forms that the walk may change.")
(defvar elcdbg-lab--replaced 0 "How many uses of those it has replaced.")

(defun elcdbg-lab--walk (optimize form &optional _for-effect)
  "Have OPTIMIZE walk FORM, which tells it what variables are used, but past the limit undo its work."
  (let* ((open (and (consp form) (elcdbg-lab--open)
                    (elcdbg-lab--fired (format "byte-optimize-form/%s" (if (symbolp (car form)) (car form) 'lambda)))))
         (elcdbg-lab--bound (append (and open (memq (car form) '(let let*)) (mapcar #'car-safe (cadr form)))
                                    elcdbg-lab--bound))
         (replaced elcdbg-lab--replaced)
         (new (funcall optimize form nil)))
    (when (and (not (eq new form)) (memq form elcdbg-lab--bound))
      (setq elcdbg-lab--replaced (1+ replaced)))
    ;; A variable that has lost its binding must not come back.
    (if (or open (/= replaced elcdbg-lab--replaced)) new form)))

(defun elcdbg-lab--walk-gates ()
  "Shut every rule, and count the forms that the optimizer's own walk changes."
  `(,@(mapcar (lambda (gate)
                (cons (car gate) (lambda (&rest arguments)
                                   (let ((elcdbg-lab--limit 0)) (apply (cdr gate) arguments)))))
              (elcdbg-lab--optimizer-gates))
    (byte-optimize-form . elcdbg-lab--walk)))

;;; Code generation

(defun elcdbg-lab--emitting (rule form function &rest arguments)
  "Call FUNCTION as the rewrite RULE, which emits the code for FORM."
  (let ((rewrite (elcdbg-lab--fired rule (and (consp form) (elcdbg-lab--print form)) nil))
        (earlier byte-compile-output) (emitted nil))
    (prog1 (apply #'elcdbg-lab--under rule function arguments)
      (let ((rest byte-compile-output))
        (while (and rest (not (eq rest earlier)))
          (push (pop rest) emitted)))
      (setf (nth 2 rewrite) (and emitted (mapconcat #'elcdbg-lab--instruction emitted "; "))))))

(defun elcdbg-lab--generator-gates ()
  "A function that has code of its own can as well be called."
  `(,@(mapcan (lambda (place)
                (when (functionp (car place))
                  `((,place . ,(lambda (handler form)
                                 (if (elcdbg-lab--open)
                                     (elcdbg-lab--emitting (elcdbg-lab--rule-name handler form "byte-compile")
                                                           form handler form)
                                   (byte-compile-normal-call form)))))))
              (elcdbg-lab--with-property 'byte-compile))
    (byte-compile-unfold-bcf
     . ,(lambda (unfold form)
          (if (elcdbg-lab--open)
              (elcdbg-lab--emitting "byte-compile-unfold-bcf" form unfold form)
            (byte-compile-normal-call (cons 'funcall form)))))
    ((cond . byte-compile)
     . ,(let ((wanted byte-compile-cond-use-jump-table))
          (lambda (handler form)
            (let ((byte-compile-cond-use-jump-table (and wanted (elcdbg-lab--open))))
              (when byte-compile-cond-use-jump-table
                (elcdbg-lab--fired "byte-compile-cond/jump-table"))
              (funcall handler form)))))))

;;; The peephole pass
;; Its rules are the clauses of one function.  That is read from its source, and
;; given a guard around the test of each.

(defun elcdbg-lab--try (clause)
  (and (elcdbg-lab--open) (setq elcdbg-lab--rule (car clause))))

(defun elcdbg-lab--tried (clause holds)
  (if holds (elcdbg-lab--fired (car clause) nil nil (cadr clause)) (setq elcdbg-lab--rule nil))
  holds)

(defun elcdbg-lab--map-in-buffer (change form)
  "Map CHANGE over the list FORM, whose text is at point, with point at each item."
  (save-excursion
    (forward-char)
    (mapcar (lambda (item)
              (forward-comment (buffer-size))
              (prog1 (funcall change item) (read (current-buffer))))
            form)))

(defun elcdbg-lab--guard-clause (clause file)
  (if (or (atom clause) (eq (car clause) t))
      clause
    (let ((entry (list (format "byte-optimize-lapcode/%d" (1+ (length elcdbg-lab--clauses)))
                       (format "%s:%d" file (line-number-at-pos)))))
      (push entry elcdbg-lab--clauses)
      `((and (elcdbg-lab--try ',entry) (elcdbg-lab--tried ',entry ,(car clause))) ,@(cdr clause)))))

(defun elcdbg-lab--guarded (form file)
  "Return FORM, which is at point in FILE, with its outermost `cond' clauses guarded."
  (cond ((not (and (eq (char-after) ?\() (consp form) (proper-list-p form))) form)
        ((eq (car form) 'cond)
         (elcdbg-lab--map-in-buffer (lambda (clause) (elcdbg-lab--guard-clause clause file)) form))
        (t (elcdbg-lab--map-in-buffer (lambda (part) (elcdbg-lab--guarded part file)) form))))

(defun elcdbg-lab--read-peephole ()
  (let* ((base (file-name-sans-extension (symbol-file 'byte-optimize-lapcode 'defun)))
         (file (locate-file base '("/") '(".el" ".el.gz")))
         (specials '(t)) (jka-compr-verbose nil) (form nil) (start nil))
    (with-temp-buffer
      (insert-file-contents file)
      (set-syntax-table emacs-lisp-mode-syntax-table)
      (while (not (and (eq (car-safe form) 'defun) (eq (cadr form) 'byte-optimize-lapcode)))
        (cond ((eq (car-safe form) 'defvar) (push (cadr form) specials))
              ((eq (car-safe form) 'eval-when-compile) (eval form t)))
        (forward-comment (buffer-size))
        (setq start (point) form (read (current-buffer))))
      (goto-char start)
      (setq form (elcdbg-lab--guarded form (file-name-nondirectory (concat base ".el")))))
    (elcdbg-lab--plainly '(compiler-macros)
                         (lambda ()
                           (let ((lexical-binding t))
                             (eval (macroexpand-all `#'(lambda ,@(cddr form))) specials))))))

(defvar elcdbg-lab--peephole 'unread "The guarded pass with any advice that it had, or nil.")

(defun elcdbg-lab--guard-peephole ()
  (let ((guarded (ignore-errors (elcdbg-lab--read-peephole)))
        (old (symbol-function 'byte-optimize-lapcode)))
    (setq elcdbg-lab--peephole
          (and guarded elcdbg-lab--clauses (advice--subst-main old guarded)))))

(defun elcdbg-lab--peephole-gates ()
  (when (eq elcdbg-lab--peephole 'unread) (elcdbg-lab--guard-peephole))
  `((byte-optimize-lapcode
     . ,(lambda (pass lap &rest rest)
          (cond (elcdbg-lab--peephole (apply elcdbg-lab--peephole lap rest))
                ((elcdbg-lab--open) (elcdbg-lab--fired "byte-optimize-lapcode") (apply pass lap rest))
                (t lap))))))

;;; What --compile-with has changed

(defun elcdbg-lab--patch-gates (stage)
  "Count the calls of each patched function in STAGE; past the limit, call the original."
  (mapcar (lambda (patch)
            (let* ((now (elcdbg-lab--at (car patch)))
                   (new (if (advice--p now) (advice--car now) now))
                   (rule (symbol-name (if (symbolp new) new (caar patch)))))
              (cons (car patch)
                    (lambda (patched &rest arguments)
                      (cond ((not (eq elcdbg-lab--stage stage)) (apply patched arguments))
                            ((not (elcdbg-lab--open)) (apply (cdr patch) arguments))
                            ((and (eq stage 'code-generation) (symbolp (car-safe (car arguments))))
                             (apply #'elcdbg-lab--emitting rule (car arguments) patched arguments))
                            (t (elcdbg-lab--fired rule)
                               (apply #'elcdbg-lab--under rule patched arguments)))))))
          elcdbg-lab--patches))

(defun elcdbg-lab--gates (stage kind)
  (let ((key (list stage kind)))
    (cdr (or (assoc key elcdbg-lab--gates)
             (car (push (cons key (cond ((eq kind 'patches) (elcdbg-lab--patch-gates stage))
                                        ((eq kind 'effects) '((byte-optimize-form . elcdbg-lab--for-effect)))
                                        ((eq kind 'walk) (elcdbg-lab--walk-gates))
                                        ((not (eq kind 'rules)) nil)
                                        ((eq stage 'compiler-macro) (elcdbg-lab--macro-gates))
                                        ((eq stage 'optimizer) (elcdbg-lab--optimizer-gates))
                                        ((eq stage 'code-generation) (elcdbg-lab--generator-gates))
                                        ((eq stage 'peephole) (elcdbg-lab--peephole-gates))))
                        elcdbg-lab--gates))))))
