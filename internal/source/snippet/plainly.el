;;; plainly.el --- interpret with no help from the compiler  -*- lexical-binding: t -*-

;; Loading source applies compiler macros, and since Emacs 29 the interpreter has
;; closure conversion trim each closure.  A fault in either would be in both runs
;; of a comparison, or be laid at the wrong door.  WITHOUT lists what to leave out
;; while BODY is called: `compiler-macros' and `trimming'.

(lambda (without body)
  (let* ((expander (symbol-function 'macroexp--compiler-macro))
         (hook 'internal-make-interpreted-closure-function)
         (trimmer (and (boundp hook) (symbol-value hook))))
    (unwind-protect
        (progn
          (when (memq 'compiler-macros without)
            (fset 'macroexp--compiler-macro (lambda (_handler form) form)))
          (when (and trimmer (memq 'trimming without))
            (set hook nil))
          (funcall body))
      (fset 'macroexp--compiler-macro expander)
      (when trimmer (set hook trimmer)))))
