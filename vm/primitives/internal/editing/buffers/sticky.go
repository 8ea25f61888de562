package buffers

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symFrontSticky      = lisp.Known("front-sticky")
	symRearNonsticky    = lisp.Known("rear-nonsticky")
	symDefaultNonsticky = lisp.Known("text-property-default-nonsticky")
)

// neighbour is the character on one side of an insertion, as far as one property goes.
type neighbour struct {
	value lisp.Value
	has   bool
	// front and rear say whether its front-sticky and its rear-nonsticky name the property.
	front, rear bool
}

// names reports whether a value of front-sticky or rear-nonsticky covers a property.
func names(m *vm.Machine, set, key lisp.Value) bool {
	return set.IsTrue() && (!set.IsCons() || m.Memq(key, set).IsTrue())
}

func neighbourOf(m *vm.Machine, plist, key lisp.Value) neighbour {
	member := m.PlistMember(plist, key)
	return neighbour{
		member.Nth(1), member.IsTrue(),
		names(m, Property(m, plist, symFrontSticky), key), names(m, Property(m, plist, symRearNonsticky), key),
	}
}

// offers tells which of the two neighbours would pass a property on.
func offers(m *vm.Machine, key lisp.Value, before, after neighbour) (forward, backward bool) {
	usual := m.Assq(key, m.Value(symDefaultNonsticky))
	return !before.rear && usual.Cdr().IsNil(), after.front || usual.IsTrue() && usual.Cdr().IsNil()
}

// StickyProperty returns the value of a text property that text inserted at pos would inherit.
func StickyProperty(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value) lisp.Value {
	at := func(pos int, key lisp.Value) lisp.Value { return TextProperty(m, b, pos, key) }
	if pos > b.Min() && m.Assq(property, m.Value(symDefaultNonsticky)).Cdr().IsNil() {
		if v := at(pos-1, property); v.IsTrue() && !names(m, at(pos-1, symRearNonsticky), property) {
			return v
		}
	}
	if front := at(pos, symFrontSticky); front == lisp.T || m.Memq(property, front).IsTrue() {
		return at(pos, property)
	}
	return lisp.Nil
}

// inheritedSpan returns the run that n characters will be part of once they are
// inserted at pos with the properties that stick to them.
func inheritedSpan(m *vm.Machine, b *text.Buffer, pos, n int) lisp.Span {
	var before, after lisp.Span
	if pos > 1 {
		before = b.SpanAt(pos - 1)
	}
	if pos < b.End() {
		after = b.SpanAt(pos)
	}
	if before.End > pos && !parts(m, before.Plist) {
		return lisp.Span{Start: before.Start, End: before.End + n, Plist: before.Plist}
	}
	plist := heritage(m, before.Plist, after.Plist)
	switch {
	case pos > 1 && samePlist(m, plist, before.Plist):
		return lisp.Span{Start: before.Start, End: pos + n, Plist: before.Plist}
	case pos < b.End() && samePlist(m, plist, after.Plist):
		return lisp.Span{Start: pos, End: after.End + n, Plist: after.Plist}
	}
	return lisp.Span{Start: pos, End: pos + n, Plist: plist}
}

// parts reports whether an insertion cuts a run in two, since some property of
// it does not simply stick.
func parts(m *vm.Machine, plist lisp.Value) bool {
	if rear := Property(m, plist, symRearNonsticky); rear.IsTrue() && !rear.IsCons() {
		return true
	}
	for key := range Pairs(plist) {
		own := neighbourOf(m, plist, key)
		usual := m.Assq(key, m.Value(symDefaultNonsticky))
		if !own.front && (own.rear || usual.IsTrue()) {
			return true
		}
	}
	return false
}

func samePlist(m *vm.Machine, a, b lisp.Value) bool {
	within := func(a, b lisp.Value) bool {
		for key, v := range Pairs(a) {
			if member := m.PlistMember(b, key); member.IsNil() || member.Nth(1) != v {
				return false
			}
		}
		return true
	}
	return within(a, b) && within(b, a)
}

// heritage returns the properties of text that is put between two characters.
// Each comes with the stickiness that it had on the side that gave it.
func heritage(m *vm.Machine, left, right lisp.Value) lisp.Value {
	seen := []lisp.Value{symFrontSticky, symRearNonsticky}
	var pairs, fronts, rears []lisp.Value
	for _, plist := range []lisp.Value{right, left} {
		for key := range Pairs(plist) {
			if slices.Contains(seen, key) {
				continue
			}
			seen = append(seen, key)
			giver := giverOf(m, key, neighbourOf(m, left, key), neighbourOf(m, right, key))
			if giver.has {
				pairs = append(pairs, key, giver.value)
			}
			if giver.front {
				fronts = append(fronts, key)
			}
			if giver.rear {
				rears = append(rears, key)
			}
		}
	}
	plist := lisp.List(pairs...)
	if len(rears) > 0 {
		plist = lisp.ListOnto([]lisp.Value{symRearNonsticky, lisp.List(rears...)}, plist)
	}
	if category := Property(m, plist, symCategory); len(fronts) > 0 && m.Get(category, symFrontSticky) != lisp.T {
		plist = lisp.ListOnto([]lisp.Value{symFrontSticky, lisp.List(fronts...)}, plist)
	}
	return plist
}

// giverOf settles one property. The character before wins a tie, unless its value is nil.
func giverOf(m *vm.Machine, key lisp.Value, before, after neighbour) neighbour {
	forward, backward := offers(m, key, before, after)
	switch {
	case forward && before.has && (before.value.IsTrue() || !backward || !after.has):
		return before
	case backward:
		after.front = after.front || !after.has
		return after
	}
	return neighbour{}
}
