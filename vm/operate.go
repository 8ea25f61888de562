package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

var (
	symStandardOutput = lisp.Known("standard-output")
	symTempBufferShow = lisp.Known("internal-temp-output-buffer-show")
	symInteractiveP   = lisp.Known("interactive-p")
)

// operate runs an opcode that makes one value of the count operands from first on.
// Most stand for a primitive, which they run directly, with no frame.
func (m *Machine) operate(op bytecode.Op, first, count int) (lisp.Value, error) {
	a := m.stack[first : first+count]
	switch op {
	case bytecode.Nth:
		if isShortIndex(a[0]) {
			return shortNth(a[0].Int(), a[1])
		}
	case bytecode.Elt:
		if isShortIndex(a[1]) && a[0].IsCons() {
			return shortNth(a[1].Int(), a[0])
		}
	case bytecode.InteractiveP:
		return m.Call(symInteractiveP)
	case bytecode.Catch:
		return m.Catch(a[0], func() (lisp.Value, error) { return m.EvalHere(a[1]) })
	case bytecode.ConditionCase:
		return m.conditionCase(a[0], a[1], a[2])
	case bytecode.SaveWindowExcursion:
		return m.saveWindowExcursion(a[0])
	case bytecode.TempOutputBufferSetup:
		return m.setUpTempBuffer(a[0])
	case bytecode.TempOutputBufferShow:
		_, err := m.Call(symTempBufferShow, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return m.Unwind(len(m.bindings)-1, a[1], nil)
	}
	return m.runPrimitive(op, first, count)
}

func (m *Machine) runPrimitive(op bytecode.Op, first, count int) (lisp.Value, error) {
	p := m.config.Table.byOp[op]
	if p == nil {
		return m.failInFrame(op, m.padded(first, count, 0), Unsupported(op.Function(), ""))
	}
	a := m.padded(first, count, p.Max)
	v, err := p.Body(m, a)
	if _, lacking := err.(*UnsupportedError); lacking { //nolint:errorlint // primitives return it bare
		return m.failInFrame(op, a[:count], err)
	}
	return v, err
}

// failInFrame gives an unsupported opcode a frame, from which the user can return a value.
func (m *Machine) failInFrame(op bytecode.Op, args []lisp.Value, err error) (lisp.Value, error) {
	base := m.top
	m.push(m.Intern(op.Function()), args)
	m.pushFrame(PrimitiveFrame, unlinked, base+1, len(args))
	return m.leave(lisp.Nil, err)
}

func isShortIndex(v lisp.Value) bool { return v.IsNatural() && v.Int() <= 127 }

// shortNth blames the tail of a dotted list, where the function blames the whole.
func shortNth(n int, list lisp.Value) (lisp.Value, error) {
	if list = shortTail(n, list); !list.IsList() {
		return lisp.Nil, lisp.NotList(list)
	}
	return list.Car(), nil
}

func shortTail(n int, list lisp.Value) lisp.Value {
	for ; n > 0 && list.IsCons(); n-- {
		list = list.Cdr()
	}
	return list
}

func (m *Machine) saveWindowExcursion(body lisp.Value) (lisp.Value, error) {
	windows, err := m.CallPrimitive("current-window-configuration")
	if err != nil {
		return lisp.Nil, err
	}
	mark := m.Mark()
	m.Defer(func() error {
		_, err := m.CallPrimitive("set-window-configuration", windows)
		return err
	})
	v, err := m.progn(body)
	return m.Unwind(mark, v, err)
}

var (
	symTempBufferHook     = lisp.Known("temp-buffer-setup-hook")
	symDefaultDirectory   = lisp.Known("default-directory")
	symInhibitReadOnly    = lisp.Known("inhibit-read-only")
	symInhibitChangeHooks = lisp.Known("inhibit-modification-hooks")
	symBufferReadOnly     = lisp.Known("buffer-read-only")
	symBufferFileName     = lisp.Known("buffer-file-name")
	symBufferUndoList     = lisp.Known("buffer-undo-list")
)

// setUpTempBuffer empties a buffer for output, and binds standard-output to it.
func (m *Machine) setUpTempBuffer(name lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckString(name); err != nil {
		return lisp.Nil, err
	}
	buffer, err := m.CallPrimitive("get-buffer-create", name)
	if err != nil {
		return lisp.Nil, err
	}
	directory, mark := m.Value(symDefaultDirectory), m.Mark()
	m.SaveCurrentBuffer()
	_, err = m.With(func() (lisp.Value, error) { return m.clearTempBuffer(buffer, directory) },
		symInhibitChangeHooks, lisp.T, symInhibitReadOnly, lisp.T)
	if _, err = m.Unwind(mark, lisp.Nil, err); err != nil {
		return lisp.Nil, err
	}
	return buffer, m.Bind(symStandardOutput, buffer)
}

func (m *Machine) clearTempBuffer(buffer, directory lisp.Value) (lisp.Value, error) {
	for _, call := range []struct {
		name string
		args []lisp.Value
	}{
		{"set-buffer", []lisp.Value{buffer}},
		{"kill-all-local-variables", nil},
		{"delete-all-overlays", nil},
		{"set", []lisp.Value{symDefaultDirectory, directory}},
		{"set", []lisp.Value{symBufferReadOnly, lisp.Nil}},
		{"set", []lisp.Value{symBufferFileName, lisp.Nil}},
		{"set", []lisp.Value{symBufferUndoList, lisp.T}},
		{"erase-buffer", nil},
	} {
		if _, err := m.CallPrimitive(call.name, call.args...); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, m.RunHooks(symTempBufferHook)
}
