;;; turnstile.el --- shares an uninterned symbol between top-level forms  -*- lexical-binding: t -*-

(defmacro turnstile-define (name)
  (let ((count (intern (format "%s--passes" name))))
    `(progn
       (defvar ,count 0)
       (defun ,name ()
         (setq ,count (1+ ,count))))))

(turnstile-define turnstile-east)
