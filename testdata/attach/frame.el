;;; frame.el --- Fail in Emacs's debugger, and capture a frame of it  -*- lexical-binding: t -*-

(load (expand-file-name "../../lisp/elcdbg.el" (file-name-directory load-file-name)))

(defvar frame-depth 'outside)

(defun frame-inner (cell)
  (let ((frame-depth (list 'inner frame-depth)))
    (signal 'error (list (eq cell (cdr cell)) frame-depth (buffer-name)))))

(byte-compile 'frame-inner)

(defun frame-fail ()
  (interactive)
  (let ((cell (list 1)) (frame-depth 'caller) (debug-on-error t))
    (setcdr cell cell)
    (with-current-buffer "bytes" (frame-inner cell))))

(global-set-key (kbd "C-c f") #'frame-fail)
(setq elcdbg-program "true")
(defun elcdbg--open (file _flags) (rename-file file "~/frame.capture"))
