;;; places.el --- where each form stands in the source  -*- lexical-binding: t -*-

;; The three Lisp files here advise the byte compiler so that it says, for each
;; instruction, which form it came from and which variables are in reach.  They
;; change nothing that it emits.  What is loaded does, so they load no library.

(defmacro elcdbg-map--struct (name &rest fields)
  "Define elcdbg-NAME, which makes a vector of FIELDS, and elcdbg-NAME-FIELD.
An accessor stores its second argument, if it has one."
  (let ((index -1))
    `(progn
       (defmacro ,(intern (format "elcdbg-%s" name)) (&rest values)
         (cons 'vector (append values (make-list (- ,(length fields) (length values)) nil))))
       ,@(mapcar (lambda (field)
                   (setq index (1+ index))
                   `(defmacro ,(intern (format "elcdbg-%s-%s" name field)) (object &rest value)
                      (if value (list 'aset object ,index (car value)) (list 'aref object ,index))))
                 fields))))

;; A node is an object as written.  EVALUATED marks a list that proved to be a form.
(elcdbg-map--struct node start end parent datum children evaluated atoms)

;; A tag follows a form through the compiler's rewrites.  SCOPE is the innermost
;; variable around the form.  If it binds VARIABLES, INNER is the scope of its body.
(elcdbg-map--struct tag node scope variables inner)

(defvar elcdbg-map--tags (make-hash-table :test 'eq) "Each form's tag.")
(defvar elcdbg-map--atoms (make-hash-table :test 'eq)
  "The nodes of the top-level form's symbols, by position and by symbol.")
(defvar elcdbg-map--bounds nil "The node of the innermost form being worked on.")

(defalias 'elcdbg-map--bare (if (fboundp 'bare-symbol) 'bare-symbol 'identity))

(defun elcdbg-map--skip-blanks ()
  (while (progn (skip-chars-forward "\0- \u00a0") (eq (char-after) ?\;))
    (forward-line 1)))

(defun elcdbg-map--scan (datum parent)
  "Move over the text of DATUM, tagging its lists, and return its node."
  (elcdbg-map--skip-blanks)
  (let ((node (elcdbg-node (point) nil parent datum)))
    (cond
     ((and (consp datum) (eq (char-after) ?\())
      (elcdbg-node-children node (elcdbg-map--scan-list datum node)))
     ((and (consp datum) (looking-at "['`]\\|,@?\\|#'"))
      (goto-char (match-end 0))
      (elcdbg-node-children node (list (elcdbg-map--scan (cadr datum) node))))
     (t
      (let ((text (read (current-buffer))))
        (when (and (symbolp text) (intern-soft text))
          (or (eq text datum) (error "Out of step with the reader"))
          (puthash text node elcdbg-map--atoms)
          (puthash (elcdbg-node-start node) node elcdbg-map--atoms)))))
    (elcdbg-node-end node (point))
    (when (consp datum)
      (puthash datum (elcdbg-tag node) elcdbg-map--tags))
    node))

(defun elcdbg-map--scan-list (list node)
  (forward-char)
  (let (children)
    (while (progn (elcdbg-map--skip-blanks) (not (eq (char-after) ?\))))
      (if (not (looking-at "\\.[\0- \"';([#?`,]"))
          (push (elcdbg-map--scan (pop list) node) children)
        (forward-char)
        (push (elcdbg-map--scan list node) children)))
    (forward-char)
    (nreverse children)))

(defvar read-with-symbol-positions)
(defvar lread--unescaped-character-literals)

(defun elcdbg-map--read (form start)
  "Return the node of FORM, which was read between START and point."
  (clrhash elcdbg-map--tags)
  (clrhash elcdbg-map--atoms)
  (let ((end (point))
        (read-with-symbol-positions nil)
        (lread--unescaped-character-literals nil))
    (save-excursion
      (save-match-data
        (goto-char start)
        (elcdbg-map--skip-blanks)
        (setq start (point))
        (let ((node (condition-case nil (elcdbg-map--scan form nil) (error nil))))
          ;; Syntax such as #1# leaves only the whole form with a place.
          (if (and node (= (point) end))
              node
            (clrhash elcdbg-map--tags)
            (elcdbg-node start end)))))))

(defun elcdbg-map--within (node outer)
  "Return NODE if it lies in OUTER.
One that does not was put there by a macro or by inlining."
  (and node outer
       (<= (elcdbg-node-start outer) (elcdbg-node-start node))
       (<= (elcdbg-node-end node) (elcdbg-node-end outer))
       node))

(defun elcdbg-map--around (a b)
  "Return the smallest form that holds the nodes A and B, or else B."
  (while (and a (not (and (elcdbg-map--within b a) (elcdbg-node-evaluated a))))
    (setq a (elcdbg-node-parent a)))
  (or a b))

(defun elcdbg-map--node (form)
  "Return the node of FORM if it has one in the bounds, else the bounds."
  (let ((tag (and (consp form) (gethash form elcdbg-map--tags))))
    (or (and tag (elcdbg-map--within (elcdbg-tag-node tag) elcdbg-map--bounds))
        elcdbg-map--bounds)))

(defun elcdbg-map--retag (form tag)
  "Return FORM with TAG, in a fresh cons: a macro may give the same one again."
  (setq form (cons (car form) (cdr form)))
  (puthash form tag elcdbg-map--tags)
  form)

(defun elcdbg-map--expand (expand form)
  "Hand FORM's place on to its expansion."
  (let ((tag (and (consp form) (gethash form elcdbg-map--tags))))
    (if (not tag)
        (funcall expand form)
      (let ((elcdbg-map--bounds (elcdbg-tag-node tag)))
        (when elcdbg-map--bounds
          (elcdbg-node-evaluated elcdbg-map--bounds t))
        (let* ((new (funcall expand form))
               (own (and (consp new) (gethash new elcdbg-map--tags))))
          (if (or (atom new) (eq new form)
                  (and own (elcdbg-map--within (elcdbg-tag-node own) elcdbg-map--bounds)))
              new
            (elcdbg-map--retag new tag)))))))

;;; Atoms have no identity, so their places must be inferred.

(defun elcdbg-map--loose-atoms (nodes)
  "Return the atoms among NODES and in those of their lists that are no forms."
  (mapcan (lambda (node)
            (cond ((atom (elcdbg-node-datum node)) (list node))
                  ((not (elcdbg-node-evaluated node))
                   (elcdbg-map--loose-atoms (elcdbg-node-children node)))))
          nodes))

(defun elcdbg-map--operands (node)
  "Return the children of the form NODE but for its head and what it binds."
  (let ((rest (cdr (elcdbg-node-children node)))
        (head (car-safe (elcdbg-node-datum node))))
    (cond ((null rest) nil)
          ((memq head '(let let*))
           (append (mapcan (lambda (clause) (copy-sequence (cdr (elcdbg-node-children clause))))
                           (elcdbg-node-children (car rest)))
                   (cdr rest)))
          ((memq head '(lambda condition-case setq)) (cdr rest))
          ((memq head '(defun defsubst defmacro)) (cddr rest))
          (t rest))))

(defun elcdbg-map--only-atom (atom node)
  "Return the one place in the form NODE from which ATOM can have come."
  (let ((head (car-safe (elcdbg-node-datum node)))
        found)
    (dolist (candidate (or (elcdbg-node-atoms node)
                           (elcdbg-node-atoms node (elcdbg-map--loose-atoms (elcdbg-map--operands node)))))
      (when (equal (elcdbg-node-datum candidate) atom)
        (push candidate found)))
    (and found (null (cdr found))
         ;; Macros make up constants of their own, and the compiler makes up nil.
         (let ((last (eq (car found) (car (last (elcdbg-node-children node))))))
           (cond ((null atom) (and last (memq head '(defun lambda progn if))))
                 ((or (numberp atom) (eq atom t)) (or last (not (macrop head))))
                 (t t)))
         (car found))))

(defun elcdbg-map--positioned (symbol)
  "Return the node of SYMBOL, where the reader gave it a position in the bounds."
  (and (fboundp 'symbol-with-pos-p) (symbol-with-pos-p symbol)
       (let ((node (gethash (symbol-with-pos-pos symbol) elcdbg-map--atoms)))
         (and node (eq (elcdbg-node-datum node) symbol)
              (elcdbg-map--within node elcdbg-map--bounds)))))

(defun elcdbg-map--narrowest (form)
  "Return the narrowest node in the bounds that FORM is known to come from."
  (let ((node (elcdbg-map--positioned (if (consp form) (car form) form))))
    (or (cond ((null elcdbg-map--bounds) nil)
              ((atom form) (or node (elcdbg-map--only-atom form elcdbg-map--bounds)))
              ;; A macro such as `thread-first' rebuilds a call around its head.
              ((and node (elcdbg-node-parent node))
               (let ((call (elcdbg-node-parent node)))
                 (if (eq node (car (elcdbg-node-children call))) call node))))
        elcdbg-map--bounds)))

(advice-add 'macroexp--expand-all :around #'elcdbg-map--expand)
