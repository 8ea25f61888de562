package properties

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

var scanPrimitives = []vm.Primitive{
	vm.Def("next-property-change", 1, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[2] == lisp.T {
			return endOfRun(m, a[0], a[1])
		}
		return forward.findChange(m, a[0], lisp.Unbound, a[1], a[2])
	}),
	vm.Def("previous-property-change", 1, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return backward.findChange(m, a[0], lisp.Unbound, a[1], a[2])
	}),
	vm.Def("next-single-property-change", 2, 4, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return forward.findChange(m, a[0], a[1], a[2], a[3])
	}),
	vm.Def("previous-single-property-change", 2, 4, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return backward.findChange(m, a[0], a[1], a[2], a[3])
	}),
	vm.Def("next-char-property-change", 1, 2, forward.findAnyCharChange),
	vm.Def("previous-char-property-change", 1, 2, backward.findAnyCharChange),
	vm.Def("next-single-char-property-change", 2, 4, forward.findCharChange),
	vm.Def("previous-single-char-property-change", 2, 4, backward.findCharChange),
	vm.Def("next-overlay-change", 1, 1, forward.findOverlayChange),
	vm.Def("previous-overlay-change", 1, 1, backward.findOverlayChange),
	vm.Def("text-property-any", 4, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return findValue(m, a, true) }),
	vm.Def("text-property-not-all", 4, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return findValue(m, a, false) }),
}

// A direction is the way in which a scan goes.
type direction bool

const forward, backward direction = true, false

// precedes reports whether the scan gets to one position before another.
func (d direction) precedes(pos, other int) bool {
	if d == forward {
		return pos < other
	}
	return pos > other
}

func (d direction) nearer(pos, other int) int {
	if d.precedes(other, pos) {
		return other
	}
	return pos
}

// pick returns the end of a stretch at which the scan leaves it.
func (d direction) pick(start, end int) int {
	if d == forward {
		return end
	}
	return start
}

// ahead returns the position of the character that the scan meets at pos.
func (d direction) ahead(pos int) int { return d.pick(pos-1, pos) }

// change returns the first position before limit at which a property changes, or any
// does if that is lisp.Unbound. Failing that it returns the limit.
func (d direction) change(m *vm.Machine, c carrier, pos int, property lisp.Value, limit int) int {
	edge := d.pick(c.low, c.high)
	if c.buffer != nil {
		edge = d.pick(1, c.buffer.End())
	}
	if c.bare() || pos == edge {
		return limit
	}
	first := c.at(d.ahead(pos))
	v := buffers.Property(m, first.Plist, property)
	for span := first; ; {
		if pos = d.pick(span.Start, span.End); pos == edge || !d.precedes(pos, limit) {
			return limit
		}
		span = c.at(d.ahead(pos))
		if property == lisp.Unbound && !buffers.SameProperties(m, first.Plist, span.Plist) || !m.Eq(v, buffers.Property(m, span.Plist, property)) {
			return pos
		}
	}
}

func (d direction) findChange(m *vm.Machine, position, property, object, bound lisp.Value) (lisp.Value, error) {
	limit, err := buffers.PositionOr(bound, 0)
	if err != nil {
		return lisp.Nil, err
	}
	c, pos, err := checkPosition(m, position, object)
	if err != nil {
		return lisp.Nil, err
	}
	if bound.IsNil() {
		limit = d.pick(c.low, c.high)
	}
	if pos = d.change(m, c, pos, property, limit); pos == limit && bound.IsNil() {
		return lisp.Nil, nil
	}
	return lisp.Int(pos), nil
}

func endOfRun(m *vm.Machine, position, object lisp.Value) (lisp.Value, error) {
	c, pos, err := checkPosition(m, position, object)
	if err != nil {
		return lisp.Nil, err
	}
	if end := c.at(pos).End; c.buffer == nil || end < c.buffer.End() && !c.bare() {
		return lisp.Int(end), nil
	}
	return lisp.Int(c.high), nil
}

// overlayChange returns the first position after pos at which an overlay starts or
// ends, or else the limit.
func (d direction) overlayChange(b *text.Buffer, pos, limit int) int {
	if !b.HasOverlays() {
		return limit
	}
	return d.pick(b.OverlayBounds(pos, d.pick(limit, pos), d.pick(pos, limit)))
}

func (d direction) findOverlayChange(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	pos, err := buffers.Position(a[0])
	return lisp.Int(d.overlayChange(b, pos, d.pick(b.Min(), b.Max()))), err
}

func (d direction) findAnyCharChange(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, pos, err := checkPosition(m, a[0], lisp.Nil)
	if err != nil {
		return lisp.Nil, err
	}
	edge := d.pick(c.low, c.high)
	limit, err := buffers.PositionOr(a[1], edge)
	return lisp.Int(d.change(m, c, pos, lisp.Unbound, d.overlayChange(c.buffer, pos, d.nearer(limit, edge)))), err
}

// charChange is change for a buffer's text and overlays together. It goes no further
// than the accessible text.
func (d direction) charChange(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value, limit int) int {
	c := carrier{buffer: b, low: b.Min(), high: b.Max()}
	if limit = d.nearer(limit, d.pick(c.low, c.high)); !d.precedes(pos, limit) {
		return limit
	}
	v := buffers.CharProperty(m, b, d.ahead(pos), property)
	for {
		pos = d.change(m, c, pos, property, d.overlayChange(b, pos, limit))
		if pos == limit || !m.Eq(v, buffers.CharProperty(m, b, d.ahead(pos), property)) {
			return pos
		}
	}
}

// NextCharChange is next-single-char-property-change from an accessible position.
func NextCharChange(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value, limit int) int {
	return forward.charChange(m, b, pos, property, limit)
}

func (d direction) findCharChange(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := carrierOf(m, a[2])
	if err != nil {
		_, err = buffers.Check(a[2])
		return lisp.Nil, err
	}
	limit, err := buffers.PositionOr(a[3], d.pick(c.low, c.high))
	if err != nil {
		return lisp.Nil, err
	}
	if c.str != nil {
		return d.findChange(m, a[0], a[1], a[2], lisp.Int(limit))
	}
	pos, err := buffers.Position(a[0])
	if met := d.ahead(pos); err == nil && (met < c.low || met > c.high) && (d == forward || pos > limit) {
		err = lisp.OutOfRange(lisp.Int(met))
	}
	if err != nil {
		return lisp.Nil, err
	}
	if pos = d.charChange(m, c.buffer, pos, a[1], limit); d == backward && pos == c.low && limit < pos {
		return lisp.Nil, lisp.OutOfRange(lisp.Int(pos - 1))
	}
	return lisp.Int(pos), nil
}

// findValue returns the first position at which a property has a value, or has not.
func findValue(m *vm.Machine, a []lisp.Value, wanted bool) (lisp.Value, error) {
	c, pos, to, err := checkRange(m, a[0], a[1], a[4])
	for err == nil && pos < to {
		span := c.at(pos)
		if m.Eq(buffers.Property(m, span.Plist, a[2]), a[3]) == wanted {
			return lisp.Int(pos), nil
		}
		pos = span.End
	}
	return lisp.Nil, err
}
