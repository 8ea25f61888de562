// Package shape finds in Lisp source the shapes that some versions of the byte compiler are
// known to get wrong. Each was found or confirmed with the compiler lab; see docs/lab.md.
package shape

import (
	"fmt"
	"slices"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/vm/lisp"
)

// Code answers for what the compiler made of a form.
type Code interface {
	// IsLexical reports whether a variable is never dynamic in the file.
	IsLexical(name string) bool
	// HasConstant reports whether a number is among the constants.
	HasConstant(number lisp.Value) bool
	// HasKey reports whether a jump table that compares with equal has the key.
	HasKey(key lisp.Value) bool
}

// Match is a shape that was found.
type Match struct {
	// Symbol is where in the form it is.
	Symbol string
	// Message says what goes wrong, and how to avoid it.
	Message string
}

// Find returns the shapes in a top-level form that a major version of the compiler gets wrong.
func Find(form lisp.Value, version int, code Code) []Match {
	if version < 28 || version > 30 {
		return nil
	}
	f := finder{version: version, code: code, patience: 50_000}
	f.walk(form, false, lisp.Nil)
	return f.matches
}

type finder struct {
	version  int
	code     Code
	matches  []Match
	patience int // the form may be circular
}

func (f *finder) found(symbol, format string, args ...any) {
	f.matches = append(f.matches, Match{symbol, fmt.Sprintf(format, args...)})
}

// bodies gives the index of the first form of the body, of which only the last gives the value.
var bodies = map[string]int{
	"progn": 1, "save-excursion": 1, "save-restriction": 1, "save-current-buffer": 1, "save-match-data": 1, "with-temp-buffer": 1,
	"when": 2, "unless": 2, "let": 2, "let*": 2, "lambda": 2, "with-current-buffer": 2, "if": 3, "defun": 3, "defsubst": 3, "cl-defun": 3,
}

// loops gives the index from which no form gives the value.
var loops = map[string]int{"while": 2, "dolist": 2, "dotimes": 2, "prog1": 2, "unwind-protect": 2}

// walk goes through a form, whose value may be unused, and which is in the lambda around, if that is not nil.
func (f *finder) walk(form lisp.Value, unused bool, around lisp.Value) {
	head := form.Car().Name()
	if f.patience--; !form.IsCons() || f.patience < 0 || head == "quote" || head == "`" {
		return
	}
	f.look(head, form, unused, around)
	if head == "lambda" {
		around = form
	}
	body, hasBody := bodies[head]
	loop, isLoop := loops[head]
	passes := unused && hasBody && head != "lambda" && body < 3 || unused && head == "if"
	i := 0
	for tail := range form.Tails {
		if tail.Car().IsCons() {
			last := tail.Cdr().IsNil() || head == "if" && i == 2
			f.walk(tail.Car(), isLoop && i >= loop || hasBody && i >= body && !last || passes && last, around)
		}
		i++
	}
}

func (f *finder) look(head string, form lisp.Value, unused bool, around lisp.Value) {
	switch head {
	case "+", "*", "min", "max":
		if unused {
			f.idleArithmetic(head, form)
		}
		if head == "min" || head == "max" {
			f.tie(head, form)
		}
	case "cond":
		f.eqInTable(form)
	case "let", "let*":
		f.copyInHandler(form)
		if f.version == 28 && head == "let" {
			f.copyBeforeSet(form)
		}
		if f.version == 28 && around.IsTrue() {
			f.liftedLambda(form, around)
		}
	case "condition-case":
		if f.version == 28 && unused {
			f.idleSuccess(form)
		}
	}
}

func (f *finder) idleArithmetic(head string, form lisp.Value) {
	operands := slices.DeleteFunc(slices.Collect(form.Cdr().Items), func(v lisp.Value) bool {
		return head == "*" && v == lisp.Int(1) || head == "+" && v == lisp.Int(0) && f.version == 28
	})
	if len(operands) == 1 && !operands[0].IsNumber() {
		f.found(head, "%s of one operand, whose value is not used, is compiled to a multiplication that spoils the stack slot below it. "+
			"Remove it, or test with numberp.", head)
	}
}

func (f *finder) tie(head string, form lisp.Value) {
	var best []lisp.Value
	for v := range form.Cdr().Items {
		switch {
		case !v.IsFixnum() && !v.IsFloat():
		case best != nil && number(v) == number(best[0]):
			best = append(best, v)
		case best == nil || number(v) < number(best[0]) == (head == "min"):
			best = []lisp.Value{v}
		}
	}
	for _, v := range best {
		if v.IsFloat() != best[0].IsFloat() && f.code.HasConstant(v) && !f.code.HasConstant(best[0]) {
			f.found(head, "the optimiser regroups the constants of this %s, so that the wrong one of an equal integer and float wins. Keep only one of the two.", head)
			return
		}
	}
}

func number(v lisp.Value) float64 {
	if v.IsFloat() {
		return v.Float()
	}
	return float64(v.Int())
}

func (f *finder) eqInTable(form lisp.Value) {
	for clause := range form.Cdr().Items {
		if test := clause.Car(); test.Car().Name() == "eq" && slices.ContainsFunc([]lisp.Value{test.Nth(1), test.Nth(2)}, func(v lisp.Value) bool {
			return v.IsString() && f.code.HasKey(v)
		}) {
			f.found("eq", "this eq with a string was merged into a jump table that compares with equal, so it matches where the source does not. Write equal.")
		}
	}
}

// setters gives the argument that each sets.
var setters = map[string]int{"setq": 1, "setf": 1, "pop": 1, "cl-incf": 1, "cl-decf": 1, "push": 2}

func has(form lisp.Value, is func(part lisp.Value) bool) bool {
	for part := range outline.Parts(form) {
		if is(part) {
			return true
		}
	}
	return false
}

func names(form lisp.Value, name string) bool {
	return has(form, func(part lisp.Value) bool { return part.Name() == name })
}

func sets(form lisp.Value, variable string) bool {
	return has(form, func(part lisp.Value) bool {
		i, sets := setters[part.Car().Name()]
		return sets && part.Nth(i).Name() == variable
	})
}

// captures reports whether a lambda names one of two variables. The optimiser leaves those alone.
func captures(form lisp.Value, a, b string) bool {
	return has(form, func(part lisp.Value) bool { return part.Car().Name() == "lambda" && (names(part, a) || names(part, b)) })
}

// copyIn returns the variables of a binding that gives one lexical variable the value of another.
func (f *finder) copyIn(spec lisp.Value) (duplicate, original string, isCopy bool) {
	duplicate, original = outline.Bound(spec), spec.Nth(1).Name()
	return duplicate, original, original != "" && original != "nil" && original != "t" && original != duplicate &&
		f.code.IsLexical(original) && f.code.IsLexical(duplicate)
}

func (f *finder) copyInHandler(form lisp.Value) {
	for tail := range form.Nth(1).Tails {
		duplicate, original, isCopy := f.copyIn(tail.Car())
		scope := form.Cdr().Cdr()
		if form.Car().Name() == "let*" {
			scope = lisp.Cons(tail.Cdr(), scope)
		}
		if isCopy && has(scope, func(part lisp.Value) bool {
			return part.Car().Name() == "condition-case" && part.Nth(1).Name() == original && names(part.Cdr().Cdr().Cdr(), duplicate)
		}) && !sets(form, duplicate) && !sets(form, original) && !captures(form, duplicate, original) {
			f.found(duplicate, "the optimiser puts %s in the place of its copy %s, also in a handler where condition-case has bound %[1]s anew. "+
				"Give the variable of the condition-case another name.", original, duplicate)
		}
	}
}

func (f *finder) copyBeforeSet(form lisp.Value) {
	for tail := range form.Nth(1).Tails {
		duplicate, original, isCopy := f.copyIn(tail.Car())
		if !isCopy {
			continue
		}
		if sets(tail.Cdr(), original) && names(form.Cdr().Cdr(), duplicate) && !captures(form, duplicate, original) {
			f.found(duplicate, "the optimiser puts %s in the place of its copy %s, though a later binding of the same let sets it. Write let*.", original, duplicate)
		}
	}
}

func (f *finder) idleSuccess(form lisp.Value) {
	variable, value := form.Nth(1).Name(), form.Nth(2)
	for value.Car().Name() == "progn" && f.patience > 0 {
		parts := slices.Collect(value.Items)
		value, f.patience = parts[len(parts)-1], f.patience-1
	}
	if value.IsCons() && !slices.Contains([]string{"list", "cons", "vector", "quote", "car-safe", "cdr-safe", "not", "eq"}, value.Car().Name()) {
		return
	}
	for handler := range form.Cdr().Cdr().Cdr().Items {
		if handler.Car().Name() == ":success" && variable != "nil" && names(handler, variable) {
			f.found("condition-case", "the optimiser drops the value of this body, as that of the condition-case is not used, so :success gets nil in %s. "+
				"Bind the value with let instead.", variable)
		}
	}
}

// liftedLambda looks, in a closure, at a let of a lambda that is only ever called.
func (f *finder) liftedLambda(form, closure lisp.Value) {
	for tail := range form.Nth(1).Tails {
		name, function := outline.Bound(tail.Car()), tail.Car().Nth(1)
		if function.Car().Name() != "lambda" || !f.code.IsLexical(name) {
			continue
		}
		scope := form.Cdr().Cdr()
		if form.Car().Name() == "let*" {
			scope = lisp.List(lisp.Cons(form.Car(), lisp.Cons(tail.Cdr(), scope)))
		}
		uses, calls := 0, 0
		for part := range outline.Parts(scope) {
			if part.Name() == name {
				uses++
			} else if isCallOf(part, name) {
				calls++
			}
		}
		if variable := f.reboundAround(scope, name, function, closure); uses == calls && variable != "" {
			f.found(name, "closure conversion gives the lambda %s the wrong %s, as that is captured from outside, and bound again where %[1]s is called. "+
				"Rename the inner %[2]s.", name, variable)
		}
	}
}

func isCallOf(form lisp.Value, name string) bool {
	return (form.Car().Name() == "funcall" || form.Car().Name() == "apply") && form.Nth(1).Name() == name
}

// reboundAround returns a variable that a function has from outside a closure, and that is bound again around a call of it.
func (f *finder) reboundAround(scope lisp.Value, name string, function, closure lisp.Value) string {
	for part := range outline.Parts(scope) {
		specs, _ := outline.Binds(part)
		for _, spec := range specs {
			variable := outline.Bound(spec)
			if variable != "" && f.code.IsLexical(variable) && names(function, variable) && bindings(closure, variable) == bindings(scope, variable) &&
				has(part.Cdr().Cdr(), func(inner lisp.Value) bool { return isCallOf(inner, name) }) {
				return variable
			}
		}
	}
	return ""
}

// bindings counts the lets and lambdas in a form that bind a variable.
func bindings(form lisp.Value, variable string) (count int) {
	for part := range outline.Parts(form) {
		specs, _ := outline.Binds(part)
		if part.Car().Name() == "lambda" {
			specs = slices.Collect(part.Nth(1).Items)
		}
		if slices.ContainsFunc(specs, func(spec lisp.Value) bool { return outline.Bound(spec) == variable }) {
			count++
		}
	}
	return count
}
