package text

import (
	"fmt"

	"elcdbg/vm/lisp"
)

// Excursion is what save-excursion keeps: a buffer and its point.
type Excursion struct{ point *Marker }

// SaveExcursion keeps point.
func (b *Buffer) SaveExcursion(h *lisp.Heap) Excursion {
	return Excursion{b.MarkerAt(h, b.Point(), false)}
}

// Restore puts point back. It returns the buffer, for the caller to make current,
// or nil if that has been killed.
func (e Excursion) Restore(h *lisp.Heap) *Buffer {
	b := e.point.buffer
	if b != nil {
		b.SetPoint(h, b.Clip(e.point.Position()))
		e.point.Detach(h)
	}
	return b
}

// String says what Restore would go back to.
func (e Excursion) String() string {
	if e.point.buffer == nil {
		return "point in a killed buffer"
	}
	return fmt.Sprintf("point %d in %s", e.point.Position(), e.point.buffer.name.Str())
}

// Restriction is what save-restriction keeps: the narrowing of a buffer.
type Restriction struct {
	buffer    *Buffer
	low, high *Marker // nil if it was not narrowed
	labels    *Label
}

// SaveRestriction keeps the narrowing.
func (b *Buffer) SaveRestriction(h *lisp.Heap) *Restriction {
	r := &Restriction{buffer: b, labels: b.labels}
	if b.Narrowed() {
		r.low, r.high = b.MarkerAt(h, b.Min(), false), b.MarkerAt(h, b.Max(), true)
	}
	return r
}

// Restore puts the narrowing back, unless the buffer has been killed.
func (r *Restriction) Restore(h *lisp.Heap) {
	if r.buffer.labels != r.labels {
		r.buffer.SetLabel(h, r.labels)
	}
	if r.low == nil {
		r.buffer.Widen(h)
	} else if b := r.low.buffer; b != nil {
		b.Narrow(h, r.low.Position(), r.high.Position())
		r.low.Detach(h)
		r.high.Detach(h)
	}
}

// String says what Restore would go back to.
func (r *Restriction) String() string {
	switch {
	case !r.buffer.Live() || r.low != nil && r.low.buffer == nil:
		return "narrowing of a killed buffer"
	case r.low == nil:
		return "all of " + r.buffer.name.Str().String()
	}
	return fmt.Sprintf("%d to %d of %s", r.low.Position(), r.high.Position(), r.low.buffer.name.Str())
}

// Label is a labelled restriction: a narrowing that widen does not go beyond. It
// does not change once it is made.
type Label struct {
	Name      lisp.Value
	Low, High *Marker
	// Outer is the one that was in force before, or nil.
	Outer *Label
}

// Label returns the innermost labelled restriction, or nil.
func (b *Buffer) Label() *Label { return b.labels }

// SetLabel makes l the innermost labelled restriction. It does not narrow.
func (b *Buffer) SetLabel(h *lisp.Heap, l *Label) { lisp.Store(h, &b.labels, l) }
