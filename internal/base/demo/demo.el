;;; demo.el --- a short program to step through  -*- lexical-binding: t -*-

(defvar demo-factor 1
  "What `demo-scale' multiplies by.")

(defun demo-scale (x)
  "Multiply X by `demo-factor'."
  (if x
      (* x demo-factor)
    "nothing to scale"))

(defun demo-sum (numbers limit)
  "Add up NUMBERS, but throw to `too-much' on passing LIMIT."
  (let ((total 0))
    (while numbers
      (setq total (+ total (car numbers)))
      (if (> total limit)
          (throw 'too-much total))
      (setq numbers (cdr numbers)))
    total))

(defun demo-price (item)
  "Return the price of ITEM."
  (cond ((eq item 'tea) 5)
        ((eq item 'cake) 8)
        ((eq item 'soup) 12)
        (t 0)))

(defun demo-all (items tip)
  "Price ITEMS at seven times the rate, each with TIP, and add them up."
  (let ((demo-factor 7))
    (unwind-protect
        (catch 'too-much
          (demo-sum (mapcar (lambda (item)
                              (+ (demo-scale (demo-price item)) tip))
                            items)
                    100))
      (message "Priced %d items" (length items)))))

(provide 'demo)
