package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symFrontSticky      = lisp.Known("front-sticky")
	symRearNonsticky    = lisp.Known("rear-nonsticky")
	symDefaultNonsticky = lisp.Known("text-property-default-nonsticky")
)

// A side is the properties of the text on one side of an insertion.
type side struct {
	m                  *vm.Machine
	plist, front, rear lisp.Value
}

func sideOf(m *vm.Machine, plist lisp.Value) side {
	return side{m, plist, Property(m, plist, symFrontSticky), Property(m, plist, symRearNonsticky)}
}

// lists reports whether a value of front-sticky or rear-nonsticky covers a property.
func (s side) lists(set, property lisp.Value) bool {
	if set.IsCons() {
		return s.m.Memq(property, set).IsTrue()
	}
	return set.IsTrue()
}

func (s side) frontSticky(property lisp.Value) bool   { return s.lists(s.front, property) }
func (s side) rearNonsticky(property lisp.Value) bool { return s.lists(s.rear, property) }

// byDefault returns the entry for a property in text-property-default-nonsticky.
func byDefault(m *vm.Machine, property lisp.Value) lisp.Value {
	return m.Assq(property, m.Value(symDefaultNonsticky))
}

func (s side) passesForward(property lisp.Value) bool {
	return !s.rearNonsticky(property) && byDefault(s.m, property).Cdr().IsNil()
}

func (s side) passesBack(property lisp.Value) bool {
	entry := byDefault(s.m, property)
	return s.frontSticky(property) || entry.IsCons() && entry.Cdr().IsNil()
}

// staysWhole reports whether text inserted amid the side's text just lengthens it.
func (s side) staysWhole() bool {
	if s.rear.IsTrue() && !s.rear.IsCons() {
		return s.plist.IsNil()
	}
	for key := range Pairs(s.plist) {
		if !s.frontSticky(key) && (s.rearNonsticky(key) || byDefault(s.m, key).IsCons()) {
			return false
		}
	}
	return true
}

// StickyProperty returns the value of a text property that text inserted at pos would inherit.
func StickyProperty(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value) lisp.Value {
	before, forward := lisp.Nil, false
	if pos > b.Min() {
		left := sideOf(m, b.SpanAt(pos-1).Plist)
		before, forward = Property(m, left.plist, property), left.passesForward(property)
	}
	front := TextProperty(m, b, pos, symFrontSticky)
	if forward && before.IsTrue() {
		return before
	}
	if front == lisp.T || m.Memq(property, front).IsTrue() {
		return TextProperty(m, b, pos, property)
	}
	return lisp.Nil
}

// A legacy gathers what inserted text inherits.
type legacy struct{ plist, front, rear lisp.ListBuilder }

// take inherits a property from one side, and its stickiness with it.
func (l *legacy) take(from side, key, v lisp.Value) {
	l.plist.Add(key)
	l.plist.Add(v)
	l.takeStickiness(key, from.frontSticky(key), from.rearNonsticky(key))
}

func (l *legacy) takeStickiness(key lisp.Value, front, rear bool) {
	if front {
		l.front.Add(key)
	}
	if rear {
		l.rear.Add(key)
	}
}

func (l *legacy) list(m *vm.Machine) lisp.Value {
	plist := l.plist.List()
	if rear := l.rear.List(); rear.IsTrue() {
		plist = lisp.Cons(symRearNonsticky, lisp.Cons(rear, plist))
	}
	if front := l.front.List(); front.IsTrue() && m.Get(Property(m, plist, symCategory), symFrontSticky) != lisp.T {
		plist = lisp.Cons(symFrontSticky, lisp.Cons(front, plist))
	}
	return plist
}

func isStickiness(key lisp.Value) bool { return key == symFrontSticky || key == symRearNonsticky }

// inherit returns the properties of text inserted between two sides.
func inherit(m *vm.Machine, left, right side) lisp.Value {
	var l legacy
	for key, v := range Pairs(right.plist) {
		rival := m.PlistMember(left.plist, key)
		switch back := right.passesBack(key); {
		case isStickiness(key):
		case rival.IsTrue() && left.passesForward(key) && (!back || rival.Nth(1).IsTrue()):
			l.take(left, key, rival.Nth(1))
		case back:
			l.take(right, key, v)
		}
	}
	for key, v := range Pairs(left.plist) {
		switch {
		case isStickiness(key) || m.PlistMember(right.plist, key).IsTrue():
		case left.passesForward(key):
			l.take(left, key, v)
		case right.passesBack(key):
			l.takeStickiness(key, true, right.rearNonsticky(key))
		}
	}
	return l.list(m)
}

// inheritedSpan returns the run that n characters will be part of once they are
// inserted at pos with the properties that stick to them.
func inheritedSpan(m *vm.Machine, b *text.Buffer, pos, n int) lisp.Span {
	var left, right lisp.Span
	if pos > 1 {
		left = b.SpanAt(pos - 1)
	}
	if pos < b.End() {
		right = b.SpanAt(pos)
	}
	before := sideOf(m, left.Plist)
	if left == right && before.staysWhole() {
		return lisp.Span{Start: left.Start, End: left.End + n, Plist: left.Plist}
	}
	plist := inherit(m, before, sideOf(m, right.Plist))
	switch {
	case pos > 1 && SameProperties(m, plist, left.Plist):
		return lisp.Span{Start: left.Start, End: pos + n, Plist: left.Plist}
	case pos < b.End() && SameProperties(m, plist, right.Plist):
		return lisp.Span{Start: pos, End: right.End + n, Plist: right.Plist}
	}
	return lisp.Span{Start: pos, End: pos + n, Plist: plist}
}
