package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symInhibitReadOnly = lisp.Known("inhibit-read-only")
	symReadOnlyText    = lisp.Known("read-only")
	symTextReadOnly    = lisp.Known("text-read-only")
	symModification    = lisp.Known("modification-hooks")
	symInsertInFront   = lisp.Known("insert-in-front-hooks")
	symInsertBehind    = lisp.Known("insert-behind-hooks")
)

func isReadOnly(m *vm.Machine) bool {
	return local(m, m.Buffer(), symReadOnly).IsTrue() && m.Value(symInhibitReadOnly).IsNil()
}

// checkWritable fails if the current buffer is read-only at pos.
func checkWritable(m *vm.Machine, pos int) error {
	b := m.Buffer()
	switch {
	case !isReadOnly(m):
		return nil
	case pos != b.Clip(pos):
		return lisp.OutOfRange(lisp.Int(pos), lisp.Int(pos))
	case TextProperty(m, b, pos, symInhibitReadOnly).IsTrue():
		return nil
	}
	return lisp.NewSignal(symReadOnly, b.Value())
}

// objection returns the error for changing text with these properties, if any.
func objection(m *vm.Machine, plist lisp.Value) error {
	reason, inhibit := Property(m, plist, symReadOnlyText), m.Value(symInhibitReadOnly)
	switch {
	case reason.IsNil() || inhibit.IsTrue() && !inhibit.IsCons() || m.Memq(reason, inhibit).IsTrue():
		return nil
	case reason.IsString():
		return lisp.NewSignal(symTextReadOnly, reason)
	}
	return lisp.NewSignal(symTextReadOnly)
}

// guardInsertion fails if read-only would stick to text inserted at pos. It returns
// the hooks that the text before and after has for an insertion.
func guardInsertion(m *vm.Machine, pos int) (hooks [2]lisp.Value, err error) {
	b := m.Buffer()
	// The property may be there by way of a category, whose stickiness then counts.
	covers := func(plist, stickiness lisp.Value) bool {
		set := Property(m, plist, stickiness)
		return names(m, set, symReadOnlyText) || m.PlistGet(plist, symReadOnlyText).IsNil() && names(m, set, symCategory)
	}
	if pos < b.Max() {
		plist := b.SpanAt(pos).Plist
		if err := objection(m, plist); err != nil && covers(plist, symFrontSticky) {
			return hooks, err
		}
		hooks[1] = Property(m, plist, symInsertInFront)
	}
	if pos > b.Min() {
		plist := b.SpanAt(pos - 1).Plist
		if err := objection(m, plist); err != nil && !covers(plist, symRearNonsticky) {
			return hooks, err
		}
		hooks[0] = Property(m, plist, symInsertBehind)
	}
	return hooks, nil
}

// guardText fails if some of the text is read-only, and returns its modification hooks.
func guardText(m *vm.Machine, from, to int) (hooks []lisp.Value, err error) {
	for pos := from; pos < to; {
		span := m.Buffer().SpanAt(pos)
		if err := objection(m, span.Plist); err != nil && Property(m, span.Plist, symInhibitReadOnly).IsNil() {
			return nil, err
		}
		if pos = span.End; pos < to && isReadOnly(m) {
			return nil, lisp.NewSignal(symReadOnly, m.Buffer().Value())
		}
		if own := Property(m, span.Plist, symModification); own.IsTrue() && (hooks == nil || own != hooks[len(hooks)-1]) {
			hooks = append(hooks, own)
		}
	}
	return hooks, nil
}
