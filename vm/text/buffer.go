// Package text holds buffers, markers, overlays and the text properties of buffers
// as plain data structures. It runs no hooks, keeps no undo list and checks no
// arguments. Every change is journaled in the heap that is passed.
//
// A position counts characters from 1, as in Lisp. An offset counts bytes from 0.
package text

import (
	"slices"

	"elcdbg/vm/lisp"
)

var symBuffer = lisp.Known("buffer")

// Buffer is an Emacs buffer.
type Buffer struct {
	lisp.Handle
	// Locals is the buffer's local variables.
	Locals lisp.Locals
	// Tables is the buffer's own char-tables, each nil for the standard one.
	Tables struct{ Syntax, Case, Category lisp.Value }
	// Quiet says that the buffer was made to run no hooks when it is killed.
	Quiet bool

	view
	text           *content
	base           *Buffer
	name, lastName lisp.Value
	mark           *Marker
	overlays       *overlaySet
	labels         *Label
}

// A view is point and the ends of the accessible text.
type view struct{ point, low, high spot }

// content is what a buffer shares with its indirect buffers.
type content struct {
	storage
	runs    runs
	markers markerSet
	ticks   Ticks
	sharers []*Buffer
}

// Ticks are the counters by which Lisp tells that a text has changed.
type Ticks struct {
	Modified  int // after the last change
	Chars     int // after the last change of characters
	Saved     int // when the buffer was last marked as unmodified
	AutoSaved int
}

// NewBuffer returns an empty multibyte buffer with no local variables. Its name is a string.
func NewBuffer(name lisp.Value) *Buffer {
	b := newBuffer(name, view{origin, origin, origin})
	b.text = &content{storage: newStorage(nil, true), ticks: Ticks{1, 1, 1, 1}, sharers: []*Buffer{b}}
	return b
}

// NewIndirect returns a buffer that shares the text of base, and starts with its
// point and narrowing.
func NewIndirect(h *lisp.Heap, base *Buffer, name lisp.Value) *Buffer {
	b := newBuffer(name, base.view)
	b.text, b.base = base.text, base
	lisp.Store(h, &b.text.sharers, append(slices.Clip(b.text.sharers), b))
	return b
}

func newBuffer(name lisp.Value, v view) *Buffer {
	b := &Buffer{name: name, lastName: name, view: v, mark: NewMarker(false), overlays: &overlaySet{center: 1}}
	b.Init(b)
	return b
}

// TypeOf returns the symbol buffer.
func (b *Buffer) TypeOf() lisp.Value { return symBuffer }

// String returns the printed form.
func (b *Buffer) String() string {
	if !b.Live() {
		return "#<killed buffer>"
	}
	return "#<buffer " + b.name.Str().String() + ">"
}

// Live reports whether b has not been killed.
func (b *Buffer) Live() bool { return b.name.IsTrue() }

// Name returns the name, a string, or nil if b has been killed.
func (b *Buffer) Name() lisp.Value { return b.name }

// LastName returns the name that b had before it was last renamed or killed.
func (b *Buffer) LastName() lisp.Value { return b.lastName }

// Rename changes the name.
func (b *Buffer) Rename(h *lisp.Heap, name lisp.Value) {
	h.Assign(&b.lastName, b.name)
	h.Assign(&b.name, name)
}

// Kill takes away b's name, text, markers and overlays.
func (b *Buffer) Kill(h *lisp.Heap) {
	b.Rename(h, lisp.Nil)
	b.DeleteOverlays(h)
	for _, marker := range b.MarkersIn(1, b.End()) {
		if marker.buffer == b {
			marker.Detach(h)
		}
	}
	others := slices.DeleteFunc(slices.Clone(b.text.sharers), func(other *Buffer) bool { return other == b })
	lisp.Store(h, &b.text.sharers, others)
	empty := &content{storage: newStorage(nil, b.Multibyte()), ticks: b.Ticks()}
	empty.read = b.text.read
	lisp.Store(h, &b.text, empty)
	lisp.Store(h, &b.view, view{origin, origin, origin})
}

// Base returns the buffer whose text the indirect buffer b shares, else nil.
func (b *Buffer) Base() *Buffer { return b.base }

// Sharers returns the live buffers that have b's text, the base first. The slice
// must not be changed.
func (b *Buffer) Sharers() []*Buffer { return b.text.sharers }

// Mark returns the marker that is b's mark.
func (b *Buffer) Mark() *Marker { return b.mark }

// Multibyte reports whether b holds characters rather than bytes.
func (b *Buffer) Multibyte() bool { return b.text.multibyte }

// Ticks returns the counters of changes. Editing does not advance them.
func (b *Buffer) Ticks() Ticks { return b.text.ticks }

// SetTicks sets the counters of changes.
func (b *Buffer) SetTicks(h *lisp.Heap, ticks Ticks) { lisp.Store(h, &b.text.ticks, ticks) }

// Modified reports whether b has changed since it was last marked as unmodified.
func (b *Buffer) Modified() bool { return b.text.ticks.Saved < b.text.ticks.Modified }

// Point returns the position of point.
func (b *Buffer) Point() int { return b.point.char }

// Min returns the position at which the accessible text starts.
func (b *Buffer) Min() int { return b.low.char }

// Max returns the position at which the accessible text ends.
func (b *Buffer) Max() int { return b.high.char }

// End returns the position at which the whole text ends.
func (b *Buffer) End() int { return b.text.end.char }

// PointOffset returns the offset of Point.
func (b *Buffer) PointOffset() int { return b.point.offset }

// MinOffset returns the offset of Min.
func (b *Buffer) MinOffset() int { return b.low.offset }

// MaxOffset returns the offset of Max.
func (b *Buffer) MaxOffset() int { return b.high.offset }

// Clip returns the accessible position that is nearest to pos.
func (b *Buffer) Clip(pos int) int { return min(max(pos, b.Min()), b.Max()) }

// Narrowed reports whether some of the text is not accessible.
func (b *Buffer) Narrowed() bool { return b.Min() > 1 || b.Max() < b.End() }

// SetPoint moves point to an accessible position.
func (b *Buffer) SetPoint(h *lisp.Heap, pos int) {
	if pos != b.point.char {
		lisp.Store(h, &b.point, b.spot(pos))
	}
}

// SetPointBoth is SetPoint for a caller that knows the offset too.
func (b *Buffer) SetPointBoth(h *lisp.Heap, pos, offset int) {
	lisp.Store(h, &b.point, spot{pos, offset})
}

// Narrow makes the text between two positions the accessible text, and brings point into it.
func (b *Buffer) Narrow(h *lisp.Heap, from, to int) {
	if from != b.Min() || to != b.Max() {
		lisp.Store(h, &b.view, view{b.spot(min(max(b.Point(), from), to)), b.spot(from), b.spot(to)})
	}
}

// Widen makes all the text accessible.
func (b *Buffer) Widen(h *lisp.Heap) { b.Narrow(h, 1, b.End()) }

// SwapText exchanges the text of two buffers that share it with no others, and all
// that has a position in it.
func (b *Buffer) SwapText(h *lisp.Heap, other *Buffer) {
	b.changing(h, 1, b.End(), other.End()-1)
	other.changing(h, 1, other.End(), b.End()-1)
	b.text.read, other.text.read = true, true
	first, second := *b, *other
	b.adopt(h, &second)
	other.adopt(h, &first)
}

func (b *Buffer) adopt(h *lisp.Heap, from *Buffer) {
	lisp.Store(h, &b.view, from.view)
	lisp.Store(h, &b.text, from.text)
	lisp.Store(h, &b.mark, from.mark)
	lisp.Store(h, &b.overlays, from.overlays)
	lisp.Store(h, &b.labels, nil)
	lisp.Store(h, &b.text.sharers, []*Buffer{b})
	for _, marker := range b.MarkersIn(1, b.End()) {
		lisp.Store(h, &marker.buffer, b)
	}
	for overlay := range b.Overlays {
		lisp.Store(h, &overlay.buffer, b)
	}
}
