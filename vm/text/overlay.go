package text

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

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
func (o *Overlay) Start() int { return o.bounds[0] }

// End returns the position at which o ends.
func (o *Overlay) End() int { return o.bounds[1] }

// Advances returns the flags that o was made with.
func (o *Overlay) Advances() (front, rear bool) { return o.front, o.rear }

// Serial returns a number that is greater for an overlay that came to its buffer later.
func (o *Overlay) Serial() int { return o.serial }

// Move puts o between two positions of the live buffer b.
func (o *Overlay) Move(h *lisp.Heap, b *Buffer, from, to int) {
	if o.buffer == b && o.Start() == from && !centered(h) {
		lisp.Store(h, &o.bounds[1], to)
		return
	}
	if o.buffer != b {
		lisp.Store(h, &b.overlays.serial, b.overlays.serial+1)
		lisp.Store(h, &o.serial, b.overlays.serial)
	}
	o.Delete(h)
	lisp.Store(h, &o.buffer, b)
	lisp.Store(h, &o.bounds, [2]int{from, to})
	b.overlays.add(h, o)
}

// Delete takes o out of its buffer.
func (o *Overlay) Delete(h *lisp.Heap) {
	if o.buffer == nil {
		return
	}
	for _, list := range o.buffer.overlays.lists() {
		if i := slices.Index(*list, o); i >= 0 {
			list.remove(h, i)
		}
	}
	lisp.Store(h, &o.buffer, nil)
}

// HasOverlays reports whether b has any overlay.
func (b *Buffer) HasOverlays() bool { return len(b.overlays.before)+len(b.overlays.after) > 0 }

// Overlays yields b's overlays in Emacs's order. None may be moved meanwhile.
func (b *Buffer) Overlays(yield func(*Overlay) bool) {
	for _, list := range b.overlays.lists() {
		for _, o := range *list {
			if !yield(o) {
				return
			}
		}
	}
}

// OverlaysTouching returns, in Emacs's order, the overlays that start no later than
// to and end no earlier than from.
func (b *Buffer) OverlaysTouching(from, to int) []*Overlay {
	var found []*Overlay
	for _, o := range b.overlays.before {
		if o.End() < from {
			break
		}
		if o.Start() <= to {
			found = append(found, o)
		}
	}
	for _, o := range b.overlays.after {
		if o.Start() > to {
			break
		}
		if o.End() >= from {
			found = append(found, o)
		}
	}
	return found
}

// OverlayLists returns the overlays that end by the center, which only Emacs 28 has,
// and the others. The slices must not be changed.
func (b *Buffer) OverlayLists() (before, after []*Overlay) {
	return b.overlays.before, b.overlays.after
}

// RecenterOverlays moves the center.
func (b *Buffer) RecenterOverlays(h *lisp.Heap, pos int) {
	if centered(h) {
		b.overlays.recenter(h, pos)
	}
}

// DeleteOverlays takes all overlays out of b.
func (b *Buffer) DeleteOverlays(h *lisp.Heap) {
	for o := range b.Overlays {
		lisp.Store(h, &o.buffer, nil)
	}
	lisp.Store(h, &b.overlays.before, nil)
	lisp.Store(h, &b.overlays.after, nil)
}

// overlaySet keeps a buffer's overlays in the order in which Emacs lists them: by
// their starts, and the one placed last first. Before 29, those that end by a center
// come ahead of the rest, the latest end first.
type overlaySet struct {
	before, after overlayList
	center        int
	serial        int
}

func centered(h *lisp.Heap) bool { return h.Version < 29 }

func byStart(x, y *Overlay) int     { return cmp.Compare(x.Start(), y.Start()) }
func byLatestEnd(x, y *Overlay) int { return cmp.Compare(y.End(), x.End()) }

func (s *overlaySet) lists() [2]*overlayList { return [...]*overlayList{&s.before, &s.after} }

func (s *overlaySet) add(h *lisp.Heap, o *Overlay) {
	if centered(h) && o.End() <= s.center {
		s.before.add(h, o, byLatestEnd)
	} else {
		s.after.add(h, o, byStart)
	}
}

func (s *overlaySet) recenter(h *lisp.Heap, pos int) {
	lisp.Store(h, &s.center, pos)
	for len(s.before) > 0 && s.before[0].End() > pos {
		s.add(h, s.before.remove(h, 0))
	}
	for i := 0; i < len(s.after) && s.after[i].Start() <= pos; {
		if s.after[i].End() <= pos {
			s.add(h, s.after.remove(h, i))
		} else {
			i++
		}
	}
}

// open makes room for n characters at pos.
func (s *overlaySet) open(h *lisp.Heap, pos, n int, beforeMarkers, markerAdvances bool) {
	if s.center >= pos {
		lisp.Store(h, &s.center, s.center+n)
	}
	if len(s.before)+len(s.after) == 0 {
		return
	}
	touched := s.shift(h, pos, pos, n)
	for _, o := range touched {
		bounds := o.bounds
		markerAdvances = markerAdvances || bounds[0] == pos && o.front || bounds[1] == pos && o.rear
		if bounds[1] == pos && (o.rear || beforeMarkers) {
			bounds[1] += n
		}
		if bounds[0] == pos && (o.front || beforeMarkers) {
			bounds[0] = min(pos+n, bounds[1])
		}
		lisp.Store(h, &o.bounds, bounds)
	}
	if len(touched) > 0 {
		s.before.sort(h, byLatestEnd)
		s.after.sort(h, byStart)
	}
	// Before 29 the bounds are markers. When any marker has advanced, the overlays
	// that it left behind are placed anew.
	for _, o := range touched {
		if centered(h) && markerAdvances && (o.Start() == pos || o.End() == pos) {
			o.Move(h, o.buffer, o.Start(), o.End())
		}
	}
}

// close takes out the text between two positions.
func (s *overlaySet) close(h *lisp.Heap, from, to int) {
	if len(s.before)+len(s.after) > 0 {
		s.shift(h, from, to, from-to)
	}
	if s.center > to {
		lisp.Store(h, &s.center, s.center+from-to)
	} else if s.center >= from && centered(h) {
		s.recenter(h, from)
	}
}

// shift brings the bounds from one position to another to the first, and moves the
// later ones by delta. It returns the overlays that had a bound of the first kind.
func (s *overlaySet) shift(h *lisp.Heap, from, to, delta int) (touched []*Overlay) {
	for _, list := range s.lists() {
		for _, o := range *list {
			bounds, touches := o.bounds, false
			for i, bound := range bounds {
				if from <= bound && bound <= to {
					bounds[i], touches = from, true
				}
			}
			if touches {
				lisp.Store(h, &o.bounds, bounds)
				touched = append(touched, o)
			}
		}
	}
	s.shiftAfter(from, delta)
	if h.Journaling() {
		noteToggle(h, func() { s.shiftAfter(from, -delta) }, func() { s.shiftAfter(from, delta) })
	}
	return touched
}

func (s *overlaySet) shiftAfter(pos, delta int) {
	for _, list := range s.lists() {
		for _, o := range *list {
			for i, bound := range o.bounds {
				if bound > pos {
					o.bounds[i] += delta
				}
			}
		}
	}
}

func (s *overlaySet) remap(h *lisp.Heap, moved func(int) int) {
	for _, o := range slices.Concat(s.before, s.after) {
		lisp.Store(h, &o.bounds, [2]int{moved(o.Start()), moved(o.End())})
	}
	if centered(h) {
		s.recenter(h, s.center)
	}
}

type overlayList []*Overlay

// add puts o ahead of those that order does not put before it.
func (l *overlayList) add(h *lisp.Heap, o *Overlay, order func(x, y *Overlay) int) {
	i := sort.Search(len(*l), func(i int) bool { return order((*l)[i], o) >= 0 })
	*l = slices.Insert(*l, i, o)
	if h.Journaling() {
		noteToggle(h, func() { *l = slices.Delete(*l, i, i+1) }, func() { *l = slices.Insert(*l, i, o) })
	}
}

func (l *overlayList) remove(h *lisp.Heap, i int) *Overlay {
	o := (*l)[i]
	*l = slices.Delete(*l, i, i+1)
	if h.Journaling() {
		noteToggle(h, func() { *l = slices.Insert(*l, i, o) }, func() { *l = slices.Delete(*l, i, i+1) })
	}
	return o
}

func (l *overlayList) sort(h *lisp.Heap, order func(x, y *Overlay) int) {
	if !slices.IsSortedFunc(*l, order) {
		lisp.Store(h, l, slices.SortedStableFunc(slices.Values(*l), order))
	}
}
