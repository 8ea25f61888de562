;;; Primitives whose answer in batch mode is a constant -*- lexical-binding: t; needs-library: t -*-

(defun constants-ask (&rest calls)
  (mapcar (lambda (call) (and (fboundp (car call)) (condition-case failure (list (eval call t)) (error failure)))) calls))
(constants-ask '(redraw-display) '(set-buffer-redisplay 'a 1 'set nil) '(long-line-optimizations-p) '(line-pixel-height)
               '(line-number-display-width) '(display-supports-face-attributes-p '(:weight bold)) '(clear-composition-cache)
               '(font-family-list) '(internal-char-font nil ?a) '(clear-font-cache) '(clear-face-cache))
(constants-ask '(menu-or-popup-active-p) '(x-popup-menu nil nil) '(current-idle-time) '(flush-standard-output)
               '(progn (message "Hello") (current-message)) '(frame-ancestor-p (selected-frame) (selected-frame))
               '(tty-type) '(tty-display-color-p) '(tty-top-frame) '(controlling-tty-p))
(constants-ask '(line-number-display-width t) '(line-number-display-width 'columns))
(constants-ask '(set-input-meta-mode nil) '(set-output-flow-control t) '(set-quit-char 1) '(current-input-mode))
(constants-ask '(internal-set-font-selection-order '(:width :height :weight :slant)) '(internal-set-font-selection-order '(1)))
(constants-ask '(internal-char-font 1000000) '(display-supports-face-attributes-p nil))
