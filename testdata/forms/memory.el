;;; What shows of the garbage collector -*- lexical-binding: t -*-

(let* ((ran nil) (before gcs-done) (post-gc-hook (list (lambda () (setq ran t)))))
  (garbage-collect)
  (list ran (> gcs-done before)))
(garbage-collect-maybe -1)
(let ((finalizer (make-finalizer #'ignore))) (list (type-of finalizer) (prin1-to-string finalizer)))
(make-finalizer 1)
