package oracle_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// In a template, each $-letter stands for a random part:
//
//	$I integer   $N number   $S string   $L list   $B test   $A anything   $E effect
//	$T the type that is wanted   $i $s $l a variable of that type   $k a catch tag
//
// A $v is a fresh integer variable: the first binds it, and parts after a $! see it.
var templates = map[byte][]string{
	'I': {
		"(+ $I $I)", "(- $I $I $I)", "(* $I $I)", "(/ $I $I)", "(% $I $I)", "(mod $I $I)", "(1+ $I)", "(1- $I)", "(- $I)",
		"(max $I $I)", "(min $I $I)", "(abs $I)", "(logand $I $I)", "(logxor $I $I)", "(ash $I (% $I 70))", "(lognot $I)",
		"(round $N)", "(floor $N $N)", "(truncate $N)", "(length $L)", "(length $S)", "(string-bytes $S)", "(aref $S $I)",
		"(apply #'+ $L)", "(or (car $L) 0)", "(or (nth $I $L) 1)", "(setq $i (% $I 100003))", "(string-to-number $S)",
		"(or (string-match (regexp-quote $S) $S) -1)", "(or (string-search $S $S) -1)", "special", "(peek)",
		"(let ((v (vector $I $I $I))) (aset v (mod $I 4) $I) (aref v 1))",
		"(let ((table (make-hash-table :test 'equal))) (puthash $A $I table) (puthash $S 3 table) (gethash $A table 0))",
	},
	'N': {
		"$I", "(+ $N $N)", "(- $N $N)", "(* $N $N)", "(/ $N $N)", "(float $I)", "(max $N $N)", "(- $N)", "(1+ $N)",
		"(sqrt (abs $N))", "(mod $N $N)", "(ffloor (float $N))",
	},
	'S': {
		"(concat $S $S)", "(concat $S $S $S)", "(upcase $S)", "(downcase $S)", "(capitalize $S)", "(reverse $S)",
		"(substring $S (% $I 4))", "(substring $S (% $I 3) (% $I 5))", "(number-to-string $N)", "(prin1-to-string $A)",
		`(format "%s/%S" $A $A)`, `(format "%5d|%-4x|%.2f" $I $I $N)`, `(format "%-6.3s|" $S)`, `(mapconcat #'number-to-string $L "-")`,
		"(make-string (mod $I 4) (+ 40 (mod $I 900)))", "(string-trim $S)", `(replace-regexp-in-string "[a-e0-3]+" "<\\&>" $S)`,
		"(setq $s (short $S))", "(string-replace \"a\" $S $S)",
		"(with-temp-buffer (insert $S $S) (goto-char (% $I 6)) (save-excursion (insert $S)) (buffer-substring (point) (point-max)))",
	},
	'L': {
		"(list $I $I)", "(list $I $I $I $I $I)", "(cons $I $L)", "(cdr $L)", "(append $L $L nil)", "(reverse $L)",
		"(nreverse (copy-sequence $L))", "(nthcdr $I $L)", "(sort (copy-sequence $L) #'<)", "(remove $I $L)", "(member $I $L)",
		"(let ((a $L)) (mapcar (lambda ($v) $!$I) a))", "(append $S nil)", "(setq $l (short $L))", "(nconc (list $I) (list $I))",
		"(let ((a $L)) (mapcar #'funcall (mapcar (lambda ($v) (lambda () $!(setq $v (1+ $v)) $I)) a)))",
		"(funcall (lambda (a &optional b &rest c) (cons a (if b c (list 0)))) $I $I $I)",
	},
	'B': {
		"(< $N $N)", "(<= $I $I $I)", "(> $I $I)", "(>= $N $I)", "(= $N $N)", "(/= $I $I)", "(equal $A $A)", "(eql $N $N)",
		"(not $B)", "(and $B $B)", "(or $B $B)", "(string< $S $S)", "(string= $S $S)", "(consp $A)", "(stringp $A)",
		"(integerp $A)", "(null $L)", "(zerop $N)", "(memq (% $I 3) '(0 2))",
	},
	'A': {"$I", "$N", "$S", "$L", "$B", "(cons $A $A)", "(vector $A $A)"},
	'E': {
		"(note $A)", "(setq $i (% $I 1000))", "(setq special (% $I 50))", "(when $B $E $E)", "(when $B (throw $k $I))",
		"(when $B (signal 'arith-error (list $A)))", `(unless $B (error "Bad %s" $A))`, "(dotimes ($v (mod $I 5)) $!$E)",
		"(dolist ($v (short $L)) $!$E)", "(let (($v 3)) (while (> (setq $v (1- $v)) 0) $E))", "(ignore-errors $E $E)",
	},
}

// control are the templates that serve for any type.
var control = []string{
	"(if $B $T $T)", "(cond ($B $T) ($B $T) (t $T))", "(progn $E $T)", "(prog1 $T $E)", "(let (($v $I)) $!$E $T)",
	"(let ((special $I)) $T)", "(let* (($v $I) (special $!$v)) $T)", "(catch $k $E $T)", "(unwind-protect $T $E)",
	"(condition-case nil $T (error $T))", "(condition-case failure $T (arith-error (note failure) $T) ((args-out-of-range no-catch) $T))",
	"(pcase (mod $I 5) (0 $T) ((or 1 2) $T) (3 $T) (_ $T))", `(pcase $S ("" $T) ("a" $T) ("abc" $T) (_ $T))`,
	"(let ((a $I)) (funcall (lambda ($v) $!$T) a))", "(let ((f (let (($v $I)) (lambda () $!(setq $v (1+ $v)) $T)))) (funcall f) (funcall f))",
}

var leaves = map[byte][]string{
	'I': {"$i", "$i", "$i", "0", "1", "2", "-1", "3", "7", "-12", "255", "2305843009213693951", "-2305843009213693952", "36893488147419103232"},
	'N': {"$i", "$i", "0.0", "-0.0", "0.5", "-2.5", "1e20", "3.0"},
	'S': {"$s", "$s", `""`, `"a"`, `"abc"`, `" Two words "`, `"größe"`, `"日本"`, `"12e2"`, `"\377x"`},
	'L': {"$l", "$l", "nil", "(list 3 1 2)"},
	'B': {"(< $i $i)", "(= $i 1)", "t", "nil"},
	'A': {"$i", "$s", "$l", "'word", ":key", "2.5"},
	'E': {"(note $i)"},
	's': {"s"}, 'l': {"l"}, 'k': {"'a", "'b"},
}

// programPrelude is what the programs share. answer runs one often enough for its
// code to be fused, and gives all that it returned, signalled and noted.
const programPrelude = `
(require 'subr-x)
(defvar special 0)
(defvar notes nil)
(defun peek () special)
(defun note (value) (push value notes) nil)
(defun short (sequence) (if (> (length sequence) 6) (if (stringp sequence) (substring sequence 0 6) (last sequence 6)) sequence))
(defun answer (program)
  (let ((notes nil) (special 0) (print-escape-newlines t) (print-escape-nonascii t) (print-escape-multibyte t))
    (dolist (i '(0 1 -3 2 40 5 0 1))
      (note (condition-case failure (funcall program i (- 4 i) (format "é%d" i) (number-sequence 1 (mod i 4)))
              (error failure))))
    (prin1-to-string (nreverse notes))))
`

var placeholder = regexp.MustCompile(`\$.`)

type generator struct {
	*rand.Rand
	fresh int
}

// generateProgram returns the program of a seed, as the definition of program-SEED.
func generateProgram(seed int) string {
	g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	return fmt.Sprintf("(defun program-%d (x y s l) %s)", seed, g.expand("(catch 'a $E (list $A $A))", 'A', 4, []string{"x", "y"}))
}

func (g *generator) pick(choices []string) string { return choices[g.IntN(len(choices))] }

func (g *generator) part(kind byte, depth int, variables []string) string {
	switch roll := g.IntN(100); {
	case kind == 'i':
		return g.pick(variables)
	case templates[kind] == nil || depth == 0 || roll < 15:
		return g.expand(g.pick(leaves[kind]), kind, 0, variables)
	case roll < 17:
		return g.part('A', depth-1, variables) // most likely of the wrong type
	case roll < 40:
		return g.expand(g.pick(control), kind, depth-1, variables)
	}
	return g.expand(g.pick(templates[kind]), kind, depth-1, variables)
}

func (g *generator) expand(template string, wanted byte, depth int, variables []string) string {
	g.fresh++
	own := fmt.Sprint("v", g.fresh)
	return strings.TrimSpace(placeholder.ReplaceAllStringFunc(template, func(mark string) string {
		switch mark[1] {
		case 'v':
			return own
		case '!':
			variables = append(slices.Clip(variables), own)
			return ""
		case 'T':
			return g.part(wanted, depth, variables)
		}
		return g.part(mark[1], depth, variables)
	}))
}
