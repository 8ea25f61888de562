;;; scopes.el --- which variable each name means  -*- lexical-binding: t -*-

;; The optimiser drops and renames variables, so the compiler's own list of
;; names would let an outer variable show through an inner one.  Scopes are
;; therefore noted earlier, during closure conversion, and travel in the tags.

;; OUTER is the variable bound before this one, and BEFORE the scope of its
;; initial value.  That value may be a LITERAL, (VALUE), or the variable ALIAS.
;; One that is UNUSED gets a slot, but not its value.
(elcdbg-map--struct variable id symbol outer before shown assigned dynamic literal alias unused)

;; ENV is closure conversion's account of where outer variables are.
(elcdbg-map--struct lambda node outer scope arguments env literals)

(defvar elcdbg-map--variables nil "Every variable, latest first.")
(defvar elcdbg-map--scope nil "The innermost variable in reach.")
(defvar elcdbg-map--open nil "The variables of the enclosing `let' forms.")
(defvar elcdbg-map--awaited nil "The subforms yet to be converted, as (FORM . SCOPE).")
(defvar elcdbg-map--lambda nil "The function being converted or compiled.")
(defvar elcdbg-map--lambdas (make-hash-table :test 'eq) "Each function, by its converted body.")

(defun elcdbg-map--lookup (symbol scope)
  (while (and scope (not (eq (elcdbg-variable-symbol scope) symbol)))
    (setq scope (elcdbg-variable-outer scope)))
  scope)

(defun elcdbg-map--declare (symbol outer before)
  "Return a new variable.  It is shown unless a macro made up its name."
  (setq symbol (elcdbg-map--bare symbol))
  (let ((id (if elcdbg-map--variables (1+ (elcdbg-variable-id (car elcdbg-map--variables))) 1)))
    (car (push (elcdbg-variable id symbol outer before (and (gethash symbol elcdbg-map--atoms) t))
               elcdbg-map--variables))))

(defun elcdbg-map--note-initial (variable form)
  "Note the value of VARIABLE, should FORM let the optimiser do without it."
  (cond ((macroexp-const-p form)
         (elcdbg-variable-literal variable (list (if (consp form) (cadr form) form)))
         (when elcdbg-map--lambda
           (elcdbg-lambda-literals elcdbg-map--lambda
                                   (cons variable (elcdbg-lambda-literals elcdbg-map--lambda)))))
        ((symbolp form)
         (elcdbg-variable-alias variable (elcdbg-map--lookup form (elcdbg-variable-before variable))))))

(defun elcdbg-map--await (forms scope)
  (dolist (form forms)
    (push (cons form scope) elcdbg-map--awaited)))

(defun elcdbg-map--enter-let (form tag)
  (let ((scope elcdbg-map--scope) variables)
    (dolist (clause (cadr form))
      (let ((symbol (if (consp clause) (car clause) clause))
            (initial (car-safe (cdr-safe clause)))
            (before (if (eq (car form) 'let*) scope elcdbg-map--scope)))
        (when (symbolp symbol)
          (setq scope (elcdbg-map--declare symbol scope before))
          (elcdbg-variable-dynamic scope (special-variable-p symbol))
          (elcdbg-map--note-initial scope initial)
          (elcdbg-map--await (list initial) before)
          (push scope variables))))
    (elcdbg-map--await (cddr form) scope)
    (setq elcdbg-map--open (append variables elcdbg-map--open))
    (elcdbg-tag-variables tag (nreverse variables))
    (elcdbg-tag-inner tag scope)))

(defun elcdbg-map--enter-handlers (form tag)
  (let ((variable (elcdbg-map--declare (cadr form) elcdbg-map--scope elcdbg-map--scope)))
    (elcdbg-map--await (list (nth 2 form)) elcdbg-map--scope)
    (dolist (handler (nthcdr 3 form))
      (elcdbg-map--await (cdr-safe handler) variable))
    (elcdbg-tag-variables tag (list variable))))

(defun elcdbg-map--note-assignments (pairs)
  (while pairs
    (let ((variable (elcdbg-map--lookup (car pairs) elcdbg-map--scope)))
      (when variable
        (elcdbg-variable-assigned variable t)
        (dolist (other elcdbg-map--open)
          (when (eq (elcdbg-variable-alias other) variable)
            (elcdbg-variable-alias other nil)))))
    (setq pairs (cddr pairs))))

(defun elcdbg-map--note-unused (variables clauses)
  "Mark those of VARIABLES whose converted CLAUSES throw the value away."
  (dolist (clause clauses)
    (when (and variables (eq (car-safe clause) (elcdbg-variable-symbol (car variables))))
      (let ((initial (cadr clause)))
        (elcdbg-variable-unused (pop variables) (and (memq (car-safe initial) '(ignore progn))
                                                     (not (gethash initial elcdbg-map--tags))))))))

(defun elcdbg-map--scope-of (form)
  "Return the scope of FORM, the next subform to be converted."
  (let ((entry (assq form elcdbg-map--awaited)))
    (if (not entry)
        elcdbg-map--scope
      (setq elcdbg-map--awaited (cdr (memq entry elcdbg-map--awaited)))
      (cdr entry))))

(defun elcdbg-map--convert (convert form env extend)
  (let ((elcdbg-map--scope (elcdbg-map--scope-of form)))
    (if (atom form)
        (funcall convert form env extend)
      (let* ((elcdbg-map--bounds (elcdbg-map--node form))
             (elcdbg-map--open elcdbg-map--open)
             (elcdbg-map--awaited nil)
             (tag (elcdbg-tag elcdbg-map--bounds elcdbg-map--scope)))
        (cond ((not lexical-binding))
              ((memq (car form) '(let let*)) (elcdbg-map--enter-let form tag))
              ((eq (car form) 'setq) (elcdbg-map--note-assignments (cdr form)))
              ((and (eq (car form) 'condition-case) (cadr form) (symbolp (cadr form)))
               (elcdbg-map--enter-handlers form tag)))
        (setq elcdbg-map--awaited (nreverse elcdbg-map--awaited))
        (let ((new (funcall convert form env extend)))
          (when (elcdbg-tag-inner tag)
            (elcdbg-map--note-unused (elcdbg-tag-variables tag) (cadr new)))
          (if (consp new) (elcdbg-map--retag new tag) new))))))

(defun elcdbg-map--convert-body (convert arguments body env parent)
  (let* ((outer (elcdbg-map--scope-of parent))
         (elcdbg-map--scope outer)
         (elcdbg-map--awaited nil)
         (elcdbg-map--bounds (if (eq (car-safe parent) 'function)
                                 (elcdbg-map--node parent)
                               elcdbg-map--bounds))
         variables)
    (dolist (symbol (and lexical-binding arguments))
      (when (and (symbolp symbol) (not (memq symbol '(&optional &rest))))
        (setq elcdbg-map--scope (elcdbg-map--declare symbol elcdbg-map--scope outer))
        (elcdbg-variable-shown elcdbg-map--scope (and (intern-soft (elcdbg-map--bare symbol)) t))
        (push elcdbg-map--scope variables)))
    (let* ((elcdbg-map--lambda (elcdbg-lambda elcdbg-map--bounds outer elcdbg-map--scope variables env))
           (new (funcall convert arguments body env parent)))
      (when new
        (puthash new elcdbg-map--lambda elcdbg-map--lambdas))
      new)))

;;; The optimiser

(defvar elcdbg-map--rewriting nil "The tag of the form that is being rewritten, over and over.")

(defun elcdbg-map--optimize (optimize &rest arguments)
  (let ((elcdbg-map--rewriting nil))
    (apply optimize arguments)))

(defun elcdbg-map--walk (walk form for-effect)
  (let* ((tag (setq elcdbg-map--rewriting
                    (or (and (consp form) (gethash form elcdbg-map--tags)) elcdbg-map--rewriting)))
         (new (funcall walk form for-effect)))
    (cond ((atom new) new)
          ;; A variable gave way to its value, which is written elsewhere.
          ((atom form) (elcdbg-map--retag new nil))
          ((gethash new elcdbg-map--tags) new)
          (t (puthash new tag elcdbg-map--tags)
             new))))

(defun elcdbg-map--rename (rename old new form)
  (let ((renamed (funcall rename old new form)))
    (when (consp renamed)
      (puthash renamed (gethash form elcdbg-map--tags) elcdbg-map--tags))
    renamed))

(advice-add 'cconv-convert :around #'elcdbg-map--convert)
(advice-add 'cconv--convert-funcbody :around #'elcdbg-map--convert-body)
(advice-add 'byte-optimize-form :around #'elcdbg-map--optimize)
(advice-add 'byte-optimize-form-code-walker :around #'elcdbg-map--walk)
(advice-add 'byte-optimize--rename-var :around #'elcdbg-map--rename)
