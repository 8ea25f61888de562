// Package control holds the primitives of calling, evaluating, leaving and looking
// back: eval, signal, hooks, function objects and backtraces.
package control

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the package's primitives.
var Family = vm.Family{Name: "control", Primitives: slices.Concat(calls, hooks, functions, backtraces)}

var calls = []vm.Primitive{
	vm.Def("eval", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return m.Eval(a[0], a[1]) }),
	vm.Def("macroexpand", 1, 2, macroexpand),
	vm.Def("throw", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, m.Throw(a[0], a[1])
	}),
	vm.Def("signal", 2, 2, signal),
	vm.Def("debugger-trap", 0, 0, vm.Always(lisp.Nil)), // It is there for GDB to stop in.
}

var (
	symMacro    = lisp.Known("macro")
	symAutoload = lisp.Known("autoload")
)

func macroexpand(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	form := a[0]
	for form.IsCons() {
		expander, err := findExpander(m, form.Car(), a[1])
		if err != nil || expander.IsNil() {
			return form, err
		}
		expansion, err := m.Apply(expander, nil, form.Cdr())
		if err == nil {
			err = m.Poll()
		}
		if err != nil || m.Eq(expansion, form) {
			return form, err
		}
		form = expansion
	}
	return form, nil
}

// findExpander returns the function of the macro that head names, or nil. The
// environment can stand in for any name along a chain of aliases.
func findExpander(m *vm.Machine, head, environment lisp.Value) (lisp.Value, error) {
	if _, err := m.Indirect(head); err != nil {
		return lisp.Nil, err
	}
	if !environment.IsList() {
		return lisp.Nil, lisp.NotList(environment)
	}
	name, def := head, head
	for def.IsTrue() && m.AsSymbol(def) != nil {
		if entry := m.Assq(def, environment); entry.IsTrue() {
			return entry.Cdr(), nil
		}
		name, def = def, m.Function(m.Bare(def))
	}
	if kind := def.Nth(4); def.Car() == symAutoload && (kind == lisp.T || kind == symMacro) {
		if err := m.Autoload(def, name, symMacro); err != nil {
			return lisp.Nil, err
		}
		def, _ = m.Indirect(name)
	}
	if def.Car() != symMacro {
		return lisp.Nil, nil
	}
	return def.Cdr(), nil
}

var symErrorConditions = lisp.Known("error-conditions")

func signal(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s := &lisp.Signal{Symbol: m.Bare(a[0]), Data: a[1]}
	if m.Version < since.ErrorSymbolsChecked {
		return lisp.Nil, s
	}
	if s.Symbol.IsCons() && s.Data.IsNil() {
		s.Symbol, s.Data = lisp.Nil, s.Symbol
	}
	switch unknown := func(v lisp.Value) bool { return v.IsSymbol() && !m.Get(v, symErrorConditions).IsCons() }; {
	case s.Symbol.IsNil() && s.Data.IsCons() && unknown(s.Data.Car()):
		return lisp.Nil, lisp.ErrorWith("Invalid error symbol")
	case s.Symbol.IsTrue() && unknown(s.Symbol):
		return lisp.Nil, lisp.ErrorWith("Invalid error symbol", s.Symbol)
	}
	return lisp.Nil, s
}
