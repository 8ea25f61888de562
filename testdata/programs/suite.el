;;; suite.el --- Tests with every kind of outcome  -*- lexical-binding: t -*-

(require 'ert)

(defun suite-mean (numbers)
  "Return the mean of NUMBERS, rounded down by mistake."
  (/ (apply #'+ numbers) (length numbers)))

(ert-deftest suite-passes () (should (= (suite-mean '(1 3)) 2)))
(ert-deftest suite-signals () (should-error (suite-mean nil) :type 'arith-error))
(ert-deftest suite-known-fault () :expected-result :failed (should (suite-mean nil)))
(ert-deftest suite-skipped () (skip-unless (suite-mean '(1))) (ert-skip "Not today"))
(ert-deftest suite-fails () (should (equal (suite-mean '(1 2)) 1.5)))
(ert-deftest suite-explains () (ert-info ("Größe") (should (equal '(a "bc" [d]) (list 'a (string ?b ?x) [d])))))
(ert-deftest suite-raises () (suite-mean '(1 two)))
(ert-deftest suite-passes-unexpectedly () :expected-result :failed (message "Said %d" (suite-mean '(4))))
