;;; suite.el --- an ERT suite like a package's  -*- lexical-binding: t -*-

(require 'cl-lib)
(require 'ert)
(require 'json)
(require 'map)
(require 'seq)
(require 'subr-x)

(cl-defstruct suite-order id customer total)

(cl-defgeneric suite-size (thing))
(cl-defmethod suite-size ((thing string)) (length thing))
(cl-defmethod suite-size ((thing list)) (apply #'+ (mapcar #'suite-size thing)))
(cl-defmethod suite-size ((thing suite-order)) (suite-size (suite-order-customer thing)))

(defun suite-orders (count)
  (cl-loop for id below count
           collect (make-suite-order :id id :total (% (* id 7919) 101)
                                     :customer (format "client %d" (% id 13)))))

(defmacro suite-deftests (name &rest body)
  "Define 40 tests with BODY, in which `orders' is a longer list for each."
  (declare (indent 1))
  (cons 'progn
        (cl-loop for size from 10 to 400 by 10
                 collect `(ert-deftest ,(intern (format "%s-%d" name size)) ()
                            (let ((orders (suite-orders ,size))) ,@body)))))

(suite-deftests sorting
  (let ((sorted (cl-sort (copy-sequence orders) #'< :key #'suite-order-total)))
    (should (apply #'<= (mapcar #'suite-order-total sorted)))
    (should-not (cl-set-difference orders sorted :key #'suite-order-id))))

(suite-deftests grouping
  (let ((groups (seq-group-by #'suite-order-customer orders)))
    (should (= (length orders) (seq-reduce #'+ (map-values-apply #'length groups) 0)))
    (should (equal (map-keys groups) (seq-uniq (map-keys groups))))))

(suite-deftests dispatch
  (dolist (order orders)
    (should (memq (suite-size (list order "!")) '(9 10)))))

(suite-deftests encoding
  (let ((data (vconcat (mapcar (lambda (order)
                                 `((id . ,(suite-order-id order))
                                   (customer . ,(suite-order-customer order))))
                               orders))))
    (should (equal (json-read-from-string (json-encode data)) data))))

(suite-deftests words
  (let ((text (string-join (mapcar #'suite-order-customer orders) ", ")))
    (should (= (length (split-string text "," t " +")) (length orders)))
    (should-not (string-match-p "[0-9]" (replace-regexp-in-string "[0-9]+" "N" text)))))

(suite-deftests editing
  (with-temp-buffer
    (dolist (order orders) (insert (capitalize (suite-order-customer order)) " paid.  "))
    (fill-region (point-min) (point-max))
    (should (= (how-many "\\<Client\\>" (point-min) (point-max)) (length orders)))))

(suite-deftests errors
  (dolist (order orders)
    (should-error (suite-size (suite-order-total order)) :type 'cl-no-applicable-method)))

(ert-deftest failing ()
  (should (equal (suite-orders 2) (suite-orders 3))))

;;; suite.el ends here
