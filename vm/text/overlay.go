package text

import (
	"fmt"
	"slices"

	"elcdbg/vm/lisp"
)

var symOverlay = lisp.Known("overlay")

// Overlay gives properties to a stretch of a buffer without being part of its text.
type Overlay struct {
	lisp.Handle
	// Plist is the properties. Change it with Heap.Assign.
	Plist lisp.Value

	buffer      *Buffer
	bounds      [2]int
	front, rear bool
	serial      int
	overlayNode
}

// NewOverlay returns an overlay that is in no buffer. The flags say whether text
// inserted at its start and at its end goes before that end.
func NewOverlay(frontAdvances, rearAdvances bool) *Overlay {
	o := &Overlay{front: frontAdvances, rear: rearAdvances}
	o.Init(o)
	return o
}

// TypeOf returns the symbol overlay.
func (o *Overlay) TypeOf() lisp.Value { return symOverlay }

// String returns the printed form.
func (o *Overlay) String() string {
	if o.buffer == nil {
		return "#<overlay in no buffer>"
	}
	return fmt.Sprintf("#<overlay from %d to %d in %s>", o.Start(), o.End(), o.buffer.name.Str())
}

// Parts returns what equal compares.
func (o *Overlay) Parts() []lisp.Value {
	if o.buffer == nil {
		return []lisp.Value{o.Plist}
	}
	return []lisp.Value{o.buffer.Value(), lisp.Int(o.Start()), lisp.Int(o.End()), o.Plist}
}

// Buffer returns the buffer that o is in, or nil.
func (o *Overlay) Buffer() *Buffer { return o.buffer }

// Start returns the position at which o starts.
func (o *Overlay) Start() int { return o.bounds[0] + o.totalShift() }

// End returns the position at which o ends.
func (o *Overlay) End() int { return o.bounds[1] + o.totalShift() }

// Advances returns the flags that o was made with.
func (o *Overlay) Advances() (front, rear bool) { return o.front, o.rear }

// Serial returns a number that is greater for an overlay that came to its buffer later.
func (o *Overlay) Serial() int { return o.serial }

// Move puts o between two positions of the live buffer b.
func (o *Overlay) Move(h *lisp.Heap, b *Buffer, from, to int) {
	if h.Noting() {
		moving := lisp.Change{Object: o.Value(), Key: lisp.Unbound, New: b.Value(), From: o.Start(), To: o.End()}
		if o.buffer != nil {
			moving.Old = o.buffer.Value()
		}
		h.Changing(moving)
	}
	if o.buffer == b && o.Start() == from && !centered(h) {
		o.setBounds(h, [2]int{from, to})
		return
	}
	arrives := o.buffer != b
	if o.Delete(h); arrives {
		lisp.Store(h, &b.overlays.serial, b.overlays.serial+1)
		lisp.Store(h, &o.serial, b.overlays.serial)
	}
	lisp.Store(h, &o.buffer, b)
	o.setBounds(h, [2]int{from, to})
	b.overlays.add(h, o)
}

// Delete takes o out of its buffer.
func (o *Overlay) Delete(h *lisp.Heap) {
	if o.buffer != nil {
		o.buffer.overlays.remove(h, o)
		lisp.Store(h, &o.buffer, nil)
	}
}

// HasOverlays reports whether b has any overlay.
func (b *Buffer) HasOverlays() bool { return !b.overlays.isEmpty() }

// Overlays yields b's overlays in Emacs's order. None may be moved meanwhile.
func (b *Buffer) Overlays(yield func(*Overlay) bool) { b.overlays.all(yield) }

// OverlaysTouching returns, in Emacs's order, the overlays that start no later than
// to and end no earlier than from.
func (b *Buffer) OverlaysTouching(from, to int) []*Overlay {
	var found []*Overlay
	b.overlays.touching(from, to, func(o *Overlay) { found = append(found, o) })
	return found
}

// OverlayBounds returns the nearest positions before and after pos at which an overlay
// starts or ends. Where there is none from low to high, it gives that limit.
func (b *Buffer) OverlayBounds(pos, low, high int) (previous, next int) {
	// These narrow the search to the overlays that are close.
	set := b.overlays
	if o, _ := set.after.search(func(start, _ int) bool { return start >= pos }); o != nil {
		low = max(low, o.Start())
	}
	if _, o := set.after.search(func(start, _ int) bool { return start > pos }); o != nil {
		high = min(high, o.Start())
	}
	if _, o := set.before.search(func(_, end int) bool { return end < pos }); o != nil {
		low = max(low, o.End())
	}
	if o, _ := set.before.search(func(_, end int) bool { return end <= pos }); o != nil {
		high = min(high, o.End())
	}
	b.overlays.touching(min(low, high), max(low, high), func(o *Overlay) {
		for _, bound := range [...]int{o.Start(), o.End()} {
			if bound < pos {
				low = max(low, bound)
			} else if bound > pos {
				high = min(high, bound)
			}
		}
	})
	return low, high
}

// OverlayLists returns the overlays that end by the center, which only Emacs 28 has,
// and the others.
func (b *Buffer) OverlayLists() (before, after []*Overlay) {
	return slices.Collect(b.overlays.before.all), slices.Collect(b.overlays.after.all)
}

// RecenterOverlays moves the center.
func (b *Buffer) RecenterOverlays(h *lisp.Heap, pos int) {
	if centered(h) {
		b.overlays.recenter(h, pos)
	}
}

// DeleteOverlays takes all overlays out of b.
func (b *Buffer) DeleteOverlays(h *lisp.Heap) {
	for _, o := range slices.Collect(b.Overlays) {
		o.Delete(h)
	}
}
