package buffers

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symCategory          = lisp.Known("category")
	symAliases           = lisp.Known("char-property-alias-alist")
	symDefaultProperties = lisp.Known("default-text-properties")
	symPriority          = lisp.Known("priority")
	symWindow            = lisp.Known("window")
)

// Pairs yields each key of a property list with its value.
func Pairs(plist lisp.Value) func(yield func(key, v lisp.Value) bool) {
	return func(yield func(key, v lisp.Value) bool) {
		var cycle lisp.Cycle
		for tail := plist; tail.IsCons() && !cycle.Meets(tail) && yield(tail.Car(), tail.Cdr().Car()); {
			tail = tail.Cdr().Cdr()
		}
	}
}

// lookUp finds a property in a list, through its category or under an alias.
func lookUp(m *vm.Machine, plist, property lisp.Value) (v lisp.Value, direct bool) {
	if plist.IsNil() {
		return lisp.Nil, false
	}
	for key, own := range Pairs(plist) {
		if m.Eq(key, property) {
			return own, true
		}
		if key == symCategory {
			v = m.Get(own, property)
		}
	}
	if aliases := m.Value(symAliases); v.IsNil() && aliases.IsTrue() {
		for alias := range m.Assq(property, aliases).Cdr().Items {
			if v = m.PlistGet(plist, alias); v.IsTrue() {
				break
			}
		}
	}
	return v, false
}

// Property returns the value that a property has on text with that property list.
func Property(m *vm.Machine, plist, property lisp.Value) lisp.Value {
	if v, direct := lookUp(m, plist, property); direct || v.IsTrue() {
		return v
	}
	return m.PlistGet(m.Value(symDefaultProperties), property)
}

// OverlayProperty is overlay-get.
func OverlayProperty(m *vm.Machine, o *text.Overlay, property lisp.Value) lisp.Value {
	v, _ := lookUp(m, o.Plist, property)
	return v
}

// TextProperty returns a text property of the character at a position of b.
func TextProperty(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value) lisp.Value {
	if pos >= b.End() || b.Min() == b.Max() {
		return Property(m, lisp.Nil, property)
	}
	return Property(m, b.SpanAt(pos).Plist, property)
}

// CharProperty is TextProperty, but overlays come first.
func CharProperty(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value) lisp.Value {
	if o := TopOverlay(m, b, pos, property, lisp.Nil); o != nil {
		return OverlayProperty(m, o, property)
	}
	return TextProperty(m, b, pos, property)
}

// TopOverlay returns the overlay that decides a property at pos, or nil. If a window
// is given, overlays that are meant for another do not count.
func TopOverlay(m *vm.Machine, b *text.Buffer, pos int, property, window lisp.Value) *text.Overlay {
	var top *text.Overlay
	for _, o := range b.OverlaysTouching(pos+1, pos) {
		if OverlayProperty(m, o, property).IsTrue() && ShowsIn(m, o, window) && (top == nil || comparePriority(m, o, top) > 0) {
			top = o
		}
	}
	return top
}

// ShowsIn reports whether o has effect in a window. All do if that is nil.
func ShowsIn(m *vm.Machine, o *text.Overlay, window lisp.Value) bool {
	if window.IsNil() {
		return true
	}
	own := OverlayProperty(m, o, symWindow)
	return own == window || own.Object() == nil || own.Object().TypeOf() != symWindow
}

// SortOverlays puts the overlay of the highest priority first.
func SortOverlays(m *vm.Machine, overlays []*text.Overlay) {
	slices.SortStableFunc(overlays, func(x, y *text.Overlay) int { return comparePriority(m, y, x) })
}

func priority(m *vm.Machine, o *text.Overlay) (primary, secondary int) {
	number := func(v lisp.Value) int {
		if v.IsFixnum() {
			return v.Int()
		}
		return 0
	}
	v := OverlayProperty(m, o, symPriority)
	return number(v) + number(v.Car()), number(v.Cdr())
}

// comparePriority ranks by priority, then an overlay above one that encloses it,
// then by secondary priority, then the one that starts later above the other.
func comparePriority(m *vm.Machine, x, y *text.Overlay) int {
	xFirst, xSecond := priority(m, x)
	yFirst, ySecond := priority(m, y)
	starts, ends := cmp.Compare(x.Start(), y.Start()), cmp.Compare(y.End(), x.End())
	return cmp.Or(cmp.Compare(xFirst, yFirst), starts+ends, cmp.Compare(xSecond, ySecond), starts, cmp.Compare(x.Serial(), y.Serial()))
}

// SameProperties reports whether two lists give the same properties the same values.
func SameProperties(m *vm.Machine, x, y lisp.Value) bool {
	if x == y {
		return true
	}
	rest := y
	for key, v := range Pairs(x) {
		if found := m.PlistMember(y, key); found.IsNil() || !m.Eq(found.Nth(1), v) {
			return false
		}
		rest = rest.Cdr().Cdr()
	}
	return rest.IsNil()
}
