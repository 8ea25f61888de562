package symbols

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var variables = []vm.Primitive{
	vm.Def("symbol-value", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return m.SymbolValue(a[0]) }),
	vm.Def("set", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[1], m.Set(a[0], a[1]) }),
	vm.Def("set-default", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return a[1], m.SetDefault(a[0], a[1])
	}),
	vm.Def("makunbound", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return a[0], m.Set(a[0], lisp.Unbound)
	}),
	reader("boundp", func(m *vm.Machine, s *lisp.Symbol) lisp.Value {
		return lisp.Bool(m.ValueIn(s, m.Buffer()) != lisp.Unbound)
	}),
	reader("default-boundp", func(m *vm.Machine, s *lisp.Symbol) lisp.Value {
		return lisp.Bool(m.ValueIn(s, nil) != lisp.Unbound)
	}),
	def("default-value", 1, 1, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		return vm.CheckBound(a[0], m.ValueIn(s, nil))
	}),
	def("default-toplevel-value", 1, 1, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		return vm.CheckBound(a[0], m.ToplevelValue(s))
	}),
	def("set-default-toplevel-value", 2, 2, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, m.SetToplevelValue(s, a[1])
	}),
	def("buffer-local-toplevel-value", 1, 2, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		b, err := bufferOrCurrent(m, a[1])
		if err != nil {
			return lisp.Nil, err
		}
		v, _ := m.ToplevelLocal(s, b)
		return vm.CheckBound(a[0], v)
	}),
	def("set-buffer-local-toplevel-value", 2, 3, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		b, err := bufferOrCurrent(m, a[2])
		if err != nil {
			return lisp.Nil, err
		}
		_, set := m.ToplevelLocal(s, b)
		return lisp.Nil, set(a[1])
	}),
	def("internal-delete-indirect-variable", 1, 1, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		if s.Alias() == nil {
			return lisp.Nil, lisp.ErrorWith("Cannot undeclare a variable that is not an alias", a[0])
		}
		m.SetAlias(s, nil)
		m.SetCell(s, lisp.ValueCell, lisp.Unbound)
		return a[0], m.Put(a[0], symVariableDoc, lisp.Nil)
	}),
	reader("special-variable-p", func(_ *vm.Machine, s *lisp.Symbol) lisp.Value { return lisp.Bool(s.Has(lisp.Special)) }),
	reader("internal-make-var-non-special", func(m *vm.Machine, s *lisp.Symbol) lisp.Value {
		m.SetFlags(s, lisp.Special, false)
		return lisp.Nil
	}),
	vm.Def("internal--define-uninitialized-variable", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, m.DeclareVariable(a[0], a[1])
	}),
	vm.Def("defvar-1", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return a[0], m.DefineVariable(a[0], a[2], func() (lisp.Value, error) { return a[1], nil })
	}),
	vm.Def("defconst-1", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return a[0], m.DefineConstant(a[0], a[1], a[2])
	}),
	def("defvaralias", 2, 3, defvaralias),
	vm.Def("indirect-variable", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if s := m.AsSymbol(a[0]); s != nil {
			return s.Base().Value(), nil
		}
		return a[0], nil
	}),
	def("add-variable-watcher", 2, 2, addWatcher),
	def("remove-variable-watcher", 2, 2, removeWatcher),
	reader("get-variable-watchers", func(m *vm.Machine, s *lisp.Symbol) lisp.Value {
		return m.Get(s.Base().Value(), symWatchers)
	}),
}

var (
	symWatchers         = lisp.Known("watchers")
	symTrappingConstant = lisp.Known("trapping-constant")
	symCyclicVariable   = lisp.Known("cyclic-variable-indirection")
	symDefvaralias      = lisp.Known("defvaralias")
	symLosingValue      = lisp.Known("losing-value")
	symDisplayWarning   = lisp.Known("display-warning")
	symVariableDoc      = lisp.Known("variable-documentation")
)

func defvaralias(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	base, err := m.CheckSymbol(a[1])
	if err == nil {
		err = checkAlias(m, s, base)
	}
	if err == nil {
		err = keepValue(m, s, base)
	}
	if err == nil {
		err = m.NotifyWatchers(s.Base(), a[1], symDefvaralias, nil)
	}
	if err != nil {
		return lisp.Nil, err
	}
	m.SetFlags(s, lisp.Special, true)
	m.SetFlags(base, lisp.Special, true)
	m.SetAlias(s, base)
	if err := m.NoteDefinition(s.Value()); err != nil {
		return lisp.Nil, err
	}
	return a[1], m.Put(s.Value(), symVariableDoc, a[2])
}

func checkAlias(m *vm.Machine, s, base *lisp.Symbol) error {
	refuse := func(what, before29 string) error {
		if m.Version < since.AliasErrorsNamed {
			return lisp.Errorf(before29 + " an alias")
		}
		return lisp.Errorf(what+" an alias: %s", s.Name())
	}
	switch {
	case s.Has(lisp.Constant):
		return refuse("Cannot make a constant", "Cannot make a constant")
	case s.Has(lisp.BuiltIn | lisp.PerBuffer):
		return refuse("Cannot make a built-in variable", "Cannot make an internal variable")
	case s.Has(lisp.Localized):
		return refuse("Don't know how to make a buffer-local variable", "Don't know how to make a localized variable")
	case m.IsLetBound(s):
		return refuse("Don't know how to make a let-bound variable", "Don't know how to make a let-bound variable")
	}
	// Emacs 28 lets a cycle be made, and signals this when it is followed.
	for link := base; link != nil; link = link.Alias() {
		if link == s {
			return lisp.NewSignal(symCyclicVariable, base.Value())
		}
	}
	return nil
}

// keepValue hands the value of a new alias to a base that has none, or warns of its loss.
func keepValue(m *vm.Machine, s, base *lisp.Symbol) error {
	own, other := m.ValueIn(s, m.Buffer()), m.ValueIn(base, m.Buffer())
	if own == lisp.Unbound || own == other {
		return nil
	}
	if other == lisp.Unbound {
		return m.SetDefault(base.Value(), own)
	}
	message, err := m.CallPrimitive("format-message",
		lisp.Str("Overwriting value of `%s' by aliasing to `%s'"), s.Value(), base.Value())
	if err == nil {
		_, err = m.Call(symDisplayWarning, lisp.List(symDefvaralias, symLosingValue, s.Value()), message)
	}
	return err
}

// watchersWithout returns the watchers of s that are not equal to f, and whether one is.
func watchersWithout(m *vm.Machine, s *lisp.Symbol, f lisp.Value) (others lisp.Value, found bool) {
	var kept lisp.ListBuilder
	for watcher := range m.Get(s.Value(), symWatchers).Items {
		if same, _ := m.Equal(watcher, f); same {
			found = true
		} else {
			kept.Add(watcher)
		}
	}
	return kept.List(), found
}

func addWatcher(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	if s = s.Base(); s.Has(lisp.Constant) {
		return lisp.Nil, lisp.NewSignal(symTrappingConstant, s.Value())
	}
	m.SetFlags(s, lisp.Watched, true)
	others, found := watchersWithout(m, s, a[1])
	if found {
		return lisp.Nil, nil
	}
	return lisp.Nil, m.Put(s.Value(), symWatchers, lisp.Cons(a[1], others))
}

func removeWatcher(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	others, _ := watchersWithout(m, s.Base(), a[1])
	m.SetFlags(s.Base(), lisp.Watched, others.IsTrue())
	return lisp.Nil, m.Put(s.Base().Value(), symWatchers, others)
}
