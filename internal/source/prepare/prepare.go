// Package prepare makes an expression ready to be stepped or watched.
package prepare

import (
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symAutoload       = lisp.Known("autoload")
	symError          = lisp.Known("error")
	symLambda         = lisp.Known("lambda")
	symLexicalBinding = lisp.Known("lexical-binding")
)

// Call reads expr and does all that comes before the debugger's clock
// starts: it expands the macros, and autoloads the function.
func Call(m *vm.Machine, expr string) (lisp.Value, error) {
	form, err := loader.ReadExpression(m.Heap, expr)
	if err == nil {
		form, err = expandMacros(m, form)
	}
	if err != nil {
		return lisp.Nil, err
	}
	if def, _ := m.Indirect(form.Car()); form.Car().IsSymbol() && def.Car() == symAutoload {
		err = m.Autoload(def, form.Car(), lisp.Nil)
	}
	return form, err
}

// An expander expands the macros of a call ahead of time, so that the user does
// not step through them. It leaves for eval whatever it is not sure of: a macro
// that fails, and the arguments of what is not defined yet. Emacs's macroexpand-all
// would also apply compiler macros, and so inline the very function to be stepped.
type expander struct {
	m     *vm.Machine
	depth int
	err   error // one that ends the run
}

func expandMacros(m *vm.Machine, form lisp.Value) (lisp.Value, error) {
	return m.With(func() (lisp.Value, error) {
		x := expander{m: m}
		form := x.form(form)
		return form, x.err
	}, symLexicalBinding, lisp.T)
}

func (x *expander) form(form lisp.Value) lisp.Value {
	const deepest = 200
	if !form.IsCons() || x.err != nil || x.depth == deepest {
		return form
	}
	expanded, failed, err := x.m.ConditionCase(lisp.List(symError), func() (lisp.Value, error) {
		return x.m.CallPrimitive("macroexpand", form)
	})
	if x.err = err; failed || err != nil {
		return form
	}
	x.depth++
	defer func() { x.depth-- }()
	return x.parts(expanded)
}

// parts expands what is evaluated in a form that is no macro call.
func (x *expander) parts(form lisp.Value) lisp.Value {
	head := form.Car()
	if def, _ := x.m.Indirect(head); !head.IsSymbol() || def.IsNil() {
		return form
	}
	skipping := func(n int) func(lisp.Value) lisp.Value {
		return func(list lisp.Value) lisp.Value { return mapFrom(list, n, x.form) }
	}
	switch head.Name() {
	case "quote", "interactive":
		return form
	case "function":
		if form.Nth(1).Car() != symLambda {
			return form
		}
		return mapFrom(form, 1, skipping(2))
	case "cond":
		return mapFrom(form, 1, skipping(0))
	case "let", "let*":
		bindings := mapFrom(form.Nth(1), 0, skipping(1))
		return lisp.Cons(head, lisp.Cons(bindings, mapFrom(form.Cdr().Cdr(), 0, x.form)))
	case "condition-case":
		handlers := mapFrom(form.Cdr().Cdr().Cdr(), 0, skipping(1))
		return lisp.ListOnto([]lisp.Value{head, form.Nth(1), x.form(form.Nth(2))}, handlers)
	}
	return mapFrom(form, 1, x.form)
}

// mapFrom copies a proper list, changing the items from an index on. Anything
// else it returns as it is.
func mapFrom(list lisp.Value, first int, change func(lisp.Value) lisp.Value) lisp.Value {
	items, err := lisp.AppendItems(nil, list)
	if err != nil {
		return list
	}
	for i := first; i < len(items); i++ {
		items[i] = change(items[i])
	}
	return lisp.List(items...)
}
