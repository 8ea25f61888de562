;;; board.el --- constants that are changed, and literals that are compared  -*- lexical-binding: t -*-

(defun board-new (piece)
  (let ((cells [0 0 0]))
    (dotimes (i 3)
      (aset cells i piece)) ; want warning mutated-constant: afresh with vector
    cells))

(defun board-collect (moves)
  (let ((seen '(start)))
    (mapc (lambda (move) (nconc seen (list move))) moves) ; want warning mutated-constant: \(start\)
    seen))

(defun board-options (colour)
  (let ((options '(:size 8 :colour nil)))
    (setq options (plist-put options :colour colour)) ; want warning mutated-constant: plist-put
    options))

(defun board-score (player)
  (let ((scores '((white . 0) (black . 0))))
    (setcdr (assq player scores) 1) ; want warning mutated-constant: setcdr
    scores))

(defun board-order (first)
  (sort `(,first 3 1) #'<)) ; want warning mutated-constant: sort changes the constant \(3 1\)

(defun board-cache (key)
  (puthash key t #s(hash-table test equal))) ; want warning mutated-constant: puthash

(defun board-draw-p (score)
  (eq score 0.5)) ; want warning eq-on-literal: 0.5

(defun board-king (pieces)
  (assq "king" pieces)) ; want warning eq-on-literal: Use assoc

(defun board-origin-p (square)
  (eq square '(0 . 0))) ; want warning eq-on-literal: \(0 \. 0\)

(defun board-piece (name)
  (cond ((eq name "rook") 5) ; want warning eq-on-literal: "rook"
        ((eq name 'pawn) 1)
        ((eq name 'queen) 9)))

(defun board-first (moves)
  (list (car moves 1) ; want-emacs error wrong-arg-count: car takes 1 argument
        (string-to-number))) ; want-emacs error wrong-arg-count: string-to-number

(defmacro board-here () (or (bound-and-true-p byte-compile-current-file) buffer-file-name))

(defun board-data () ; want warning build-path: board\.el"
  (expand-file-name "openings" (file-name-directory (board-here))))
