package files

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/search"
)

var (
	symHandlerAlist     = lisp.Known("file-name-handler-alist")
	symInhibitHandlers  = lisp.Known("inhibit-file-name-handlers")
	symInhibitOperation = lisp.Known("inhibit-file-name-operation")
	symOperations       = lisp.Known("operations")
)

// match returns where a regexp matches in a string, or -1. It leaves the match data.
func match(m *vm.Machine, regexp, s lisp.Value, fold bool) (int, error) {
	pattern, err := lisp.CheckString(regexp)
	if err != nil {
		return -1, err
	}
	return search.Index(m, pattern, s.Str(), fold)
}

// Handler returns the function that does an operation on a file in Emacs's stead,
// or nil. Of several, the one whose regexp matches furthest to the right wins.
func Handler(m *vm.Machine, name, operation lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckString(name); err != nil {
		return lisp.Nil, err
	}
	best, furthest, inhibited := lisp.Nil, -1, lisp.Nil
	if m.Eq(operation, m.Value(symInhibitOperation)) {
		inhibited = m.Value(symInhibitHandlers)
	}
	for entry := range m.Value(symHandlerAlist).Items {
		handler := entry.Cdr()
		only := m.Get(handler, symOperations)
		if !entry.Car().IsString() || m.Memq(handler, inhibited).IsTrue() || only.IsTrue() && m.Memq(operation, only).IsNil() {
			continue
		}
		at, err := match(m, entry.Car(), name, false)
		if err != nil {
			return lisp.Nil, err
		}
		if at > furthest {
			best, furthest = handler, at
		}
	}
	return best, nil
}

// delegate calls the handler of the first of names that has one, if any does.
func delegate(m *vm.Machine, operation lisp.Value, args []lisp.Value, names ...lisp.Value) (v lisp.Value, done bool, err error) {
	for _, name := range names {
		handler, err := Handler(m, name, operation)
		if err != nil {
			return lisp.Nil, true, err
		}
		if handler.IsTrue() {
			v, err = m.Call(handler, append([]lisp.Value{operation}, args...)...)
			return v, true, err
		}
	}
	return lisp.Nil, false, nil
}

// onFile defines a primitive whose first argument names a file. The body gets
// that name expanded, and runs only if the file has no handler.
func onFile(name string, least, most int, body vm.Func) vm.Primitive {
	operation := lisp.Known(name)
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
		a = slices.Clone(a)
		if a[0], err = Expand(m, a[0], lisp.Nil); err != nil {
			return lisp.Nil, err
		}
		if v, done, err := delegate(m, operation, a, a[0]); done {
			return v, err
		}
		return body(m, a)
	})
}

// onName defines a primitive that makes one file name of another.
func onName(name string, body func(m *vm.Machine, name string) (string, bool)) vm.Primitive {
	operation := lisp.Known(name)
	return vm.Def(name, 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if v, done, err := delegate(m, operation, a, a[0]); done {
			return v, err
		}
		result, ok := body(m, goName(a[0]))
		if !ok {
			return lisp.Nil, nil
		}
		return nameLike(result, a[0]), nil
	})
}
