;;; concurrent.el --- runs trees of programs and threads  -*- lexical-binding: t -*-

;; A tree's value does not depend on how its parts are scheduled.  Each program
;; that it starts adds a line to the file "started".

(defvar co-level 0)
(defvar co-count 0)
(defvar co-lock (make-mutex "count"))

(defun co-script (script) (list "sh" "-c" (concat "echo >>started; " script)))

(defun co-text (value) (format "%S" value))

(defun co-await (box)
  (while (not (car box)) (accept-process-output nil 0.005))
  (cdr box))

(defun co-count ()
  (mutex-lock co-lock)
  (let ((old co-count))
    (thread-yield)
    (setq co-count (1+ old)))
  (mutex-unlock co-lock))

(defun co-filter (text type)
  "Send TEXT through a program, on a connection of TYPE."
  (let* ((box (cons nil nil))
         (got "")
         (p (make-process :name "co" :command (co-script "head -n 1 | tr a-z A-Z; exit 3") :connection-type type
                          :filter (lambda (_ output) (setq got (concat got output)))
                          :sentinel (lambda (_ event) (setcdr box event) (setcar box t)))))
    (process-send-string p (concat (substring text 0 (min 200 (length text))) "\n"))
    (let ((event (co-await box)))
      (list got event (process-exit-status p)))))

(defun co-callback (key tree)
  "Run TREE in the filter or sentinel, as KEY says, of a program."
  (let* ((box (cons nil nil))
         (once nil)
         (level co-level)
         (p (make-process :name "co" :command (co-script "printf x") :connection-type 'pipe
                          key (lambda (_ _)
                                (unless once
                                  (setq once t)
                                  ;; Any thread that waits may be the one to call this.
                                  (setcdr box (let ((co-level level)) (co-guard tree)))
                                  (setcar box t))))))
    (prog1 (co-await box) (delete-process p))))

(defun co-guard (tree)
  (condition-case failure (co-run tree) (error (list 'failed (cdr failure)))))

(defun co-thread (tree) (make-thread (lambda () (co-guard tree))))

(defun co-handover (tree)
  (let* ((lock (make-mutex))
         (ready (make-condition-variable lock))
         (box nil)
         (maker (make-thread (lambda ()
                               (let ((value (co-guard tree)))
                                 (mutex-lock lock)
                                 (setq box (list value))
                                 (condition-notify ready)
                                 (mutex-unlock lock))))))
    (mutex-lock lock)
    (while (not box) (condition-wait ready))
    (mutex-unlock lock)
    (thread-join maker)
    box))

(defun co-run (tree)
  (let ((op (car tree)) (a (nth 1 tree)) (b (nth 2 tree)))
    (cond
     ((eq op 'level) co-level)
     ((eq op 'count) (co-count) 'counted)
     ((eq op 'sleep) (sleep-for 0.002) co-level)
     ((eq op 'kill) (let ((p (make-process :name "co" :command '("sleep" "60"))))
                      (delete-process p)
                      (list (process-status p) (process-exit-status p))))
     ((eq op 'call) (let ((text (co-text (co-run a))))
                      (with-temp-buffer
                        (list (apply #'call-process-region text nil "sh" nil t nil (cdr (co-script "tr a-m n-z; exit 1")))
                              (buffer-string)))))
     ((eq op 'pipe) (co-filter (co-text (co-run a)) 'pipe))
     ((eq op 'pty) (co-filter (co-text (co-run a)) 'pty))
     ((eq op 'filter) (co-callback :filter a))
     ((eq op 'sentinel) (co-callback :sentinel a))
     ((eq op 'let) (let ((co-level (1+ co-level))) (list (co-run a) co-level)))
     ((eq op 'buffer) (with-temp-buffer (insert "own") (list (co-run a) (buffer-string))))
     ((eq op 'fail) (error "Failed after %S" (co-run a)))
     ((eq op 'handover) (co-handover a))
     ((eq op 'both) (list (co-guard a) (co-run b)))
     ((eq op 'race) (let ((one (co-thread a)) (other (co-thread b)))
                      (list (thread-join one) (thread-join other)))))))

(defun co-main (tree)
  (setq co-count 0)
  (list (co-guard tree) co-count))
