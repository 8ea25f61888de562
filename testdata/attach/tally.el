;;; tally.el --- Lambdas for the native compiler  -*- lexical-binding: t -*-

(defvar tally-marks nil)
(defvar tally-map (make-sparse-keymap))

(defun tally-note (mark) (push mark tally-marks))

(defun tally-install ()
  "Put lambdas that differ only in their code on a hook and on keys."
  (add-hook 'post-self-insert-hook (lambda () (tally-note 'inserted)))
  (define-key tally-map "a" (lambda () (interactive) (insert "<first>")))
  (define-key tally-map "b" (lambda () (interactive) (insert "<second>")))
  (define-key tally-map "c" (lambda () (interactive) (insert (mapconcat (lambda (x) (format "%s" x)) tally-marks ","))))
  (global-set-key (kbd "C-c t") tally-map))

;;; tally.el ends here
