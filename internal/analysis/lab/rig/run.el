;;; run.el --- load code and evaluate an expression  -*- lexical-binding: t -*-

(defun elcdbg-lab-prepare (home folders autoloads libraries)
  (elcdbg-lab--furnish home folders autoloads libraries)
  nil)

(defvar elcdbg-lab--seen nil "What `elcdbg-lab-see' was given, as text, latest first.")

(defun elcdbg-lab-see (key value)
  "Note a VALUE that can be read back under the number KEY, and return it."
  (when (< (or (get 'elcdbg-lab-see key) 0) 32)
    (put 'elcdbg-lab-see key (1+ (or (get 'elcdbg-lab-see key) 0)))
    (let ((text (elcdbg-lab--print value t)))
      (unless (or (> (length text) 2000) (string-match-p "#[<[:0-9]\\|(closure " text))
        (push (list key text) elcdbg-lab--seen))))
  value)

(defun elcdbg-lab--load (name text)
  "Load the file NAME, or TEXT as if it were that."
  (if (not text)
      (let ((load-no-native t)) (load name nil t t))
    (let ((buffer (generate-new-buffer " *program*" t))
          (load-file-name name) (load-true-file-name name) (load-in-progress t))
      (with-current-buffer buffer (insert text))
      (unwind-protect (eval-buffer buffer nil name)
        (kill-buffer buffer)))))

(defvar elcdbg-lab--turns 0 "How many the loops have made.")
(defvar elcdbg-lab--most-turns 0)
(defalias 'elcdbg-lab--while (symbol-function 'while))

(defun elcdbg-lab--counting-turns (most body)
  "Call BODY, which may make MOST turns of interpreted loops, or any number if that is 0.
That ends an endless one sooner than a time limit, and with no loss of this Emacs."
  (setq elcdbg-lab--turns 0 elcdbg-lab--most-turns most)
  (unwind-protect
      (catch 'elcdbg-lab--endless
        (when (> most 0)
          (fset 'while (cons 'macro (lambda (test &rest forms)
                                      `(elcdbg-lab--while
                                        (if (> (setq elcdbg-lab--turns (1+ elcdbg-lab--turns)) elcdbg-lab--most-turns)
                                            (throw 'elcdbg-lab--endless '("stopped"))
                                          ,test)
                                        ,@forms)))))
        (funcall body))
    (fset 'while (symbol-function 'elcdbg-lab--while))))

(defun elcdbg-lab-run (name text expression without names turns)
  "Load NAME or TEXT, evaluate EXPRESSION, and say how that went.
WITHOUT is as in plainly.el, and NAMES are what the code defines.
TURNS is as in `elcdbg-lab--counting-turns'."
  (setq elcdbg-lab--seen nil)
  (setplist 'elcdbg-lab-see nil)
  (let* ((output (generate-new-buffer " *output*" t))
         (outcome
          (elcdbg-lab--tidily
           names
           (lambda ()
             (when elcdbg-lab--trimmer
               (set 'internal-make-interpreted-closure-function elcdbg-lab--trimmer))
             (prog1 (condition-case failure
                        (save-current-buffer
                          (elcdbg-lab--plainly
                           without
                           (lambda ()
                             (elcdbg-lab--counting-turns
                              turns
                              (lambda ()
                                (let ((standard-output #'ignore))
                                  (elcdbg-lab--load (elcdbg-lab--name name) text))
                                (let ((standard-output output))
                                  (cons "value" (eval (car (read-from-string expression)) t))))))))
                      (t (cons "error" failure)))
               (when elcdbg-lab--trimmer
                 (set 'internal-make-interpreted-closure-function nil))))))
         (description (elcdbg-lab--describe (cdr outcome))))
    (prog1 (list :kind (car outcome) :text (car description) :shape (nth 1 description)
                 :output (with-current-buffer output (buffer-substring-no-properties 1 (point-max)))
                 :seen (reverse elcdbg-lab--seen) :turns elcdbg-lab--turns)
      (kill-buffer output))))

(defun elcdbg-lab-expand (name text form names)
  "Load TEXT as the file NAME, and expand the macro call FORM once."
  (elcdbg-lab--tidily
   names
   (lambda ()
     (elcdbg-lab--load (elcdbg-lab--name name) text)
     (let* ((lexical-binding t) (call (car (read-from-string form))) (expansion (macroexpand-1 call)))
       (unless (eq expansion call)
         (list :text (elcdbg-lab--print (elcdbg-lab--interned expansion (make-hash-table :test 'eq)))))))))

(defun elcdbg-lab--interned (form names)
  "Return FORM with a fresh interned symbol for each uninterned one."
  (cond ((consp form)
         (cons (elcdbg-lab--interned (car form) names) (elcdbg-lab--interned (cdr form) names)))
        ((and (symbolp form) (not (eq form (intern-soft (symbol-name form)))))
         (or (gethash form names) (puthash form (intern (symbol-name (gensym "v-"))) names)))
        (t form)))

(defun elcdbg-lab-load-as (file name)
  "Load the compiled FILE, which is to take itself for NAME."
  (let ((load-no-native t)
        (load-read-function (lambda (stream)
                              (when (equal load-file-name (elcdbg-lab--name file))
                                (setq load-file-name (elcdbg-lab--name name)))
                              (read stream))))
    (load (elcdbg-lab--name file) nil t t)))
