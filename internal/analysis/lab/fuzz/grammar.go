package fuzz

// A kind is the type of an expression, by its letter in a template.
type kind byte

const (
	integer kind = 'I'
	number  kind = 'N'
	list    kind = 'L' // of integers
	text    kind = 'S'
	symbol  kind = 'Y'
	anyKind kind = 'A'
	effect  kind = 'E' // anything, whose value is not used
	wanted  kind = 'T' // whichever the template is used for
)

var valueKinds = []kind{integer, integer, integer, number, number, list, list, text, symbol, anyKind}

// fits reports whether a value of one kind will do for another.
func (k kind) fits(other kind) bool {
	return k == other || other == anyKind || other == effect || k == integer && other == number
}

var literals = map[kind][]string{
	integer: {"0", "1", "2", "3", "-1", "7", "0", "1", "255", "-128", "2305843009213693951", "-2305843009213693952", "2305843009213693952"},
	number:  {"0", "1", "-1", "2", "0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "2305843009213693951"},
	list:    {"nil", "'(1)", "'(1 2)", "'(3 1 2 0 5)"},
	text:    {`""`, `"a"`, `"b"`, `"abc"`},
	symbol:  {"'p", "'q", "'r", ":k", "nil", "t"},
	anyKind: {"nil", "t", "nil", "1", "0", "1.0", "'p", `"a"`, "'(1)"},
}

// In a template, $K is an expression of the kind K; $K* is up to five, and $K+ at
// least one. None may signal, compare fresh objects by eq, or change a literal,
// where the compiler is free to differ.
var templates = map[kind][]string{
	integer: {
		"(+ $I*)", "(- $I+)", "(* $I 1)", "(* 2 $I -1)", "(* $I 0)", "(* $I)", "(1+ $I)", "(1- $I)", "(/ $I 2)", "(/ $I -1)", "(/ $I 1 3)",
		"(% $I 7)", "(mod $I -3)", "(min $I+)", "(max $I+)", "(abs $I)", "(logand $I*)", "(logior $I*)", "(logxor $I*)", "(lognot $I)",
		"(ash $I 2)", "(ash $I -1)", "(length $L)", "(length $S)", "(truncate $N)", "(floor $I 2)", "(ceiling $I 2)", "(round $N)",
		"(car (cons $I $L))", "(or (nth 1 $L) $I)", "(elt (list $I $I) 1)", "(aref (vector $I $I) 0)", "(apply #'+ $I* $L)", "(funcall #'- $I+)",
		"(apply #'max $I (list $I*))", "(string-to-char $S)", "(or (cdr (assq $Y '((p . 1) (q . 2)))) $I)",
	},
	number: {
		"(+ $N*)", "(- $N+)", "(- 0 $N)", "(- $N 1)", "(* $N 1)", "(* -1 $N)", "(* $N 2)", "(* 0 $N)", "(* $N 0.5 2)", "(/ $N 2)", "(/ $N 1)", "(/ $N 2 2.0)",
		"(/ $N -1)", "(min $N+)", "(max $N+)", "(min $N $N $N $N)", "(abs $N)", "(1+ $N)", "(1- $N)", "(float $I)", "(apply #'+ $N* nil)",
	},
	list: {
		"(list $I*)", "(list $I $I $I $I $I $I)", "(cons $I $L)", "(cons $I (cons $I $L))", "(cons $I nil)", "(cons $I (list $I*))", "(cdr $L)", "(cddr $L)",
		"(nthcdr 2 $L)", "(nthcdr 0 $L)", "(append $L*)", "(append (list $I*) $L)", "(append $L nil)", "(append (vector $I*) $L)", "(reverse $L)",
		"(nconc (list $I*) $L)", "(nconc (list $I) nil (list $I*))", "(nreverse (list $I*))", "(member $I $L)", "(memql $I $L)", "(memq 1 $L)",
		"(delete $I (list $I*))", "(remq 1 $L)", "(mapcar #'1+ $L)", "(apply #'list $I* $L)", "`(1 ,$I ,@$L)", "`(,@$L ,$I)", "(string-to-list $S)",
	},
	text: {
		"(concat $S*)", `(concat "a" $S "" "b")`, `(concat $S nil '(97))`, "(substring $S)", `(substring (concat $S "xy") 1)`, "(upcase $S)",
		"(number-to-string $I)", `(format "%S" $A)`, "(symbol-name $Y)",
	},
	symbol: {"(intern $S)", "(car (memq $Y '(p q)))"},
	anyKind: {
		"(not $A)", "(null (not $A))", "(and $A*)", "(or $A*)", "(xor $A $A)", "(if $A t)", "(if $A nil t)", "(when $A $E* $A)", "(unless $A $E* $A)",
		"(< $N+)", "(> $N $N $N)", "(<= $N+)", "(>= $N $N)", "(= $N+)", "(/= $N $N)", "(= $N 0)", "(zerop $N)", "(eq $A 'p)", "(eq 1 $A)", "(eq $Y $A)", "(eq $A nil)",
		"(eql $N $N)", "(eql $A 1.0)", "(equal $A $A)", "(equal $A 1)", "(memq $A '(p))", "(memq $A '(p q 1))", "(member $A '(1 \"a\" p))", "(memql $A '(1.0 2))",
		"(member $A nil)", "(assoc $A '((1 . p) (\"a\" . q)))", "(assq $A nil)", "(rassq $Y '((1 . p)))", "(string= $S $S)", "(string< $S $S)", "(string> $S $S)",
		"(consp $A)", "(atom $A)", "(listp $A)", "(nlistp $A)", "(integerp $A)", "(numberp $A)", "(natnump $A)", "(floatp $N)", "(stringp $A)", "(symbolp $A)",
		"(car-safe $A)", "(cdr-safe $A)", "(car $L)", "(cadr $L)", "(nth 0 $L)", "(nth 3 $L)", "(cons $A $A)", "(list $A*)", "(vector $A*)", "(ignore $A*)",
		"(cond ($A) ($A $E* $A))", "(cond ($A $A))", "(progn)", "(while nil $E)", "(funcall (lambda (&optional _o &rest _r)) $A*)",
		"(apply (lambda (&optional &rest _r)) $A* (cons $A (cons $A $L)))",
	},
	wanted: {
		"(if $A $T $T)", "(if (not $A) $T $E* $T)", "(if (progn $E $A) $T $T)", "(cond ($A $T) ($A $E $T) (t $T))", "(progn $E+ $T)", "(progn $E $T)",
		"(prog1 $T $E+)", "(prog2 $E $T $E*)", "(identity $T)", "(or (and $A $T) $T)", "(car (list $T $A*))", "(cdr (cons $A $T))", "(unwind-protect $T $E+)",
		"(with-no-warnings $E* $T)", "(save-current-buffer $E* $T)", "(save-excursion $T)", "(funcall #'identity $T)",
	},
}
