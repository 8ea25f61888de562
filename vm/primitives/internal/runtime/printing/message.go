package printing

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symInhibitMessage = lisp.Known("inhibit-message")
	symLogMax         = lisp.Known("message-log-max")
	symLogName        = lisp.Known("messages-buffer-name")
	symLogMode        = lisp.Known("messages-buffer-mode")
	symQuotingStyle   = lisp.Known("text-quoting-style")
	symQuotingFlag    = lisp.Known("internal--text-quoting-flag")

	symCurve, symStraight, symGrave = lisp.Known("curve"), lisp.Known("straight"), lisp.Known("grave")
)

func quotingStyle(m *vm.Machine) lisp.Value {
	switch style := m.Value(symQuotingStyle); {
	case style == symGrave || style == symStraight:
		return style
	case style.IsNil() && m.Value(symQuotingFlag).IsNil():
		return symGrave
	}
	return symCurve
}

func textQuotingStyle(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return quotingStyle(m), nil }

func ngettext(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	for _, form := range a[:2] {
		if _, err := lisp.CheckString(form); err != nil {
			return lisp.Nil, err
		}
	}
	switch {
	case !a[2].IsInteger():
		return lisp.Nil, lisp.WrongType(symIntegerp, a[2])
	case a[2] == lisp.Int(1):
		return a[0], nil
	}
	return a[1], nil
}

var symIntegerp = lisp.Known("integerp")

func message(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsNil() || a[0].IsString() && a[0].Str().Len() == 0 {
		show(m, nil)
		return a[0], nil
	}
	v, err := FormatMessage(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	return v, Message(m, v.Str())
}

// Message shows s as batch Emacs does, on standard error, and adds it to *Messages*.
func Message(m *vm.Machine, s *lisp.String) error {
	if err := showDelayed(m); err != nil {
		return err
	}
	return logAndShow(m, s)
}

func logAndShow(m *vm.Machine, s *lisp.String) error {
	err := logMessage(m, s)
	if err == nil {
		show(m, s.MultibyteBytes())
	}
	return err
}

func show(m *vm.Machine, data []byte) {
	if m.Value(symInhibitMessage).IsTrue() {
		return
	}
	var line []byte
	if s := states.Of(m); s.printed {
		lisp.Store(m.Heap, &s.printed, false)
		line = append(line, '\n')
	}
	write(m, vm.Stderr, append(append(line, data...), '\n'))
}

func logBuffer(m *vm.Machine) (*text.Buffer, error) {
	name := m.Value(symLogName)
	if !name.IsString() {
		name = lisp.Str("*Messages*")
	}
	found, err := m.CallPrimitive("get-buffer", name)
	if b, ok := lisp.As[*text.Buffer](found); ok || err != nil {
		return b, err
	}
	made, err := m.CallPrimitive("get-buffer-create", name)
	b, _ := lisp.As[*text.Buffer](made)
	if err == nil && m.Function(symLogMode).IsTrue() {
		mark := m.Mark()
		m.SaveCurrentBuffer()
		m.SetBuffer(b)
		_, err = m.Call(symLogMode)
		_, err = m.Unwind(mark, lisp.Nil, err)
	}
	return b, err
}

// logMessage edits the text directly: logging runs no hooks and cannot be undone.
func logMessage(m *vm.Machine, s *lisp.String) error {
	limit := m.Value(symLogMax)
	if limit.IsNil() {
		return nil
	}
	b, err := logBuffer(m)
	if err != nil || !b.Live() {
		return err
	}
	line := s.MultibyteBytes()
	if !b.Multibyte() {
		line = lisp.AppendEncoded(nil, line)
	}
	restriction, point := b.SaveRestriction(m.Heap), b.MarkerAt(m.Heap, b.Point(), b.Point() == b.End())
	b.Widen(m.Heap)
	appendLine(m, b, line)
	ticks := b.Ticks()
	ticks.Modified += len(line) + 1
	ticks.Chars = ticks.Modified
	b.SetTicks(m.Heap, ticks)
	if limit.IsNatural() && b.End() > limit.Int() {
		keepLines(m, b, limit.Int())
	}
	restriction.Restore(m.Heap)
	b.SetPoint(m.Heap, b.Clip(point.Position()))
	point.Detach(m.Heap)
	return nil
}

var repeatCount = regexp.MustCompile(`^ \[(\d+) times\]\n$`)

// appendLine adds a line, which replaces the last if it repeats or completes that.
func appendLine(m *vm.Machine, b *text.Buffer, line []byte) {
	start := lineStart(b, b.End()-1)
	last := b.Bytes(start, b.End())
	rest, repeats := bytes.CutPrefix(last, line)
	dots := bytes.Index(last, []byte("..."))
	replace, suffix := true, "\n"
	if count := repeatCount.FindSubmatch(rest); repeats && count != nil {
		n, _ := strconv.Atoi(string(count[1]))
		suffix = fmt.Sprintf(" [%d times]\n", n+1)
	} else if repeats && string(rest) == "\n" {
		suffix = " [2 times]\n"
	} else {
		replace = !repeats && dots >= 0 && bytes.HasPrefix(line, last[:dots+3])
	}
	if replace && bytes.IndexByte(line, '\n') < 0 {
		b.Delete(m.Heap, start, b.End())
	}
	added := lisp.NewString(append(line[:len(line):len(line)], suffix...), b.Multibyte())
	b.SetPoint(m.Heap, b.End())
	b.Insert(m.Heap, added.Bytes(), added.Len(), false)
}

// lineStart returns the start of the line that holds the character at pos.
func lineStart(b *text.Buffer, pos int) int {
	if pos <= 1 {
		return 1
	}
	return b.Position(b.LastIndexByte(0, b.Offset(pos), '\n') + 1)
}

func keepLines(m *vm.Machine, b *text.Buffer, lines int) {
	end, offset := b.MaxOffset(), 0
	for extra := b.CountByte(0, end, '\n') - lines; extra > 0; extra-- {
		offset = b.IndexByte(offset, end, '\n') + 1
	}
	if offset > 0 {
		b.Delete(m.Heap, 1, b.Position(offset))
	}
}
