package columns

import (
	"bytes"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
	"elcdbg/vm/primitives/internal/editing/syntax"
)

var (
	symLastEvent       = lisp.Known("last-command-event")
	symAmalgamate      = lisp.Known("undo-auto-amalgamate")
	symAbbrevMode      = lisp.Known("abbrev-mode")
	symReadOnly        = lisp.Known("buffer-read-only")
	symExpandAbbrev    = lisp.Known("expand-abbrev")
	symNoSelfInsert    = lisp.Known("no-self-insert")
	symOverwriteMode   = lisp.Known("overwrite-mode")
	symOverwriteBinary = lisp.Known("overwrite-mode-binary")
	symAutoFillChars   = lisp.Known("auto-fill-chars")
	symAutoFillOn      = lisp.Known("auto-fill-function")
	symAutoFill        = lisp.Known("internal-auto-fill")
	symPostHook        = lisp.Known("post-self-insert-hook")
)

func selfInsertCommand(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckFixnum(a[0])
	event := a[1]
	if event.IsNil() {
		event = m.Value(symLastEvent)
	} else if err == nil && m.Version >= since.SelfInsertSetsEvent {
		err = m.Set(symLastEvent, event)
	}
	switch {
	case err != nil:
	case n < 0:
		err = lisp.Errorf("Negative repetition argument %d", n)
	case n < 2:
		err = buffers.CallIfDefined(m, symAmalgamate)
	}
	if err != nil {
		return lisp.Nil, err
	}
	if !event.IsChar() {
		return m.CallPrimitive("ding")
	}
	c := rune(event.Int())
	if done, err := expandAbbrev(m, c); done || err != nil {
		return lisp.Nil, err
	}
	if err = typeChars(m, c, n); err == nil {
		err = autoFill(m, c)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, m.RunHooks(symPostHook)
}

// expandAbbrev expands the word that c ends. It reports whether the abbrev wants no c after it.
func expandAbbrev(m *vm.Machine, c rune) (bool, error) {
	b := m.Buffer()
	isWord := func(c rune) bool {
		class, _ := syntax.Of(m, c)
		return class == regex.Word
	}
	if m.Value(symAbbrevMode).IsNil() || m.Value(symReadOnly).IsTrue() || b.Point() == b.Min() ||
		isWord(c) || !isWord(buffers.WideCharAt(b, b.Point()-1)) {
		return false, nil
	}
	abbrev, err := m.Call(symExpandAbbrev)
	return abbrev.IsSymbol() && m.Get(m.Function(abbrev), symNoSelfInsert).IsTrue(), err
}

func typeChars(m *vm.Machine, c rune, n int) error {
	b := m.Buffer()
	end, padding := overwritten(m, c, n)
	if end == b.Point() {
		return buffers.InsertChars(m, c, n, buffers.Inheriting)
	}
	if err := m.ReserveItems(n, len(lisp.AppendChar(nil, c))); err != nil {
		return err
	}
	typed := append(bytes.Repeat(lisp.AppendChar(nil, c), n), bytes.Repeat([]byte{' '}, padding)...)
	err := buffers.Replace(m, b.Point(), end, lisp.NewString(typed, true))
	if err == nil {
		b.SetPoint(m.Heap, b.Clip(b.Point()+n))
	}
	return err
}

// overwritten returns the end of the text that typing replaces, and the spaces that
// keep the rest of the line in its columns.
func overwritten(m *vm.Machine, c rune, n int) (end, padding int) {
	b, mode := m.Buffer(), m.Value(symOverwriteMode)
	switch {
	case mode.IsNil() || b.Point() == b.Max():
		return b.Point(), 0
	case mode == symOverwriteBinary:
		return b.Clip(b.Point() + n), 0
	case c == '\n' || b.CharAt(b.Point()) == '\n':
		return b.Point(), 0
	}
	goal := currentColumn(m) + n*chars.Width(m, c)
	s, lastPos, _ := scanToColumn(m, goal)
	if s.column > goal && b.CharAt(lastPos) == '\t' {
		// The tab will just get narrower.
		return max(lastPos, b.Point()), 0
	}
	return max(s.pos, b.Point()), max(s.column-goal, 0)
}

func autoFill(m *vm.Machine, c rune) error {
	triggers := c == ' ' || c == '\n'
	if table := m.Value(symAutoFillChars).CharTable(); table != nil {
		triggers = table.Get(c).IsTrue()
	}
	if !triggers || m.Value(symAutoFillOn).IsNil() {
		return nil
	}
	// After a newline, the line to fill is the one that it ended.
	b, back := m.Buffer(), 0
	if c == '\n' {
		back = 1
	}
	b.SetPoint(m.Heap, b.Clip(b.Point()-back))
	_, err := m.Call(symAutoFill)
	if err == nil {
		b.SetPoint(m.Heap, b.Clip(b.Point()+back))
	}
	return err
}
