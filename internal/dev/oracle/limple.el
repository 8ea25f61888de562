;;; limple.el --- Print the native compiler's first LIMPLE  -*- lexical-binding: t -*-

;; Each function is printed as (FUNCTION (BLOCK INSTRUCTION...)...), less its
;; comments.  A slot is [N] and an immediate is (quote VALUE).  A function
;; that Emacs refuses has no blocks.

(require 'comp)
(require 'byte-opt)

(defvar comp-pass)
(defvar print-symbols-bare)

(defvar limple--output (generate-new-buffer " limple"))

(defun limple--name (suffix)
  "Return the compiler's function for SUFFIX, which Emacs 30 made private."
  (seq-find #'fboundp (list (intern (concat "comp--" suffix)) (intern (concat "comp-" suffix)))))

(defun limple--operand (x)
  (cond ((consp x) (mapcar #'limple--operand x))
        ((not (comp-mvar-p x)) x)
        ((comp-mvar-slot x) (vector (comp-mvar-slot x)))
        (t (list 'quote (comp-cstr-imm x)))))

(defun limple--instruction (insn)
  (if (eq (car insn) 'setimm)
      (list 'setimm (limple--operand (nth 1 insn)) (list 'quote (nth 2 insn)))
    (limple--operand insn)))

(defun limple--whole (func)
  "Return the byte-code of FUNC, with the constants that its LAP has.
A closure's vector lacks the captured variables, which the LAP numbers."
  (let* ((parts (append (comp-func-byte-func func) nil))
         (captured (cl-loop for (op . operand) in (comp-func-lap func)
                            when (memq op '(byte-constant byte-varref byte-varset byte-varbind))
                            maximize (let ((index (if (consp operand) (cdr operand) operand)))
                                       (- (1+ (or index 0)) (length (nth 2 parts)))))))
    (when (and captured (> captured 0))
      (setf (nth 2 parts) (vconcat (number-sequence 0 (1- captured)) (nth 2 parts))))
    (apply #'make-byte-code parts)))

(defun limple--print (func)
  (let ((print-circle t) (print-gensym t) (print-escape-newlines t)
        (print-length nil) (print-level nil) (print-symbols-bare t)
        (standard-output limple--output))
    (prin1 (cons (limple--whole func)
                 (cl-loop for name being the hash-keys of (comp-func-blocks func) using (hash-values block)
                          collect (cons name (cl-loop for insn in (comp-block-insns block)
                                                      unless (eq (car insn) 'comment)
                                                      collect (limple--instruction insn))))))
    (terpri)))

(defun limple--of-source (file)
  "Compile FILE natively, but stop once it is LIMPLE."
  (let ((comp-passes (seq-take comp-passes 2))
        (byte-compile-warnings nil)
        (comp-post-pass-hooks
         (list (list (limple--name "limplify")
                     (lambda (_)
                       (maphash (lambda (_ func) (when (comp-func-byte-func func) (limple--print func)))
                                (comp-ctxt-funcs-h comp-ctxt)))))))
    (native-compile file)))

(defun limple--lap (function)
  "Disassemble FUNCTION into LAP whose labels are pcs, as the compiler leaves them."
  (let* ((constants (aref function 2))
         (code (byte-decompile-bytecode (string-as-unibyte (aref function 1)) constants))
         (pc 0) (lap nil))
    (dolist (item code)
      (pcase item
        ((pred integerp) (setq pc item))
        (`(TAG . ,_) (setcar (cdr item) pc) (push item lap))
        (_ (push item lap))))
    (dolist (item lap)
      ;; The disassembler copies each jump table, and fills it with tags.
      (pcase item
        (`(byte-constant ,(and (pred hash-table-p) table) . ,_)
         (unless (seq-position constants table #'eq)
           (maphash (lambda (key tag) (puthash key (nth 1 tag) table)) table)))))
    (nreverse lap)))

(defun limple--of-function (function)
  "Give the byte-code of FUNCTION to the native compiler's first pass."
  (let* ((args (aref function 0))
         (func (if (integerp args)
                   (make-comp-func-l :args (funcall (limple--name "decrypt-arg-list") args nil))
                 (make-comp-func-d :lambda-list args)))
         (comp-ctxt (make-comp-ctxt))
         (debug-on-error nil))
    (setf (comp-func-byte-func func) function
          (comp-func-frame-size func) (1+ (aref function 3))
          (comp-func-speed func) native-comp-speed)
    (condition-case nil
        (progn (setf (comp-func-lap func) (limple--lap function))
               (funcall (limple--name "limplify-function") func))
      ;; An obsolete opcode.
      ((native-ice cl-assertion-failed) (clrhash (comp-func-blocks func))))
    (limple--print func)))

(defun limple--walk (object seen)
  "Print each code object in OBJECT that is not in the table SEEN."
  (while (and (or (consp object) (vectorp object) (byte-code-function-p object))
              (not (gethash object seen)))
    (puthash object t seen)
    (pcase object
      ((pred byte-code-function-p) (limple--of-function object))
      (`(byte-code ,(and (pred stringp) code) ,constants ,depth)
       (limple--of-function (make-byte-code nil code constants depth))))
    (if (consp object)
        (limple--walk (pop object) seen)
      (mapc (lambda (part) (limple--walk part seen)) object))))

(defun limple--of-compiled (file)
  ;; The disassembler gives labels no stack depth, which handlers assert on.
  (advice-add (limple--name "emit-handler") :filter-args
              (lambda (args) (cons (cons (caar args) (+ 2 (comp-limplify-sp comp-pass))) (cdr args))))
  (with-temp-buffer
    (let ((coding-system-for-read 'utf-8-emacs-unix))
      (insert-file-contents file))
    (goto-char (point-max))
    (insert "\nlimple--end")
    (goto-char (point-min))
    (let ((seen (make-hash-table :test 'eq)) form)
      (while (not (eq (setq form (read (current-buffer))) 'limple--end))
        (limple--walk form seen)))))

(defun limple-main ()
  "Write to the first file on the command line the LIMPLE of the second."
  (let ((target (pop command-line-args-left))
        (file (pop command-line-args-left)))
    (if (string-suffix-p ".elc" file) (limple--of-compiled file) (limple--of-source file))
    (with-current-buffer limple--output
      (let ((coding-system-for-write 'utf-8-emacs-unix))
        (write-region nil nil target nil 'quietly)))))
