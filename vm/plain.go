package vm

import "elcdbg/vm/lisp"

// These are the common cases of binding and calling, for sprint. Each does nothing
// unless it can do all, and none minds the journal.

func (m *Machine) bindPlain(s *lisp.Symbol, v lisp.Value) bool {
	cell, n := s.Raw(lisp.ValueCell), len(m.bindings)
	if s.Has(lisp.Guarded) || cell.IsMissing() && *cell != lisp.Unbound ||
		n == cap(m.bindings) || int64(n+len(m.frames)) >= m.maxBindings.Int64() {
		return false
	}
	m.bindings = m.bindings[:n+1]
	b := &m.bindings[n]
	b.kind, b.symbol, b.value, b.buffer = LetBinding, s, *cell, nil
	*cell = v
	return true
}

func (m *Machine) unbindPlain(count int) bool {
	kept := len(m.bindings) - count
	if kept < 0 {
		return false
	}
	undone := m.bindings[kept:]
	for i := range undone {
		if b := &undone[i]; b.kind != LetBinding || b.symbol.Has(lisp.Guarded) {
			return false
		}
	}
	for i := len(undone) - 1; i >= 0; i-- {
		*undone[i].symbol.Raw(lisp.ValueCell) = undone[i].value
	}
	m.bindings = m.bindings[:kept]
	return true
}

// pushPlainCall makes the frame for a call of def, if that is fused byte-code that
// takes the arguments as they are.
func (m *Machine) pushPlainCall(def lisp.Value, args, count int) *frame {
	fn := def.Func()
	if fn == nil {
		return nil
	}
	code, _ := fn.Program.(*Code)
	base, index := args+count, len(m.frames)
	if code == nil || code.runs == nil || code.dynamic || code.epoch != m.trapEpoch || count < code.required || count > code.fixed ||
		base+code.size+stackSlack > min(len(m.stack), maxStackSize) || index == cap(m.frames) || m.tooDeep() {
		return nil
	}
	stack := lisp.WindowOn(m.stack[args:])
	for i := range int32(count) {
		*stack.At(int32(count) + i) = *stack.At(i)
	}
	for i := count; i < code.entryDepth(); i++ {
		*stack.At(int32(count + i)) = lisp.Nil
	}
	m.frames = m.frames[:index+1]
	f := &m.frames[index]
	f.kind, f.code, f.fn, f.constants = CodeFrame, code, fn, lisp.WindowOn(fn.Slots()[lisp.FuncConstants].Slots())
	f.args, f.count, f.base, f.ip, f.entered = int32(args), int32(count), int32(base), 0, m.clock
	f.bindings, f.handlers = int32(len(m.bindings)), int32(len(m.handlers))
	return f
}

// switchTarget returns the index of the instruction that follows the switch at
// another, or -1 if that takes more than a look into a table with a built-in test.
func (m *Machine) switchTarget(f *frame, at int32, key, table lisp.Value) int32 {
	t := table.HashTable()
	if t == nil || t.HasCustomTest() {
		return -1
	}
	pc, found, err := m.GetHash(t, key)
	switch {
	case err != nil:
		return -1
	case !found:
		return at + 1
	}
	target := f.code.caseAt(at, pc)
	if target >= 0 {
		f.code.switched[target]++
	}
	return target
}
