;;; turnstile.el --- shares an uninterned symbol between top-level forms  -*- lexical-binding: t -*-

(defmacro turnstile-define (name)
  (let ((count (make-symbol "turnstile-passes")))
    `(progn
       (defvar ,count 0)
       (defun ,name ()
         (setq ,count (1+ ,count))))))

(turnstile-define turnstile-east) ; want warning uninterned-name: uninterned variable turnstile-passes

; try (turnstile-east) => 1
