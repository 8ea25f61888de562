;;; The obsolete opcodes of output buffers  -*- lexical-binding: t; needs-library: t -*-

(defvar op-shown nil)
(let ((temp-buffer-show-function #'(lambda (b) (setq op-shown b))))
  (list (funcall #[0 "\300\220\301\302!\221\207" ["op-out" princ "text"] 3])
        op-shown standard-output (progn (set-buffer "op-out") (buffer-string))))
(funcall #[0 "\300\220\300\221\207" [1] 2])
