;;; format and format-message -*- lexical-binding: t -*-

(setq text-quoting-style 'curve)

(defun each (&rest calls)
  "Apply `format' to each of CALLS, and list the values and errors."
  (mapcar (lambda (args) (condition-case e (apply #'format args) (error e))) calls))

(format "%5s|%-5s|%05s|%.2s|%5.2S|%s|%s" "a" "é" 'a "abc" "abc" '("x" 1.0) nil)
(format "%5s|%.3s|%c|%3c|%.0c|%-3c|" "日本" "日本" ?é ?日 ?a ?b)
(format "%d %x %o %X %#x %#o %+d % d %05d %-5d| %.3d %05.3d %#06x" -1 -255 -8 255 255 8 1 1 -12 3 5 5 255)
(format "%d %d %d %x %.0d %#x %d %5d %i" 1.7 -0.5 1e30 255.9 0 0 1.0e+INF -1.0e+INF 4)
(format "%d %#x %30d" (expt 10 20) (- (expt 2 70)) (expt 10 20))
(format "%f %e %g %#g %#.0f %.0e %010.2f %+f %05f %g %g %.20f" 1 1.5 1e10 1.0 2.0 15.0 -1.5 1.0 1.0e+INF 100000.0 1e-5 0.1)
(format "%.1f %f" most-positive-fixnum (expt 10 30))
(format "%2$s %1$s %s %% %5%" 1 2)
(each '("%") '("%5") '("%s") '("%3$s" 1) '("%y" 1) '("%é" 1) '("%d" "a") '("%c" 1.5) '("%c" -1) '("%x" 1.0e+INF) '(a))
(mapcar (lambda (s) (cons (multibyte-string-p s) (append s nil)))
        (each '("\200%s" "é") '("%s-" "\200") '("%S" "\200") '("%c" 200) '("a" "é")))
(let ((s (string ?a))) (list (eq s (format s)) (eq s (format "%s" s)) (eq s (format "%1s" s))))

(format (propertize "a%sb%5dc" 'f 1) (propertize "xy" 'g 2) 3)
(format (concat "a" (propertize "%s" 'f 1) "é" (propertize "%" 'g 1) "s%" (propertize "s" 'h 1) (propertize "%%" 'i 1)) 12 34 56)
(let ((s (propertize "xy" 'a 1 'b 2))) (list (format "%5s|%-5s|%.1s|%S" s s s s) (format (propertize "%s" 'a 0 'z 1) s)))
(mapcar (lambda (style) (let ((text-quoting-style style)) (list (text-quoting-style) (format-message "`%s'" "`a'"))))
        '(curve straight grave))
(list (ngettext "one" "many" 1) (ngettext "one" "many" 0))
(format "%#.30x|%.25d" (- (expt 2 70)) (- (expt 2 70)))
(list (eq (format "%s" 'a) (symbol-name 'a)) (let ((s (string ?x))) (eq (format "%s" s) s)))
