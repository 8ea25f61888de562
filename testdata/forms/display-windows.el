;;; Windows  -*- lexical-binding: t; needs-library: t -*-

(defun dw-tree (&optional w)
  (setq w (or w (frame-root-window)))
  (append (list w (window-edges w) (window-normal-size w) (window-normal-size w t))
          (let (all (c (window-child w))) (while c (push (dw-tree c) all) (setq c (window-next-sibling c))) (nreverse all))))
(defun dw-try (f &rest args) (condition-case e (apply f args) (error e)))
(defun dw-lines (n) (switch-to-buffer "lines") (erase-buffer) (dotimes (i n) (insert (format "line %03d\n" i))) (goto-char 1))
(defun dw-view () (list (line-number-at-pos (window-start)) (line-number-at-pos)))

(list (selected-window) (minibuffer-window) (frame-root-window) (frame-first-window) (window-list nil t) (type-of (selected-window)) (old-selected-window))
(mapcar (lambda (f) (list f (dw-try f) (dw-try f (minibuffer-window)) (dw-try f 1)))
        '(window-buffer window-frame window-minibuffer-p window-parent window-top-child window-left-child window-next-sibling window-prev-sibling
          window-use-time window-total-height window-total-width window-pixel-width window-pixel-height window-new-total window-new-pixel window-new-normal
          window-left-column window-top-line window-pixel-left window-pixel-top window-body-height window-body-width window-text-height window-text-width
          window-mode-line-height window-header-line-height window-tab-line-height window-right-divider-width window-bottom-divider-width
          window-scroll-bar-width window-hscroll window-vscroll window-point window-old-point window-start window-end
          window-dedicated-p window-prev-buffers window-next-buffers window-parameters window-display-table window-margins window-fringes
          window-scroll-bars window-old-buffer window-old-pixel-width window-old-body-pixel-height window-combination-limit window-normal-size))
(list (split-window) (split-window nil 30 'right) (dw-tree))
(list (split-window nil 4 'above) (split-window (frame-root-window) -10 'left) (dw-tree))
(list (window-list) (window-list nil t (next-window)) (window-list-1 nil 'no) (next-window) (previous-window) (previous-window (frame-first-window) t))
(list (mapcar #'window-body-width (window-list)) (window-at 0 0) (window-at 79 23) (window-at 5 24) (window-at 100 100))
(mapcar (lambda (xy) (coordinates-in-window-p xy (selected-window))) '((12 . 5) (12 . 11) (35 . 5) (36 . 5) (0 . 0)))
(progn (enlarge-window 2) (shrink-window 3 t) (dw-tree))
(progn (balance-windows) (dw-tree))
(defvar dw-saved (current-window-configuration))
(let ((w (next-window))) (delete-window w) (list w (window-live-p w) (window-valid-p w) (window-buffer w) (dw-try #'select-window w) (dw-tree)))
(progn (delete-window) (list (selected-window) (dw-tree)))
(progn (delete-other-windows) (dw-tree))
(list (compare-window-configurations dw-saved (current-window-configuration)) (set-window-configuration dw-saved) (selected-window) (dw-tree)
      (compare-window-configurations dw-saved (current-window-configuration)) dw-saved (window-configuration-frame dw-saved) (type-of dw-saved))
(set-window-configuration 1)
(progn (delete-other-windows) (list (dw-try #'delete-window) (dw-try #'delete-window-internal (selected-window)) (dw-try #'split-window (minibuffer-window)) (dw-try #'split-window nil 100)))
(save-window-excursion (let ((window-combination-resize t)) (split-window) (split-window) (split-window)) (dw-tree))
(save-window-excursion (split-window) (let ((window-combination-limit t)) (split-window)) (list (dw-tree) (window-combination-limit (window-parent))))
(save-window-excursion (let ((state (progn (split-window nil 7) (window-state-get)))) (delete-other-windows) (window-state-put state) (mapcar #'window-edges (window-list))))

;; Buffers and points
(progn (dw-lines 100) (list (window-buffer) (mapcar #'car (window-prev-buffers)) (car (buffer-list)) buffer-display-count (frame-parameter nil 'buffer-list)))
(save-window-excursion
  (let ((other (split-window)))
    (set-window-point other 20) (goto-char 5) (insert "x")
    (list (window-point other) (with-selected-window other (prog1 (point) (goto-char 40))) (point) (window-point other) (get-buffer-window-list))))
(progn (goto-char 3) (save-window-excursion (goto-char 9) (switch-to-buffer "other")) (list (current-buffer) (point)))
(with-temp-buffer (save-window-excursion (set-window-point nil 30) (set-buffer "lines")) (list (buffer-name) (window-point)))
(save-window-excursion (list (pop-to-buffer "popped") (selected-window) (get-buffer-window "popped") (get-buffer-window "none") (progn (quit-window) (window-list))))
(save-window-excursion (display-buffer (get-buffer-create "doomed")) (kill-buffer "doomed") (window-list))
(progn (switch-to-buffer "doomed") (save-window-excursion (kill-buffer "doomed")) (window-buffer))
(save-window-excursion (set-window-dedicated-p nil t) (list (dw-try #'set-window-buffer nil "other") (set-window-dedicated-p nil 'soft) (set-window-buffer nil "other") (window-dedicated-p)))
(list (dw-try #'set-window-buffer nil "none") (dw-try #'set-window-buffer nil (with-temp-buffer (current-buffer))))
(list (set-window-parameter nil 'p 1) (save-window-excursion (set-window-parameter nil 'p 2)) (window-parameter nil 'p) (assq 'p (window-parameters)))
(save-window-excursion (list (set-window-margins nil 2 3) (window-margins) (window-body-width) (set-window-margins nil 100) (set-window-fringes nil 1 1) (set-window-scroll-bars nil 1) (set-window-vscroll nil 2) (set-window-hscroll nil -1) (scroll-left 5) (scroll-right) (scroll-left)))
(let ((header-line-format "h")) (list (window-body-height) (window-header-line-height) (let (mode-line-format) (window-body-height))))
(let (log) (let ((window-scroll-functions (list (lambda (&rest a) (push a log)))) (window-configuration-change-hook (list (lambda () (push 'change log)))) (buffer-list-update-hook (list (lambda () (push 'list log)))))
             (set-window-buffer nil "other") (select-window (selected-window)) (run-window-configuration-change-hook) log))
(save-window-excursion (with-output-to-temp-buffer "*Out*" (princ "text")) (mapcar #'window-buffer (window-list)))
(save-window-excursion (with-help-window "*Help*" (princ "text")) (with-current-buffer "*Help*" (list major-mode (buffer-string) (windowp (get-buffer-window)))))
(save-window-excursion (let ((w (display-buffer "other"))) (fit-window-to-buffer w) (window-total-height w)))

;; Scrolling
(progn (dw-lines 100) (list (set-window-start nil 19) (window-start) (window-end) (window-end nil t) (pos-visible-in-window-p 19) (posn-at-point) (window-text-pixel-size)))
(progn (forward-line 50) (mapcar (lambda (n) (recenter n) (dw-view)) '(nil 0 5 -1 (4) 100 -100)))
(progn (recenter 10) (mapcar (lambda (n) (list (move-to-window-line n) (dw-view))) '(nil 0 3 -1 100)))
(progn (dw-lines 100) (set-window-start nil 1) (mapcar (lambda (n) (list (dw-try #'scroll-up n) (dw-view))) '(nil 1 -3 - -5 nil nil nil nil nil nil)))
(mapcar (lambda (n) (list (dw-try #'scroll-down n) (dw-view))) '(nil 2 200))
(with-temp-buffer (recenter))
(list (dw-try #'other-window-for-scrolling) (save-window-excursion (split-window) (scroll-other-window 3) (window-start (next-window))))
(progn (erase-buffer) (insert (make-string 200 ?x) "\n\tb") (goto-char 1) (list (vertical-motion 1) (point) (vertical-motion 5) (point) (vertical-motion -2) (point) (vertical-motion '(3 . 1)) (point) (count-screen-lines) (window-text-pixel-size)))
(save-window-excursion (with-temp-buffer (switch-to-buffer (current-buffer)) (insert "\n  two  \nsecond line \n\n")
  (mapcar (lambda (range) (apply #'window-text-pixel-size nil range)) '((t t) (4 6) (11 15) (4 12) (t 9) (12 t)))))
