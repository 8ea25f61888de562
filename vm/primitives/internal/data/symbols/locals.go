package symbols

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var locals = []vm.Primitive{
	def("make-local-variable", 1, 1, makeLocal),
	def("make-variable-buffer-local", 1, 1, makeAutoLocal),
	def("kill-local-variable", 1, 1, killLocal),
	vm.Def("kill-all-local-variables", 0, 1, killAllLocals),
	def("local-variable-p", 1, 2, isLocal),
	def("local-variable-if-set-p", 1, 2, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		if s.Base().Has(lisp.AutoLocal) {
			return lisp.T, nil
		}
		return isLocal(m, s, a)
	}),
	reader("variable-binding-locus", func(m *vm.Machine, s *lisp.Symbol) lisp.Value {
		if m.Buffer().Locals.Find(s.Base()) == nil {
			return lisp.Nil
		}
		return m.Buffer().Value()
	}),
	def("buffer-local-value", 2, 2, func(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
		b, err := checkBuffer(a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return vm.CheckBound(a[0], m.ValueIn(s, b))
	}),
	vm.Def("buffer-local-variables", 0, 1, listLocals),
}

var (
	symBufferp             = lisp.Known("bufferp")
	symMakunbound          = lisp.Known("makunbound")
	symPermanentLocal      = lisp.Known("permanent-local")
	symPermanentLocalHook  = lisp.Known("permanent-local-hook")
	symChangeMajorModeHook = lisp.Known("change-major-mode-hook")

	// What a change of major mode leaves in the variables that stay local.
	modeDefaults = [][2]lisp.Value{
		{lisp.Known("major-mode"), lisp.Known("fundamental-mode")},
		{lisp.Known("buffer-invisibility-spec"), lisp.T},
	}
	symModeName = lisp.Known("mode-name")
)

func checkBuffer(v lisp.Value) (*text.Buffer, error) {
	if b, ok := lisp.As[*text.Buffer](v); ok {
		return b, nil
	}
	return nil, lisp.WrongType(symBufferp, v)
}

func bufferOrCurrent(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	if v.IsNil() {
		return m.Buffer(), nil
	}
	return checkBuffer(v)
}

func makeLocal(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	if s = s.Base(); s.Has(lisp.Constant) {
		return lisp.Nil, settingConstant(a[0])
	}
	if locals := &m.Buffer().Locals; locals.Find(s) == nil {
		m.AddLocal(locals, s, m.ValueIn(s, nil))
	}
	return a[0], nil
}

func makeAutoLocal(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	if s = s.Base(); s.Has(lisp.Constant) && !s.Has(lisp.PerBuffer) {
		return lisp.Nil, settingConstant(a[0])
	}
	if !s.Has(lisp.Localized) && m.ValueIn(s, nil) == lisp.Unbound {
		m.SetCell(s, lisp.ValueCell, lisp.Nil)
	}
	m.SetFlags(s, lisp.AutoLocal, true)
	return a[0], nil
}

func killLocal(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	if s = s.Base(); s.Has(lisp.AlwaysLocal) || !s.Has(lisp.Localized) {
		return a[0], nil
	}
	b := m.Buffer()
	err := m.NotifyWatchers(s, lisp.Nil, symMakunbound, b)
	if err == nil {
		m.RemoveLocal(&b.Locals, s)
	}
	return a[0], err
}

func isLocal(m *vm.Machine, s *lisp.Symbol, a []lisp.Value) (lisp.Value, error) {
	b, err := bufferOrCurrent(m, a[1])
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Bool(b.Locals.Find(s.Base()) != nil), nil
}

// listLocals gives the built-in variables first, and then the others, oldest first.
func listLocals(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, err := bufferOrCurrent(m, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	var builtIn, others []lisp.Value
	for _, local := range b.Locals.All() {
		entry := local.Symbol.Value()
		if local.Value != lisp.Unbound {
			entry = lisp.Cons(entry, local.Value)
		}
		if local.Symbol.Has(lisp.PerBuffer) {
			builtIn = append(builtIn, entry)
		} else {
			others = append(others, entry)
		}
	}
	if order, known := m.Fact(factLocalOrder); known {
		names := slices.Collect(order.Items)
		slices.SortStableFunc(builtIn, func(a, b lisp.Value) int { return slices.Index(names, a.Car()) - slices.Index(names, b.Car()) })
	}
	return lisp.List(slices.Concat(builtIn, others)...), nil
}

func killAllLocals(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if err := m.RunHooks(symChangeMajorModeHook); err != nil {
		return lisp.Nil, err
	}
	b, evenPermanent := m.Buffer(), a[0].IsTrue()
	stays := func(local *lisp.Local) bool {
		s := local.Symbol
		if s.Has(lisp.PerBuffer) {
			return s.Has(lisp.AlwaysLocal) || s.Name() == "truncate-lines" || s.Name() == "buffer-file-coding-system"
		}
		return !evenPermanent && m.Get(s.Value(), symPermanentLocal).IsTrue()
	}
	for _, local := range slices.Backward(b.Locals.All()) {
		if !stays(local) {
			if err := m.NotifyWatchers(local.Symbol, lisp.Nil, symMakunbound, b); err != nil {
				return lisp.Nil, err
			}
		} else if m.Get(local.Symbol.Value(), symPermanentLocal) == symPermanentLocalHook && local.Value.IsCons() {
			m.Assign(&local.Value, permanentFunctions(m, local.Value))
		}
	}
	m.KeepLocals(&b.Locals, stays)
	for _, pair := range append(modeDefaults, [2]lisp.Value{symModeName, lisp.Str("Fundamental")}) {
		if local := b.Locals.Find(m.Symbol(pair[0])); local != nil {
			m.Assign(&local.Value, pair[1])
		}
	}
	return lisp.Nil, resetTables(m)
}

// permanentFunctions returns the part of a hook that outlasts a change of major mode.
func permanentFunctions(m *vm.Machine, hook lisp.Value) lisp.Value {
	var kept lisp.ListBuilder
	for f := range hook.Items {
		if f == lisp.T || m.Get(f, symPermanentLocalHook).IsTrue() {
			kept.Add(f)
		}
	}
	return kept.List()
}

// resetTables gives the current buffer the standard tables, and no keymap.
func resetTables(m *vm.Machine) error {
	for _, kind := range []string{"syntax", "case"} {
		table, err := m.CallPrimitive("standard-" + kind + "-table")
		if err == nil {
			_, err = m.CallPrimitive("set-"+kind+"-table", table)
		}
		if err != nil {
			return err
		}
	}
	// Nil stands for the standard category table, which is slow to decode.
	m.Assign(&m.Buffer().Tables.Category, lisp.Nil)
	_, err := m.CallPrimitive("use-local-map", lisp.Nil)
	return err
}
