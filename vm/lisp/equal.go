package lisp

import (
	"bytes"

	"elcdbg/internal/base/since"
)

// Eq is eq, under which a symbol with position may be its symbol.
func (h *Heap) Eq(a, b Value) bool { return h.Bare(a) == h.Bare(b) }

// Eql is eql.
func (h *Heap) Eql(a, b Value) bool {
	switch {
	case a.IsFloat():
		return b.IsFloat() && a.n == b.n
	case a.Is(KindBignum):
		return b.Is(KindBignum) && a.Bignum().Cmp(b.Bignum()) == 0
	}
	return h.Eq(a, b)
}

// SameText reports whether two strings have the same characters.
func SameText(a, b *String) bool { return a.chars == b.chars && bytes.Equal(a.data, b.data) }

// Equal is equal. It fails on circular lists and very deep data.
func (h *Heap) Equal(a, b Value) (bool, error) {
	if a == b {
		return true, nil
	}
	c := comparison{heap: h}
	return c.equal(a, b, 0), c.err
}

// EqualWithProperties is equal-including-properties.
func (h *Heap) EqualWithProperties(a, b Value) (bool, error) {
	c := comparison{heap: h, properties: true}
	return c.equal(a, b, 0), c.err
}

// Emacs's limits: past the first depth a pair that was met before counts as
// equal, which ends cycles through cars, and past the second it gives up.
const (
	equalMemoDepth = 10
	equalMaxDepth  = 200
)

// equalPatience is how many parts are compared before pairs are noted at any depth.
// Otherwise shared parts could make even the first levels take for ever.
const equalPatience = 1 << 24

type comparison struct {
	heap       *Heap
	properties bool
	parts      int
	met        map[[2]Value]bool
	err        error
}

func (c *comparison) equal(a, b Value, depth int) bool {
	if depth > equalMaxDepth {
		c.err = Errorf("Stack overflow in equal")
		return false
	}
	if a == b {
		return true
	}
	if a.n != b.n || a.IsFloat() || a.Is(KindBignum) {
		return c.heap.Eql(a, b)
	}
	if c.parts++; (depth > equalMemoDepth || c.parts > equalPatience) && (a.IsCons() || a.HasSlots()) && c.metBefore(a, b) {
		return true
	}
	switch a.Kind() {
	case KindCons:
		return c.lists(a, b, depth)
	case KindString:
		return SameText(a.Str(), b.Str()) && (!c.properties || c.spans(a.Str(), b.Str(), depth))
	case KindBoolVector:
		x, y := a.BoolVector(), b.BoolVector()
		return x.length == y.length && bytes.Equal(x.bits, y.bits)
	case KindPositioned:
		return c.heap.Eq(a, b) || *a.Positioned() == *b.Positioned()
	case KindObject:
		x, ok := a.Object().(Comparable)
		y, alike := b.Object().(Comparable)
		return ok && alike && x.TypeOf() == y.TypeOf() && c.slots(x.Parts(), y.Parts(), depth)
	}
	return a.HasSlots() && c.slots(a.Slots(), b.Slots(), depth)
}

func (c *comparison) metBefore(a, b Value) bool {
	if c.met == nil {
		c.met = map[[2]Value]bool{}
	}
	met := c.met[[2]Value{a, b}]
	c.met[[2]Value{a, b}] = true
	return met
}

func (c *comparison) lists(a, b Value, depth int) bool {
	var cycle Cycle
	for ; a.IsCons(); a, b = a.Cdr(), b.Cdr() {
		if a == b {
			return true
		}
		if cycle.Meets(a) {
			c.err = Circular(a)
			return false
		}
		if !b.IsCons() || !c.equal(a.Car(), b.Car(), depth+1) {
			return false
		}
	}
	return c.equal(a, b, depth+1)
}

func (c *comparison) slots(a, b []Value, depth int) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !c.equal(a[i], b[i], depth+1) {
			return false
		}
	}
	return true
}

func (c *comparison) spans(a, b *String, depth int) bool {
	x, y := a.Spans(), b.Spans()
	for pos := 0; pos < a.Len(); {
		first, firstEnd := plistAt(&x, pos, a.Len())
		second, secondEnd := plistAt(&y, pos, a.Len())
		if !c.covers(first, second, depth) || !c.covers(second, first, depth) {
			return false
		}
		pos = min(firstEnd, secondEnd)
	}
	return true
}

// plistAt returns the properties at pos and where they end, and drops the spans before.
func plistAt(spans *[]Span, pos, length int) (Value, int) {
	for ; len(*spans) > 0; *spans = (*spans)[1:] {
		if span := (*spans)[0]; pos < span.Start {
			return Nil, span.Start
		} else if pos < span.End {
			return span.Plist, span.End
		}
	}
	return Nil, length
}

// covers reports whether b has each property of a. Before 29, values must be eq.
func (c *comparison) covers(a, b Value, depth int) bool {
	var cycle Cycle
	for ; a.IsCons() && !cycle.Meets(a); a = a.Cdr().Cdr() {
		found := c.heap.PlistMember(b, a.Car())
		x, y := a.Nth(1), found.Nth(1)
		if found.IsNil() || x != y && (c.heap.Version < since.PropertiesComparedByEqual || !c.equal(x, y, depth+1)) {
			return false
		}
	}
	return true
}
