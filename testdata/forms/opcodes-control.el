;;; Opcodes of the stack, jumps, variables, calls and handlers  -*- lexical-binding: t -*-

;; Code that no compiler emits is written out as #[ARGS CODE CONSTANTS DEPTH].

;; stack-ref 1 to 5, in one byte, then the long encodings
(funcall #[0 "\300\301\302\303\304\305\001\002\003\004\005\257\013\207" [a b c d e f] 11])
(funcall #[0 "\300\301\006\000\006\002\007\000\000\007\004\000\257\006\207" [a b] 6])
;; dup, discard, stack-set, stack-set2, discardN
(funcall #[0 "\300\211\301\210D\207" [a b] 3])
(funcall #[0 "\300\301\302\262\001D\207" [a b c] 3])
(funcall #[0 "\300\301\262\000\207" [a b] 2])
(funcall #[0 "\300\301\302\263\002\000D\207" [a b c] 3])
(funcall #[0 "\300\301\302\266\002\207" [a b c] 3])
(funcall #[0 "\300\300\301\302\266\202D\207" [a b c] 4])
(funcall #[0 "\300\266\000\266\200\207" [a] 1])
;; Operands above 255
(defalias 'op-repeat #'(lambda (n byte) (apply #'unibyte-string (make-list n byte))))
(funcall (make-byte-code 0 (concat "\300\301" (op-repeat 299 ?\211) "\007\054\001\207") [far near] 302))
(funcall (make-byte-code 0 (concat (op-repeat 300 ?\300) "\301\263\054\001\266\177\266\177\266\055\207") [old new] 301))
(funcall (make-byte-code 0 "\201\054\001\207" (vconcat (make-vector 300 nil) [far]) 1))
(funcall (make-byte-code 0 (concat "\202\054\001" (op-repeat 297 ?\300) "\301\207") [skipped landed] 1))
(length (funcall (make-byte-code 0 (concat (op-repeat 301 ?\300) "\047\054\001\207") [list] 301)))
;; Every constant opcode, and constant2
(list 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
      24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
      48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69)

;; Jumps
(mapcar #'(lambda (x) (list (if x 'yes 'no) (and x 'second) (or x 'second))) '(nil 1))
(mapcar #[257 "\204\005\000\300\207\301\207" [no yes] 1] '(nil 1))
(let ((i 0) (sum 0)) (while (< i 1000) (setq sum (+ sum i) i (1+ i))) sum)
;; Relative jumps, which only Emacs 28 runs
(funcall #[0 "\252\202\300\207\301\207" [skipped landed] 1])
(mapcar #[257 "\253\202\300\207\301\207" [yes no] 1] '(nil 1))
(mapcar #[257 "\254\202\300\207\301\207" [no yes] 1] '(nil 1))
(mapcar #[257 "\255\201\300\207" [second] 1] '(nil 1))
(mapcar #[257 "\256\201\300\207" [second] 1] '(nil 1))
(funcall #[257 "S\211\300V\254\172\207" [0] 3] 5)
;; switch
(mapcar #'(lambda (x) (cond ((eq x 'a) 1) ((eq x 'b) 2) ((eq x nil) 3) (t 'other))) '(a b nil c 1))
(mapcar #'(lambda (x) (cond ((eql x 1.5) 1) ((eql x 100000000000000000000) 2) ((eql x 3) 3)))
        (list (+ 1 0.5) (* 10000000000 10000000000) 3 3.0))
(mapcar #'(lambda (x) (cond ((equal x "a") 1) ((equal x '(1)) 2) ((member x '("b" "c")) 3)))
        (list (concat "a") (list 1) "c" "d"))
(mapcar #[257 "\300\267\301\207\302\207" [#s(hash-table test eq data (a 4)) miss hit] 2] '(a b))
;; Invalid opcodes fail only when they are reached.
(funcall #[0 "\300\210\063" [1] 1])
(funcall #[0 "\300\207\063" [1] 1])
(mapcar #'(lambda (op)
            (condition-case e (funcall (make-byte-code 0 (unibyte-string 192 op 135) [1] 2)) (error (cdr e))))
        '(0 51 52 53 54 55 107 115 128 169 180 181 184 185 186 187 188 189 190 191))

;; Variables
(defvar op-a 1)
(defvar op-unbound)
;; varbind, varset and varref in each of their eight encodings
(funcall #[0 "\310\030\310\031\310\032\310\033\310\034\310\035\310\036\006\310\037\007\000\
\311\020\311\021\311\022\311\023\311\024\311\025\311\026\006\311\027\007\000\
\010\011\012\013\014\015\016\006\017\007\000\257\010\056\010\207"
           [op-0 op-1 op-2 op-3 op-4 op-5 op-6 op-7 bound set] 8])
;; unbind in each of its encodings
(funcall #[0 "\301\030\010\050\051\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\010\052\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\301\030\010\053\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\301\030\301\030\010\054\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\301\030\301\030\301\030\010\055\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\010\057\002\000\010D\207" [op-a inner] 2])
(funcall #[0 "\301\030\301\030\222\010\207" [op-a inner] 1])
op-unbound
(list (let ((op-unbound 1)) op-unbound) (boundp 'op-unbound))
(let ((op-a 2)) (makunbound 'op-a) op-a)
op-a
(funcall #[0 "\301\211\020\207" [nil 1] 2])
(funcall #[0 "\300\211\020\207" [t] 2])
(funcall #[0 "\301\211\020\207" [:key 1] 2])
(funcall #[0 "\300\020\010\207" [:key] 1])
(funcall #[0 "\300\030\010)\207" [:key] 1])
(funcall #[0 "\301\030\301)\207" [t 1] 1])
(funcall #[0 "\301\211\020\207" [most-positive-fixnum 1] 2])
(funcall #[0 "\301\030\301)\207" [most-positive-fixnum 1] 1])
(setq gc-cons-threshold 'a)
(let ((max-lisp-eval-depth 1.5)) 1)
(let ((print-escape-newlines 'yes)) print-escape-newlines)
(progn (defvaralias 'op-alias 'op-unbound) nil)
(defvar op-alias)
op-alias
(let ((op-alias 1)) (setq op-unbound (1+ op-alias)) op-alias)
(let* ((log nil) (watcher #'(lambda (&rest args) (setq log (cons (cons op-a args) log)))))
  (add-variable-watcher 'op-a watcher)
  (setq op-a 2)
  (let ((op-a 3)) (setq op-a 4))
  (remove-variable-watcher 'op-a watcher)
  (setq op-a 1)
  (nreverse log))

;; Calls
(defalias 'op-list #'(lambda (&rest args) args))
(list (op-list) (op-list 1) (op-list 1 2) (op-list 1 2 3) (op-list 1 2 3 4) (op-list 1 2 3 4 5) (op-list 1 2 3 4 5 6))
(funcall #[0 "\300\301\047\001\000\207" [list 1] 2])
(op-undefined 1)
(progn (fset 'op-dangling 'op-undefined) (op-dangling))
(funcall 1)
(funcall nil)
(funcall "f")
(funcall 'if t 1)
(progn (fset 'op-macro (cons 'macro #'(lambda () 1))) (funcall #[0 "\300 \207" [op-macro] 1]))
(funcall '(lambda (x) (cons x x)) 1)
(funcall #[0 "\300 \207" [car] 1])
(funcall #[0 "\300\301\301\"\207" [identity 1] 3])
(defalias 'op-args #'(lambda (a &optional b &rest c) (list a b c)))
(list (op-args 1) (op-args 1 2) (op-args 1 2 3 4))
(op-args)
(funcall #[513 "D\207" [] 2] 1 2 3)
(funcall #[0 "\300\207" [1] 1] 1)
(let ((items (list 1 2))) (eq items (apply #'op-list items)))
(funcall #[0 "t\207" [] 1])
;; Closures
(let* ((make #'(lambda (n) #'(lambda () (setq n (1+ n))))) (a (funcall make 0)) (b (funcall make 10)))
  (list (funcall a) (funcall a) (funcall b)))
(let* ((prototype #[0 "\300\301D\207" [V0 kept] 2]) (closure (make-closure prototype 'captured)))
  (list (funcall closure) (funcall prototype) (eq (aref closure 1) (aref prototype 1))))
(make-closure #[0 "\300\207" [V0] 1] 1 2)
(type-of #[0 "\300\207" [1] 1])
(byte-code "\300\301\\\207" [1 2] 2)
(byte-code (string-to-multibyte "\300\207") [1] 1)
(make-byte-code 0 (string-to-multibyte "\300\207") [1] 1)
;; Depth
(defalias 'op-forever #[0 "\300 \207" [op-forever] 1])
(let ((max-lisp-eval-depth 200)) (op-forever))
(defalias 'op-count #[257 "\211\300U\203\007\000\207\301\001S!T\207" [0 op-count] 3])
(let ((max-lisp-eval-depth 10)) (op-count 50))
(op-count 1000)

;; catch
(list (catch 'a 1) (catch 'a (throw 'a 2) 3) (catch 'a (catch 'b (throw 'a 4)) 5) (catch 'a (catch 'a (throw 'a 6)) 7))
(catch 'a (throw 'b 1))
(catch nil (throw nil 1))
(catch (concat "a") (throw (concat "a") 1))
(progn (catch 'a 1) (throw 'a 2))
(catch 'a (mapcar #'(lambda (x) (if (= x 2) (throw 'a x))) '(1 2 3)))
(list (catch 'a (let ((op-a 2)) (throw 'a op-a))) op-a)
(let ((x 1)) (list 'below (catch 'a (setq x 2) (list 'cut (throw 'a 3))) x))
;; condition-case
(condition-case e (car 1) (arith-error 'arith) (wrong-type-argument e) (error 'other))
(condition-case nil (/ 1 0) ((void-variable arith-error) 'listed))
(condition-case nil (car 1) (arith-error 'arith))
(condition-case e (signal 'op-unknown '(1)) (error 'error) (t e))
(condition-case e (signal 'quit nil) (error 'error) ((t) e))
(condition-case e (condition-case nil (car 1) (wrong-type-argument (/ 1 0)) (arith-error 'same)) (arith-error e))
(condition-case v (+ 1 2) (:success (list v)) (error 'failed))
(condition-case nil 1 (:success (car 1)) (error 'failed))
(condition-case e (throw 'nowhere 1) (no-catch e))
(catch 'a (condition-case nil (throw 'a 'through) (t 'caught)))
;; unwind-protect
(let (log) (list (unwind-protect 1 (setq log 'ran)) log))
(let (log) (catch 'a (unwind-protect (unwind-protect (throw 'a 1) (setq log (cons 1 log))) (setq log (cons 2 log)))) log)
(let (log) (condition-case nil (let ((op-a 2)) (unwind-protect (let ((op-a 3)) (car 1)) (setq log op-a))) (error log)))
(unwind-protect (car 1) (/ 1 0))
(catch 'a (unwind-protect (car 1) (throw 'a 'replaced)))
(catch 'a (list (catch 'b (unwind-protect (throw 'a 1) (throw 'b 2)))))
(list (funcall #[0 "\300\216\301)\207" [((setq op-a 'forms) (setq op-a (list op-a))) value] 1]) op-a)
(list (funcall #[0 "\300\216\301)\207" [(lambda () (setq op-a 'lambda)) value] 1]) op-a)
(progn (fset 'op-cleanup #'(lambda () (setq op-a 'symbol)))
       (list (funcall #[0 "\300\216\301)\207" [op-cleanup value] 1]) op-a))
(funcall #[0 "\300\216\301)\207" [17 value] 1])
;; The obsolete catch and condition-case
(funcall #[0 "\300\301\215\207" [a (list (throw 'a 1))] 2])
(funcall #[0 "\300\301\215\207" [a (+ 1 2)] 2])
(funcall #[0 "\300\301\215\207" [a (throw 'b 1)] 2])
(funcall #[0 "\300\301\302\217\207" [e (car 1) ((arith-error 1) (error (list e)))] 3])
(funcall #[0 "\300\301\302\217\207" [nil (+ 1 2) ((error 0))] 3])
(funcall #[0 "\300\301\302\217\207" [e (car 1) ((arith-error 1))] 3])
(funcall #[0 "\300\301\302\217\207" [e 1 (5)] 3])
