;;; What batch Emacs says of window systems and grammars -*- lexical-binding: t; needs-library: t -*-

(mapcar (lambda (form) (condition-case failure (eval form) (error failure)))
        '((x-display-list) (x-display-pixel-width) (x-server-vendor) (x-display-planes) (xw-color-values "red") (x-list-fonts "a")
          (x-get-resource "a" "b") (x-selection-exists-p) (x-get-selection-internal 'PRIMARY 'STRING) (x-frame-edges)
          (x-popup-menu t '("a" ("b" ("c" . d)))) (query-fontset "a") (clear-image-cache) (clear-image-cache t)
          (imagep '(image :type png :file "a")) (imagep '(image :type png)) (imagep '(image :type other :file "a"))
          (image-size '(image :type png :file "a")) (image-mask-p 1) (image-metadata 1) (image-flush '(image :type png :data "a") t)))
(mapcar (lambda (form) (condition-case failure (eval form) (error (list (car failure) (cadr failure)))))
        '((treesit-parser-create 'absent) (treesit-query-capture 'absent "(a) @b") (treesit-query-compile 'absent "(a)" t)
          (treesit-query-language (treesit-query-compile 'absent "(a)")) (treesit-query-p "a") (treesit-node-type nil)
          (treesit-node-parent 1) (treesit-language-abi-version 'absent) (cadr (treesit-language-available-p 'absent t))))
(progn (set-input-mode nil nil 0 7) (set-input-meta-mode nil) (current-input-mode))
