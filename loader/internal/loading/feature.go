package loading

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symFeatures       = lisp.Known("features")
	symSubfeatures    = lisp.Known("subfeatures")
	symAfterLoadAlist = lisp.Known("after-load-alist")
	symProvide        = lisp.Known("provide")
	symRequire        = lisp.Known("require")
	symAutoload       = lisp.Known("autoload")
	symMacro          = lisp.Known("macro")
)

func isProvided(m *vm.Machine, feature lisp.Value) bool {
	return m.Memq(feature, m.Value(symFeatures)).IsTrue()
}

func featurep(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := m.CheckSymbol(a[0]); err != nil || !isProvided(m, a[0]) {
		return lisp.Nil, err
	}
	if a[1].IsNil() {
		return lisp.T, nil
	}
	found, err := isMember(m, a[1], m.Get(a[0], symSubfeatures))
	return lisp.Bool(found), err
}

func provide(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	feature, subfeatures := a[0], a[1]
	_, err := m.CheckSymbol(feature)
	if err == nil && !subfeatures.IsList() {
		err = lisp.NotList(subfeatures)
	}
	if err == nil && !isProvided(m, feature) {
		noteChange(m, lisp.T, m.Value(symFeatures))
		err = m.Set(symFeatures, lisp.Cons(feature, m.Value(symFeatures)))
	}
	if err == nil && subfeatures.IsTrue() {
		err = m.Put(feature, symSubfeatures, subfeatures)
	}
	if err == nil {
		err = m.NoteDefinition(lisp.Cons(symProvide, feature))
	}
	if err != nil {
		return lisp.Nil, err
	}
	for waiting := range m.Assq(feature, m.Value(symAfterLoadAlist)).Cdr().Items {
		if _, err := m.Call(waiting); err != nil {
			return lisp.Nil, err
		}
	}
	return feature, nil
}

func require(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	feature, file, noError := a[0], a[1], a[2]
	s, err := m.CheckSymbol(feature)
	if err != nil {
		return lisp.Nil, err
	}
	if err := noteRequire(m, feature); err != nil || isProvided(m, feature) {
		return feature, err
	}
	mustSuffix := lisp.Bool(file.IsNil())
	if file.IsNil() {
		file = s.NameString().Value()
	}
	loaded, err := scoped(m, func() (lisp.Value, error) {
		if enter(m, &states.Of(m).features, feature, func(other lisp.Value) bool { return m.Eq(other, feature) }) {
			return lisp.Nil, lisp.Errorf("Recursive `require' for feature `%s'", s.Name())
		}
		return loadOrUndo(m, file, noError, mustSuffix)
	})
	switch last := m.Value(symLoadHistory).Car().Car(); {
	case err != nil || loaded.IsNil():
		return lisp.Nil, err
	case isProvided(m, feature):
		return feature, nil
	case last.IsString():
		return lisp.Nil, lisp.Errorf("Loading file %s failed to provide feature `%s'", last.Str(), s.Name())
	}
	return lisp.Nil, lisp.Errorf("Required feature `%s' was not provided", s.Name())
}

// noteRequire tells load-history of a require, if a file is being evaluated.
func noteRequire(m *vm.Machine, feature lisp.Value) error {
	inFile := m.Value(symLoadInProgress).IsTrue()
	for tail := range m.Value(symCurrentLoadList).Tails {
		if entry := tail.Car(); entry.Car() == symRequire && m.Eq(entry.Cdr(), feature) {
			return nil
		}
		inFile = inFile || tail.Cdr().IsNil() && tail.Car().IsString()
	}
	if !inFile {
		return nil
	}
	return m.NoteDefinition(lisp.Cons(symRequire, feature))
}

// loadOrUndo loads a file quietly, keeping the match data. If that fails, the
// features that it provided and the functions that it redefined are as before.
func loadOrUndo(m *vm.Machine, file, noError, mustSuffix lisp.Value) (lisp.Value, error) {
	return scoped(m, func() (lisp.Value, error) {
		match, err := m.CallPrimitive("match-data")
		if err != nil {
			return lisp.Nil, err
		}
		m.Defer(func() error {
			_, err := m.CallPrimitive("set-match-data", match, lisp.T)
			return err
		})
		return undoneOnFailure(m, func() (lisp.Value, error) {
			return m.CallPrimitive("load", file, noError, lisp.T, lisp.Nil, mustSuffix)
		})
	})
}

func autoload(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := m.CheckSymbol(a[0])
	if err == nil {
		_, err = lisp.CheckString(a[1])
	}
	if err != nil {
		return lisp.Nil, err
	}
	if old := m.Cell(s, lisp.FunctionCell); old.IsTrue() && old.Car() != symAutoload {
		return lisp.Nil, nil
	}
	return m.CallPrimitive("defalias", a[0], lisp.Cons(symAutoload, lisp.List(a[1:]...)))
}

func autoloadDoLoad(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	stub, name, macroOnly := a[0], a[1], a[2]
	isMacro := slices.Contains([]lisp.Value{lisp.T, symMacro}, stub.Nth(4))
	if stub.Car() != symAutoload || macroOnly == symMacro && !isMacro {
		return stub, nil
	}
	s, err := m.CheckSymbol(name)
	if err != nil {
		return lisp.Nil, err
	}
	// A caller that only hopes for a macro does not mind a missing file.
	optional := macroOnly.IsTrue() && !isMacro
	if _, err := loadOrUndo(m, stub.Nth(1), lisp.Bool(optional), lisp.T); err != nil || name.IsNil() || optional {
		return lisp.Nil, err
	}
	def, err := m.Indirect(name)
	if err != nil || def.Car() != symAutoload {
		return def, err
	}
	if same, err := m.CallPrimitive("equal", def, stub); err != nil || same.IsNil() {
		return def, err
	}
	file := m.Value(symLoadHistory).Car().Car()
	return lisp.Nil, lisp.Errorf("Autoloading file %s failed to define function %s", m.Princ(file), s.Name())
}
