package loading

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func watchRedefinitions(m *vm.Machine) error {
	m.OnRedefine(func(s *lisp.Symbol, old lisp.Value) {
		if old.IsTrue() {
			noteChange(m, s.Value(), old)
		}
	})
	return nil
}

// noteChange notes the old function of a symbol or, for t, the old features.
// The changes are nil outside a require or autoload, and otherwise end in t.
func noteChange(m *vm.Machine, symbol, old lisp.Value) {
	if changes := &states.Of(m).changes; changes.IsTrue() {
		m.Assign(changes, lisp.Cons(lisp.Cons(symbol, old), *changes))
	}
}

// undoneOnFailure runs body, and has Unwind take back its changes if it fails.
func undoneOnFailure(m *vm.Machine, body func() (lisp.Value, error)) (lisp.Value, error) {
	changes := &states.Of(m).changes
	outer := *changes
	m.Assign(changes, lisp.T)
	m.Defer(func() (err error) {
		made := *changes
		m.Assign(changes, lisp.Nil)
		for ; made.IsCons() && err == nil; made = made.Cdr() {
			if symbol, old := made.Car().Car(), made.Car().Cdr(); symbol == lisp.T {
				err = m.Set(symFeatures, old)
			} else {
				err = m.SetFunction(m.Symbol(symbol), old)
			}
		}
		m.Assign(changes, outer)
		return err
	})
	v, err := body()
	if err == nil {
		m.Assign(changes, lisp.T)
	}
	return v, err
}
