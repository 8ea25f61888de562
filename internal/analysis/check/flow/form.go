package flow

import "elcdbg/vm/lisp"

// opaque are the special forms whose parts are not plain arguments.
var opaque = setOf(`byte-code lambda if cond and or let let* setq while progn prog1 catch condition-case
	unwind-protect save-excursion save-restriction save-current-buffer interactive`)

// WalkForm is Walk for a top-level form that the compiler left as source, as it
// does with a call whose arguments need no code. Every pc is 0.
func WalkForm(form lisp.Value, visit func(Step)) {
	patience := 10_000 // the form may be circular
	evaluate(form, visit, &patience)
}

func evaluate(form lisp.Value, visit func(Step), patience *int) *Value {
	head, v := form.Car().Name(), &Value{Kind: Literal, Literal: form}
	switch *patience--; {
	case *patience < 0 || form.IsCons() && (head == "" || opaque[head]):
		return unknown
	case form.IsSymbol() && !IsConstant(form.Name()):
		v = &Value{Kind: Variable, Name: form.Name(), Symbolic: form}
		visit(Step{Action: Read, Value: v})
		return v
	case head == "quote" || head == "function":
		v.Literal = form.Nth(1)
	case head == "defvar" || head == "defconst":
		v = &Value{Kind: Variable, Name: form.Nth(1).Name(), Symbolic: form.Nth(1)}
		if form.Cdr().Cdr().IsCons() {
			v.Args = []*Value{evaluate(form.Nth(2), visit, patience)}
		}
		visit(Step{Action: Define, Value: v})
		return unknown
	case form.IsCons():
		v = &Value{Kind: Result, Name: head}
		for arg := range form.Cdr().Items {
			if v.Args = append(v.Args, evaluate(arg, visit, patience)); *patience < 0 {
				return unknown
			}
		}
		visit(Step{Action: Call, Value: v, Callee: &Value{Kind: Literal, Literal: form.Car()}})
		return v
	}
	visit(Step{Action: Push, Value: v})
	return v
}

// IsConstant reports whether the symbol of that name evaluates to itself.
func IsConstant(name string) bool {
	return name == "" || name == "nil" || name == "t" || name[0] == ':'
}
