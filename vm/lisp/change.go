package lisp

// A Change is about to be made to a heap.
type Change struct {
	// Object is what changes. It is nil for state that is no part of a cons, array,
	// record, table, symbol, overlay or the text of a buffer.
	Object Value
	// Slot is the place of Old, if it has one of its own.
	Slot *Value
	// Key is the index in an array, 0 or 1 in a cons, the Cell of a symbol, the key in a
	// table or the property of an overlay. It is Unbound if all of Object changes; Old is
	// then a copy, if any.
	Key Value
	// Old is Unbound for a key that a table lacks.
	Old, New Value
	// The text of a buffer between From and To makes way for Added characters or, if Key
	// is t, gets the property list New. An overlay that moves was between them, in Old.
	From, To, Added int
}

// OnChange has f, which may be nil, called before each change, but for those of
// variables that are not Guarded. It must not pause the machine. OnChange returns the
// function that was called before.
func (h *Heap) OnChange(f func(*Change)) func(*Change) {
	before := h.onChange
	h.onChange = f
	h.settleNoting()
	return before
}

// Changing reports a change that no setter of this package makes.
func (h *Heap) Changing(c Change) {
	if h.onChange != nil {
		h.change = c
		h.onChange(&h.change)
	}
}

func (h *Heap) settleNoting() { h.noting = h.journal != nil || h.onMutate != nil || h.onChange != nil }

// mutating reports a change of an object that Lisp can take apart.
func (h *Heap) mutating(c Change) {
	if h.onMutate != nil {
		h.onMutate(c.Object)
	}
	h.Changing(c)
}

// replacing is mutating for all of an object, which clone copies.
func (h *Heap) replacing(object Value, clone func() Value) {
	c := Change{Object: object, Key: Unbound}
	if h.onChange != nil && clone != nil {
		c.Old = clone()
	}
	h.mutating(c)
}

// Undo makes the object of a change hold again what it did before, through the setters.
// It reports whether it could, which it cannot for text, overlays and other state.
func (h *Heap) Undo(c *Change) bool {
	s, table, bits, whole := c.Object.Str(), c.Object.HashTable(), c.Object.BoolVector(), c.Key == Unbound
	switch {
	case c.Slot != nil:
		h.Assign(c.Slot, c.Old)
	case whole && c.Old.IsNil():
		return false
	case s != nil && whole:
		Store(h, s, *c.Old.Str())
	case s != nil:
		h.SetChar(s, c.Key.Int(), rune(c.Old.Int()))
	case bits != nil && whole:
		h.SetBits(bits, c.Old.BoolVector().bits)
	case bits != nil:
		h.SetBit(bits, c.Key.Int(), c.Old.IsTrue())
	case table != nil && whole:
		Store(h, table, *c.Old.HashTable().Copy())
	case table != nil && c.Old == Unbound:
		return h.RemoveHash(table, c.Key) == nil
	case table != nil:
		return h.PutHash(table, c.Key, c.Old) == nil
	default:
		return false
	}
	return true
}
