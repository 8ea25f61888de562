;;; banner.el --- sound code, for the plants to break  -*- lexical-binding: t -*-

(require 'cl-lib)

(cl-defstruct banner text width)

(defun banner-margin (banner)
  "The columns to the left of the text."
  (ceiling (- (banner-width banner) (length (banner-text banner))) 2))

(defun banner-clip (text width)
  (if (> (length text) width)
      (concat (substring text 0 (- width 3)) "...")
    text))

(defun banner-words (words)
  (let (kept)
    (dolist (word words)
      (unless (equal word "") (push word kept)))
    (nreverse kept)))

(defun banner-wrapper (left right)
  (lambda (text) (concat left text right)))

(defun banner-filler (given)
  (or given ?.))

(defun banner-odd-p (width)
  (= (% width 2) 1))

(defun banner-draw (words width)
  "Draw WORDS in brackets, in the middle of WIDTH columns."
  (let ((banner (make-banner :width width)))
    (setf (banner-text banner) (banner-clip (mapconcat #'identity (banner-words words) " ") 7))
    (concat (make-string (banner-margin banner) (banner-filler ?-))
            (funcall (banner-wrapper "[" "]") (banner-text banner)))))

(provide 'banner)
