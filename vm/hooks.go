package vm

import "elcdbg/vm/lisp"

// RunHooks calls each function on a hook with args.
func (m *Machine) RunHooks(hook lisp.Value, args ...lisp.Value) error {
	return m.EachOnHook(hook, func(f lisp.Value) (bool, error) {
		_, err := m.Call(f, args...)
		return false, err
	})
}

// EachOnHook gives visit each function on a hook, local ones and global ones,
// until it is done or fails.
func (m *Machine) EachOnHook(hook lisp.Value, visit func(f lisp.Value) (done bool, err error)) error {
	s, err := m.CheckSymbol(hook)
	if err != nil {
		return err
	}
	_, err = m.eachInHookValue(m.ValueIn(s, m.buffer), s, visit)
	return err
}

// eachInHookValue takes a t to mean the global functions of hook, unless that is nil.
func (m *Machine) eachInHookValue(value lisp.Value, hook *lisp.Symbol, visit func(lisp.Value) (bool, error)) (done bool, err error) {
	if value.IsNil() || value.IsMissing() {
		return false, nil
	}
	// A global value that is reached through t may be a lambda list, but no closure list.
	if !value.IsCons() || value.Car() == symLambda || hook != nil && m.IsFunction(value) {
		return visit(value)
	}
	for ; value.IsCons() && !done && err == nil; value = value.Cdr() {
		if err := m.Poll(); err != nil {
			return false, err
		}
		if f := value.Car(); f != lisp.T {
			done, err = visit(f)
		} else if hook != nil {
			done, err = m.eachInHookValue(m.ValueIn(hook, nil), nil, visit)
		}
	}
	return done, err
}
