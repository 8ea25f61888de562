;;; The frame, its terminal and what batch Emacs says of the display  -*- lexical-binding: t; needs-library: t -*-

(defun df-try (f &rest args) (condition-case e (apply f args) (error e)))

(list (frame-list) (visible-frame-list) (framep (selected-frame)) (framep nil) (frame-live-p (selected-frame)) (type-of (selected-frame)) (next-frame) (previous-frame) (select-frame (selected-frame)))
(frame-parameters)
(mapcar (lambda (f) (list f (df-try f) (df-try f 1)))
        '(window-system frame-text-height frame-text-width frame-text-cols frame-text-lines frame-total-cols frame-total-lines
          frame-native-width frame-native-height frame-internal-border-width frame-child-frame-border-width frame-scroll-bar-width frame-scroll-bar-height
          frame-fringe-width frame-right-divider-width frame-bottom-divider-width frame-position frame-parent frame-focus
          frame-pointer-visible-p frame-scale-factor frame-window-state-change raise-frame lower-frame iconify-frame make-frame-visible make-frame-invisible
          frame-terminal frame-selected-window frame-root-window frame-old-selected-window delete-frame redraw-frame
          terminal-name terminal-live-p terminal-parameters tty-type tty-display-color-p tty-display-color-cells tty-top-frame controlling-tty-p delete-terminal))
(list (frame-char-width) (frame-char-height) (tool-bar-pixel-width) (mouse-position) (mouse-pixel-position) (last-nonminibuffer-frame) (old-selected-frame) (terminal-list) (frame-visible-p (selected-frame)) (frame-ancestor-p nil nil))
(list (display-graphic-p) (display-color-p) (display-images-p) (display-mouse-p) (display-pixel-width) (frame-width) (frame-height) (char-displayable-p ?é))
(mapcar (lambda (p) (frame-parameter nil p)) '(name font foreground-color background-mode display-type tty left visibility explicit-name width minibuffer))
(frame-parameter nil 1)
(progn (modify-frame-parameters nil '((a . 1) (b . 2) (a . 3) (name . "Named"))) (list (frame-parameters) (selected-frame)))
(list (df-try #'set-frame-parameter nil 'name "F2") (df-try #'set-frame-parameter nil 'name 1) (df-try #'modify-frame-parameters nil '(1)) (df-try #'set-frame-parameter nil 'minibuffer nil))
(list (set-terminal-parameter nil 'a 1) (set-terminal-parameter nil 'a 2) (terminal-parameter (selected-frame) 'a) (df-try #'terminal-parameter nil 1))
(df-try #'make-terminal-frame nil)
(list (format-mode-line "%b") (redisplay) (redraw-display) (ding) (force-window-update) (force-window-update (selected-window)) (force-window-update "none") (line-pixel-height) (internal-show-cursor-p) (line-number-display-width) (window-line-height))
(list (font-family-list) (fontp 1) (internal-char-font nil ?a) (clear-font-cache) (clear-face-cache) (current-bidi-paragraph-direction))
(with-temp-buffer (insert "1 שלום") (list (current-bidi-paragraph-direction) (let ((bidi-paragraph-direction 'left-to-right)) (current-bidi-paragraph-direction))))
(with-temp-buffer
  (insert "a" (propertize "b" 'invisible 'x) (propertize "c" 'invisible '(z y)))
  (list (mapcar #'invisible-p '(1 2 3 x nil))
        (let ((buffer-invisibility-spec '(x (y . t)))) (mapcar #'invisible-p '(1 2 3 y z)))))
(defun df-sizes () (list (frame-width) (frame-height) (frame-text-lines) (frame-total-lines) (frame-text-cols) (window-edges) (window-pixel-edges (minibuffer-window))))
(list (progn (menu-bar-mode -1) (df-sizes)) (progn (menu-bar-mode 1) (df-sizes)) (progn (save-window-excursion) (df-sizes)))
(list (progn (set-frame-width nil 100) (df-sizes)) (progn (split-window) (set-frame-height nil 40) (df-sizes)))
