// Package symbols holds the primitives of symbols: their names, properties and
// functions, obarrays, and variables of every kind.
package symbols

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the package's primitives.
var Family = vm.Family{
	Name: "symbols", Primitives: slices.Concat(cells, positions, obarrays, variables, locals),
	Facts: map[string]string{factLocalOrder: `(with-temp-buffer
		(mapatoms (lambda (s) (and (integerp (get s 'variable-documentation)) (local-variable-if-set-p s)
		                           (ignore-errors (make-local-variable s)))))
		(mapcar #'car-safe (buffer-local-variables)))`},
}

// factLocalOrder has the built-in variables of a buffer, in the order in which they are listed.
const factLocalOrder = "local-order"

// def defines a primitive whose first argument must be a symbol.
func def(name string, least, most int, body func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := m.CheckSymbol(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, s, a)
	})
}

// reader defines a primitive of one symbol that cannot fail otherwise.
func reader(name string, read func(m *vm.Machine, s *lisp.Symbol) lisp.Value) vm.Primitive {
	return def(name, 1, 1, func(m *vm.Machine, s *lisp.Symbol, _ []lisp.Value) (lisp.Value, error) { return read(m, s), nil })
}

var cells = []vm.Primitive{
	reader("symbol-name", func(_ *vm.Machine, s *lisp.Symbol) lisp.Value { return s.NameString().Value() }),
	reader("symbol-plist", func(m *vm.Machine, s *lisp.Symbol) lisp.Value { return m.Cell(s, lisp.PlistCell) }),
	reader("symbol-function", func(m *vm.Machine, s *lisp.Symbol) lisp.Value { return m.Cell(s, lisp.FunctionCell) }),
	reader("fboundp", func(_ *vm.Machine, s *lisp.Symbol) lisp.Value {
		// A definition that the image has yet to decode counts, and can stay there.
		return lisp.Bool(s.Raw(lisp.FunctionCell).IsTrue())
	}),
	def("setplist", 2, 2, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		m.SetCell(s, lisp.PlistCell, a[1])
		return a[1], nil
	}),
	def("get", 2, 2, get),
	vm.Def("put", 3, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[2], m.Put(a[0], a[1], a[2]) }),
	def("fset", 2, 2, fset),
	def("defalias", 2, 3, defalias),
	def("fmakunbound", 1, 1, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		if s.Value().IsNil() || s.Value() == lisp.T {
			return lisp.Nil, settingConstant(a[0])
		}
		return a[0], m.SetFunction(s, lisp.Nil)
	}),
	vm.Def("make-symbol", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		name, err := lisp.CheckString(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.NewSymbolOf(name).Value(), nil
	}),
}

var (
	symSettingConstant  = lisp.Known("setting-constant")
	symCyclicFunction   = lisp.Known("cyclic-function-indirection")
	symOverridingPlists = lisp.Known("overriding-plist-environment")
	symAutoload         = lisp.Known("autoload")
	symDefun            = lisp.Known("defun")
	symFsetFunction     = lisp.Known("defalias-fset-function")
	symFunctionDoc      = lisp.Known("function-documentation")
	symFunctionHistory  = lisp.Known("function-history")
	symCurrentLoadList  = lisp.Known("current-load-list")
)

func settingConstant(symbol lisp.Value) error { return lisp.NewSignal(symSettingConstant, symbol) }

func get(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	// The compiler sets properties there for the time of one file.
	if overrides := m.Value(symOverridingPlists); overrides.IsCons() {
		if v := m.PlistGet(m.Assq(a[0], overrides).Cdr(), a[1]); v.IsTrue() {
			return v, nil
		}
	}
	return m.PlistGet(m.Cell(s, lisp.PlistCell), a[1]), nil
}

func fset(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	definition := a[1]
	if s.Value().IsNil() && definition.IsTrue() {
		return lisp.Nil, settingConstant(a[0])
	}
	if m.Version >= since.FunctionCyclesRefused {
		for link := m.Bare(definition); link.IsSymbol() && link.IsTrue(); link = m.Bare(m.Function(link)) {
			if link == s.Value() {
				return lisp.Nil, lisp.NewSignal(symCyclicFunction, a[0])
			}
		}
	}
	if m.Version < since.FunctionHistory {
		if old := m.Cell(s, lisp.FunctionCell); old.Car() == symAutoload {
			if err := m.Put(s.Value(), symAutoload, old.Cdr()); err != nil {
				return lisp.Nil, err
			}
		}
	}
	return definition, m.SetFunction(s, definition)
}

func defalias(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	err := noteDefinition(m, s, a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if setter := m.Get(s.Value(), symFsetFunction); setter.IsTrue() {
		_, err = m.Call(setter, a[0], a[1])
	} else {
		_, err = fset(m, s, a)
	}
	if err == nil && a[2].IsTrue() {
		err = m.Put(s.Value(), symFunctionDoc, a[2])
	}
	return a[0], err
}

// noteDefinition keeps what unload-feature needs to take a definition back.
func noteDefinition(m *vm.Machine, s *lisp.Symbol, definition lisp.Value) error {
	old, kind := m.Cell(s, lisp.FunctionCell), symDefun
	var err error
	switch {
	case m.Version >= since.FunctionHistory && old.IsTrue():
		err = noteHistory(m, s.Value(), old)
	case old.Car() == symAutoload:
		err = m.NoteDefinition(lisp.Cons(lisp.T, s.Value()))
	}
	if m.Version < since.FunctionHistory && definition.Car() == symAutoload {
		kind = symAutoload
	}
	if err != nil {
		return err
	}
	return m.NoteDefinition(lisp.Cons(kind, s.Value()))
}

// noteHistory keeps function-history, which is (FILE DEFINITION-BEFORE ...). A file
// that defines the function again keeps its first entry only.
func noteHistory(m *vm.Machine, symbol, old lisp.Value) error {
	file, history := lisp.Nil, m.Get(symbol, symFunctionHistory)
	for entry := range m.Value(symCurrentLoadList).Items {
		if file = lisp.Nil; entry.IsString() {
			file = entry
		}
	}
	var cycle lisp.Cycle
	for tail := history; tail.IsCons() && !cycle.Meets(tail); tail = tail.Cdr().Cdr() {
		if same, _ := m.Equal(tail.Car(), file); !same {
			continue
		}
		if tail == history {
			return nil
		}
		// Drop that entry, and give its old definition to the one that followed it.
		for before := range history.Tails {
			if before.Cdr().Cdr() == tail {
				m.SetCdr(before, tail.Cdr())
				break
			}
		}
		break
	}
	return m.Put(symbol, symFunctionHistory, lisp.ListOnto([]lisp.Value{file, old}, history))
}
