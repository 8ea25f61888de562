package vm

import (
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// binding is something to undo on the way out: see BindingKind.
type binding struct {
	kind   BindingKind
	symbol *lisp.Symbol
	value  lisp.Value
	buffer *text.Buffer
	saved  any // a saved point or narrowing, or the function of an InternalBinding
}

// Mark returns the height of the binding stack, for Unwind:
//
//	mark := m.Mark()
//	err := m.Bind(symbol, value)
//	if err == nil { v, err = m.Call(f) }
//	return m.Unwind(mark, v, err)
func (m *Machine) Mark() int { return len(m.bindings) }

// Bind binds a variable dynamically, until Unwind.
func (m *Machine) Bind(symbol, v lisp.Value) error {
	variable, err := m.CheckSymbol(symbol)
	if err != nil {
		return err
	}
	if err := m.checkBindingDepth(); err != nil {
		return err
	}
	s := variable.Base()
	if s.Has(lisp.Constant) {
		if err := m.change(s, v, opLet, nil); err != nil {
			return err
		}
	}
	b := binding{symbol: s, value: m.ValueIn(s, m.buffer)}
	var where *text.Buffer
	if s.Has(lisp.Localized) && m.buffer != nil {
		b.kind, b.buffer = DefaultBinding, m.buffer
		if m.buffer.Locals.Find(s) != nil {
			b.kind, where = LocalBinding, m.buffer
		}
	}
	m.bindings = append(m.bindings, b)
	if !s.Has(lisp.Guarded) {
		m.SetCell(s, lisp.ValueCell, v)
		return nil
	}
	return m.change(s, v, opLet, where)
}

// With runs f with variables bound dynamically; pairs holds each symbol and its value.
func (m *Machine) With(f func() (lisp.Value, error), pairs ...lisp.Value) (lisp.Value, error) {
	mark := m.Mark()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		if err := m.Bind(pairs[0], pairs[1]); err != nil {
			return m.Unwind(mark, lisp.Nil, err)
		}
	}
	v, err := f()
	return m.Unwind(mark, v, err)
}

// checkBindingDepth holds to max-specpdl-size, in the versions that have one.
func (m *Machine) checkBindingDepth() error {
	const least = 400
	if int64(len(m.bindings)+len(m.frames)) >= max(m.maxBindings.Int64(), least) && len(m.frames) >= m.roomUntil {
		return lisp.Errorf("Variable binding depth exceeds max-specpdl-size")
	}
	return nil
}

// Defer has Unwind call f, whichever way the code is left.
func (m *Machine) Defer(f func() error) {
	m.bindings = append(m.bindings, binding{kind: InternalBinding, saved: f})
}

// SaveCurrentBuffer has Unwind make the current buffer current again.
func (m *Machine) SaveCurrentBuffer() {
	m.bindings = append(m.bindings, binding{kind: BufferBinding, buffer: m.buffer})
}

// SaveExcursion has Unwind restore the current buffer and its point.
func (m *Machine) SaveExcursion() {
	m.bindings = append(m.bindings, binding{kind: ExcursionBinding, buffer: m.buffer, saved: m.buffer.SaveExcursion(m.Heap)})
}

// SaveRestriction has Unwind restore the narrowing of the current buffer.
func (m *Machine) SaveRestriction() {
	m.bindings = append(m.bindings, binding{kind: RestrictionBinding, buffer: m.buffer, saved: m.buffer.SaveRestriction(m.Heap)})
}

// SetEnv sets eval's lexical environment, until Unwind: nil for dynamic binding,
// (t) for lexical binding with no variables.
func (m *Machine) SetEnv(env lisp.Value) {
	m.bindings = append(m.bindings, binding{kind: EnvBinding, value: m.env})
	m.env = env
}

// Unwind undoes the bindings made since mark, and passes on the result of the code
// that ran under them. A cleanup that fails replaces that result.
func (m *Machine) Unwind(mark int, v lisp.Value, err error) (lisp.Value, error) {
	if err != nil {
		v, err = lisp.Nil, m.raise(err)
	}
	for len(m.bindings) > mark {
		if err = m.undoLast(err); err != nil {
			v = lisp.Nil
		}
	}
	return v, err
}

// undoLast undoes the newest binding, and returns err, which has been raised, or what replaces it.
func (m *Machine) undoLast(err error) error {
	last := len(m.bindings) - 1
	// The entry is overwritten once Lisp runs, so it is read only before that.
	b := &m.bindings[last]
	m.bindings = m.bindings[:last]
	if b.isPlain() {
		m.SetCell(b.symbol, lisp.ValueCell, b.value)
		return err
	}
	// A cleanup must not see the handlers of the code that it protects.
	for n := len(m.handlers); n > 0 && int(m.handlers[n-1].bindings) > last; n-- {
		m.handlers = m.handlers[:n-1]
	}
	if isAbort(err) {
		m.abandon(b)
	} else if failure := m.undo(b); failure != nil {
		return m.raise(failure)
	}
	return err
}

func (m *Machine) undo(b *binding) (err error) {
	switch b.kind {
	case LetBinding, DefaultBinding:
		return m.change(b.symbol, b.value, opUnlet, nil)
	case LocalBinding:
		if b.buffer.Locals.Find(b.symbol) != nil {
			return m.change(b.symbol, b.value, opUnlet, b.buffer)
		}
	case CleanupBinding:
		_, err = m.Call(b.value)
	case FormsBinding:
		_, err = m.progn(b.value)
	case BufferBinding:
		if b.buffer != nil && b.buffer.Live() {
			m.SetBuffer(b.buffer)
		}
	case ExcursionBinding:
		if buffer := b.saved.(text.Excursion).Restore(m.Heap); buffer != nil {
			m.SetBuffer(buffer)
		}
	case RestrictionBinding:
		b.saved.(*text.Restriction).Restore(m.Heap)
	case EnvBinding:
		m.env = b.value
	case InternalBinding:
		return b.saved.(func() error)()
	}
	return err
}

// abandon undoes a binding of a run that has been stopped. The machine is left fit
// for another, but no more of the program runs.
func (m *Machine) abandon(b *binding) {
	switch b.kind {
	case CleanupBinding, FormsBinding:
	case LetBinding, DefaultBinding:
		m.store(b.symbol, b.value, nil)
	case LocalBinding:
		if b.buffer.Locals.Find(b.symbol) != nil {
			m.store(b.symbol, b.value, b.buffer)
		}
	default:
		// The reason for stopping matters more than a failure now.
		hook := m.hook
		m.hook = nil
		_ = m.undo(b)
		m.hook = hook
	}
}
