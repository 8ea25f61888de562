;;; Arithmetic, comparison, rounding and conversion -*- lexical-binding: t -*-

(defun each (function &rest calls)
  "Apply FUNCTION to each of CALLS, and list the values and errors."
  (mapcar (lambda (args) (condition-case e (apply function args) (error e))) calls))

(each '+ '() '(1) '(1 2 3 4) '(-0.0) '(-0.0 0) '(1 2.5) '(a) '(1 "2") '(2305843009213693951 1 -1))
(each '- '() '(0.0) '(5) '(5 1 2.0) '(-2305843009213693952) '(1.0e+INF 1.0e+INF))
(each '* '() '(4611686018427387904 0) '(3037000500 3037000500) '(-2305843009213693952 -1) '(2 0.5))
(each '/ '(2) '(2.0) '(0) '(-7 2) '(5 2 2.0) '(1 0) '(1 0.0) '(0.0 0) '(100000000000000000000 -7))
(each '% '(7 -2) '(-7 2) '(1 0) '(1.0 2) '(-100000000000000000000 7))
(each 'mod '(7 -2) '(-7 2) '(1 0) '(-5.5 2) '(-0.0 2) '(1 0.0) '(-100000000000000000000 7))
(each '1+ '(2305843009213693951) '(1.5) '(nil))
(each '1- '(2305843009213693952) '(-2305843009213693952))
(each 'abs '(-1) '(-0.0) '(-2305843009213693952) '(a))
(each 'expt '(2 100) '(2 -1) '(0 0) '(-1 100000000000000000001) '(1.1 10) '(10.0 -7) '(-8 0.5) '(2 70000))
(with-temp-buffer (insert "abc") (each '+ (list (point-marker) 1) (list (make-marker) 1)))
(let ((integer-width 200)) (each 'ash '(1 199) '(1 200)))
(let ((integer-width 0)) (each '* '(4611686018427387904 4611686018427387904) (list (ash 1 100) (ash 1 100))))

(each '= '(1) '(1 1.0 1) '(0.0 -0.0) '(0.0e+NaN 0.0e+NaN) '(9007199254740993 9007199254740992.0) '(1 2 a) '(1 1 a))
(each '< '(1 2 3) '(1 3 2) '(9007199254740992.0 9007199254740993) (list (expt 10 400) 1.0e+INF))
(each '>= '(2 2 1) '(1 0.0e+NaN) '(100000000000000000000 1e20))
(each '/= '(1 1.0) '(0.0e+NaN 0.0e+NaN))
(each 'max '(1 1.0) '(1.0 1) '(1 0.0e+NaN 2) '(1 100000000000000000000) '(a))
(each 'min '(3 1 2.0) '(0.0e+NaN 1))

(each 'logand '() '(12 10) '(-1 100000000000000000000) '(1.0) '(1 a) '(1 1.0))
(each 'logior '() '(12 10) '(-100000000000000000000 255))
(each 'logxor '(12 10 1) '(100000000000000000000 100000000000000000001))
(each 'lognot '(0) '(100000000000000000000) '(1.0))
(each 'logcount '(255) '(-256) '(-100000000000000000000))
(each 'ash '(1 61) '(-1 61) '(-5 -1) '(5 -100) '(-100000000000000000000 -66) '(1 100000000000000000000) '(-1 -100000000000000000000))

(mapcar (lambda (f) (each f '(2.5) '(-2.5) '(3.5) '(1e20) '(7 2) '(-7 2) '(5 -2) '(1.0 0.1) '(100000000000000000001 2)))
        '(floor ceiling truncate round))
(each 'floor '(1 0) '(1 0.0) '(1.0e+INF) '(0.0e+NaN) '(-1 1.0e+INF) '(a))
(mapcar (lambda (f) (each f '(2.5) '(-0.5) '(1))) '(ffloor fceiling ftruncate fround))

(mapcar (lambda (f) (each f '(0) '(1) '(0.5) '(-0.3) '(1.0e+INF) '(a))) '(sin cos tan atan exp))
(list (asin 0.3) (acos 0.3) (asin 1) (acos -1) (atan 1 -2) (sqrt 2) (isnan (sqrt -1)) (sin 3.141592653589793))
(each 'log '(10) '(0) '(8 2) '(1000 10) '(0.001 10) '(81 3) '(7 10))
(each 'logb '(1) '(1024) '(0.1) '(0) '(1e-320) '(100000000000000000000))
(list (frexp 10) (ldexp 0.625 4) (ldexp 1 -1074) (copysign 1.0 -0.0) (float 100000000000000000001))

(mapcar #'number-to-string '(0 -12 1.0 0.1 1e14 1e15 1e-4 1e-5 5e-324 123456789012345680.0 5.6843418860808015e-14 -1.0e+INF 5.0e+NaN))
(mapcar (lambda (format) (let ((float-output-format format)) (mapcar #'number-to-string '(1.0 100.5 1e20))))
        '("%.0f" "%.2f" "%.3g" "%.2e" "%e" "%.f" "%.30g"))
(mapcar #'string-to-number '("" "12" " \t-3x" "\n1" "+" "1." ".5" "1.e2" "1e" "1e400" "-1.0e+INF" "100000000000000000000"))
(each 'string-to-number '("ff" 16) '("1.5" 16) '("-102" 2) '("ffffffffffffffffff" 16) '("1" 17) '(1))

(list (random "seed") (random) (random 10) (random 1000000) (random 2305843009213693951))
(let ((n (random (expt 10 30)))) (< -1 n (expt 10 30)))
(condition-case e (integerp (random 0)) (error e))
