package vm

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symVoidVariable    = lisp.Known("void-variable")
	symSettingConstant = lisp.Known("setting-constant")
	symWatchers        = lisp.Known("watchers")
	symIntegerp        = lisp.Known("integerp")
	symStringp         = lisp.Known("stringp")
	symSymbolp         = lisp.Known("symbolp")
	symOverflow        = lisp.Known("overflow-error")

	// The ways in which a variable changes, as watchers are told.
	opSet        = lisp.Known("set")
	opLet        = lisp.Known("let")
	opUnlet      = lisp.Known("unlet")
	opMakunbound = lisp.Known("makunbound")
)

// ValueIn returns the value of s in a buffer, which may be nil, or lisp.Unbound.
func (m *Machine) ValueIn(s *lisp.Symbol, b *text.Buffer) lisp.Value {
	if s.Has(lisp.Indirect) {
		if s = s.Base(); b != nil {
			if local := b.Locals.Find(s); local != nil {
				return local.Value
			}
		}
	}
	return m.Cell(s, lisp.ValueCell)
}

// Value returns the value of a variable that a primitive consults, or nil if it is void.
func (m *Machine) Value(symbol lisp.Value) lisp.Value {
	s := m.Symbol(symbol)
	if v := *s.Raw(lisp.ValueCell); !s.Has(lisp.Indirect) && !v.IsMissing() {
		return v
	} else if v = m.ValueIn(s, m.buffer); !v.IsMissing() {
		return v
	}
	return lisp.Nil
}

// SymbolValue is symbol-value.
func (m *Machine) SymbolValue(symbol lisp.Value) (lisp.Value, error) {
	s, err := m.CheckSymbol(symbol)
	if err != nil {
		return lisp.Nil, err
	}
	return CheckBound(symbol, m.ValueIn(s, m.buffer))
}

// CheckBound returns v, a value of the variable, unless it is lisp.Unbound.
func CheckBound(symbol, v lisp.Value) (lisp.Value, error) {
	if v.IsMissing() {
		return lisp.Nil, lisp.NewSignal(symVoidVariable, symbol)
	}
	return v, nil
}

// Set is set. A value of lisp.Unbound makes the variable void.
func (m *Machine) Set(symbol, v lisp.Value) error {
	s, err := m.CheckSymbol(symbol)
	if err != nil {
		return err
	}
	if !s.Has(lisp.Guarded) {
		m.SetCell(s, lisp.ValueCell, v)
		return nil
	}
	base, where := s.Base(), m.buffer
	if where == nil || where.Locals.Find(base) == nil && (!base.Has(lisp.AutoLocal) || m.defaultIsBoundHere(base)) {
		where = nil
	}
	return m.change(s, v, opSet, where)
}

// SetDefault is set-default.
func (m *Machine) SetDefault(symbol, v lisp.Value) error {
	s, err := m.CheckSymbol(symbol)
	if err != nil {
		return err
	}
	return m.change(s, v, opSet, nil)
}

// SetLocal sets a buffer's own value of a variable, making it local if need be.
func (m *Machine) SetLocal(b *text.Buffer, symbol, v lisp.Value) error {
	return m.change(m.Symbol(symbol), v, opSet, b)
}

// defaultIsBoundHere reports whether a let in the current buffer binds s's default.
func (m *Machine) defaultIsBoundHere(s *lisp.Symbol) bool {
	for i := len(m.bindings) - 1; i >= 0; i-- {
		b := &m.bindings[i]
		if b.symbol == s && b.buffer == m.buffer && (b.kind == DefaultBinding || m.Version < since.LocalLetsDoNotShadow) {
			return true
		}
	}
	return false
}

// change stores v as the value of a variable in a buffer or, with none, as its
// default, with all the checks and notices that the variable asks for.
func (m *Machine) change(variable *lisp.Symbol, v, operation lisp.Value, where *text.Buffer) error {
	s := variable.Base()
	if s.Has(lisp.Constant) {
		if variable.IsKeyword() && v == variable.Value() {
			return nil
		}
		return lisp.NewSignal(symSettingConstant, variable.Value())
	}
	if v.IsMissing() && operation == opSet {
		operation = opMakunbound
	}
	if s.Has(lisp.Watched) {
		told := where
		if operation == opMakunbound {
			told = nil
		}
		if err := m.NotifyWatchers(s, v, operation, told); err != nil {
			return err
		}
	}
	if s.Has(lisp.IntegerOnly|lisp.BooleanOnly|lisp.PerBuffer) && !v.IsMissing() {
		var err error
		if v, err = coerce(s, v, where != nil); err != nil {
			return err
		}
	}
	if !s.Has(lisp.Trapped) {
		m.store(s, v, where)
		return nil
	}
	old := m.ValueIn(s, where)
	m.store(s, v, where)
	return m.report(Event{Kind: Changed, Symbol: s.Value(), Value: v, Old: old, Operation: operation, Buffer: where})
}

func (m *Machine) store(s *lisp.Symbol, v lisp.Value, where *text.Buffer) {
	if where == nil {
		if m.SetCell(s, lisp.ValueCell, v); s.Has(lisp.Urgent) {
			m.schedule()
		}
	} else if local := where.Locals.Find(s); local != nil {
		m.Assign(&local.Value, v)
	} else {
		m.AddLocal(&where.Locals, s, v)
	}
}

// coerce returns what a built-in variable holds when it is given v.
func coerce(s *lisp.Symbol, v lisp.Value, local bool) (lisp.Value, error) {
	switch {
	case s.Has(lisp.BooleanOnly):
		return lisp.Bool(v.IsTrue()), nil
	case s.Has(lisp.IntegerOnly):
		if !v.IsInteger() {
			return v, lisp.WrongType(symIntegerp, v)
		}
		if !v.IsFixnum() && !v.Bignum().IsInt64() {
			return v, lisp.NewSignal(symOverflow, v)
		}
	case local && v.IsTrue():
		return v, checkPerBuffer(s, v)
	}
	return v, nil
}

// checkPerBuffer tests the few variables of a buffer that take one type, or nil.
func checkPerBuffer(s *lisp.Symbol, v lisp.Value) error {
	switch s.Name() {
	case "fill-column", "left-margin", "tab-width", "buffer-saved-size", "buffer-display-count":
		if !v.IsInteger() {
			return lisp.WrongType(symIntegerp, v)
		}
	case "default-directory", "buffer-file-name", "buffer-file-truename", "buffer-auto-save-file-name":
		if !v.IsString() {
			return lisp.WrongType(symStringp, v)
		}
	case "major-mode":
		if !v.IsSymbol() && !v.Is(lisp.KindPositioned) {
			return lisp.WrongType(symSymbolp, v)
		}
	}
	return nil
}

// NotifyWatchers tells the watchers of s that it is about to change.
func (m *Machine) NotifyWatchers(s *lisp.Symbol, v, operation lisp.Value, where *text.Buffer) error {
	if !s.Has(lisp.Watched) {
		return nil
	}
	if v.IsMissing() {
		v = lisp.Nil
	}
	buffer := lisp.Nil
	if where != nil {
		buffer = where.Value()
	}
	// A watcher may set the variable without hearing of it.
	mark := m.Mark()
	m.SetFlags(s, lisp.Watched, false)
	m.Defer(func() error {
		m.SetFlags(s, lisp.Watched, m.Get(s.Value(), symWatchers).IsTrue())
		return nil
	})
	var err error
	for watcher := range m.Get(s.Value(), symWatchers).Items {
		if _, err = m.Call(watcher, s.Value(), v, operation, buffer); err != nil {
			break
		}
	}
	_, err = m.Unwind(mark, lisp.Nil, err)
	return err
}

// outermostBinding returns the oldest let of the default value of s, or nil.
func (m *Machine) outermostBinding(s *lisp.Symbol) (index int, found bool) {
	for i := range m.bindings {
		if b := &m.bindings[i]; b.symbol == s && b.kind != LocalBinding {
			return i, true
		}
	}
	return 0, false
}

// IsLetBound reports whether any dynamic binding of s is in force.
func (m *Machine) IsLetBound(s *lisp.Symbol) bool {
	for i := range m.bindings {
		if m.bindings[i].symbol == s {
			return true
		}
	}
	return false
}

// ToplevelValue returns the default value of s outside any let, or lisp.Unbound.
func (m *Machine) ToplevelValue(s *lisp.Symbol) lisp.Value {
	if i, ok := m.outermostBinding(s.Base()); ok {
		return m.bindings[i].value
	}
	return m.ValueIn(s, nil)
}

// SetToplevelValue sets the default value of s outside any let.
func (m *Machine) SetToplevelValue(s *lisp.Symbol, v lisp.Value) error {
	i, ok := m.outermostBinding(s.Base())
	if !ok {
		return m.change(s, v, opSet, nil)
	}
	m.setShadowed(i, v)
	return nil
}

// ToplevelLocal returns b's own value of s outside any let, or lisp.Unbound, and a
// function that sets it.
func (m *Machine) ToplevelLocal(s *lisp.Symbol, b *text.Buffer) (lisp.Value, func(lisp.Value) error) {
	s = s.Base()
	for i := range m.bindings {
		if let := &m.bindings[i]; let.symbol == s && let.kind == LocalBinding && let.buffer == b {
			return let.value, func(v lisp.Value) error { m.setShadowed(i, v); return nil }
		}
	}
	v := lisp.Unbound
	if b.Locals.Find(s) != nil {
		v = m.ValueIn(s, b)
	}
	return v, func(v lisp.Value) error { return m.SetLocal(b, s.Value(), v) }
}

// setShadowed changes the value that a binding will restore.
func (m *Machine) setShadowed(i int, v lisp.Value) {
	// The binding stack is not journaled, but Look shares the entries below its own.
	if old := m.bindings[i].value; m.looking {
		m.Note(func() { m.bindings[i].value = old })
	}
	m.bindings[i].value = v
}
