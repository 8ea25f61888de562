package text

import (
	"cmp"
	"fmt"
	"slices"

	"elcdbg/vm/lisp"
)

var symMarker = lisp.Known("marker")

// Marker is a position that moves with the text around it.
type Marker struct {
	lisp.Handle
	buffer *Buffer
	tree   *markerTree
	// offset is the distance from the parent. Without one, it is the position.
	offset              int
	parent, left, right *Marker
	serial              uint32 // counts up as markers come to a text
	advances            bool
}

// NewMarker returns a marker that points nowhere. If it advances, text inserted at
// its position goes before it.
func NewMarker(advances bool) *Marker {
	m := &Marker{advances: advances}
	m.Init(m)
	return m
}

// MarkerAt returns a new marker at a position of b.
func (b *Buffer) MarkerAt(h *lisp.Heap, pos int, advances bool) *Marker {
	m := NewMarker(advances)
	m.Set(h, b, pos)
	return m
}

// TypeOf returns the symbol marker.
func (m *Marker) TypeOf() lisp.Value { return symMarker }

// String returns the printed form.
func (m *Marker) String() string {
	kind := ""
	if m.advances {
		kind = "(moves after insertion) "
	}
	if m.buffer == nil {
		return "#<marker " + kind + "in no buffer>"
	}
	return fmt.Sprintf("#<marker %sat %d in %s>", kind, m.Position(), m.buffer.name.Str())
}

// Parts returns what equal compares.
func (m *Marker) Parts() []lisp.Value {
	if m.buffer == nil {
		return nil
	}
	return []lisp.Value{m.buffer.Value(), lisp.Int(m.Position())}
}

// Buffer returns the buffer that m points into, or nil.
func (m *Marker) Buffer() *Buffer { return m.buffer }

// Position returns where m points or, if nowhere, where it last did.
func (m *Marker) Position() int {
	pos := 0
	for ; m != nil; m = m.parent {
		pos += m.offset
	}
	return pos
}

// Advances reports whether text inserted at m goes before it.
func (m *Marker) Advances() bool { return m.advances }

// SetAdvances changes the insertion type.
func (m *Marker) SetAdvances(h *lisp.Heap, advances bool) {
	place := m.place()
	place.advances = advances
	m.move(h, place)
}

// Set makes m point at a position of the live buffer b.
func (m *Marker) Set(h *lisp.Heap, b *Buffer, pos int) {
	set, serial := &b.text.markers, m.serial
	if m.buffer != b {
		serial = set.serial + 1
		lisp.Store(h, &set.serial, serial)
	}
	m.move(h, place{b, pos, serial, m.advances})
}

// Detach makes m point nowhere.
func (m *Marker) Detach(h *lisp.Heap) {
	if m.buffer != nil {
		m.move(h, place{pos: m.Position(), advances: m.advances})
	}
}

// A place is the whole state of a marker.
type place struct {
	buffer   *Buffer
	pos      int
	serial   uint32
	advances bool
}

func (m *Marker) place() place { return place{m.buffer, m.Position(), m.serial, m.advances} }

func (m *Marker) move(h *lisp.Heap, to place) {
	if h.Journaling() {
		other := m.place()
		h.Note(func() {
			current := m.place()
			m.put(other)
			other = current
		})
	}
	m.put(to)
}

func (m *Marker) put(to place) {
	if m.tree != nil {
		m.tree.remove(m)
	}
	m.buffer, m.offset, m.serial, m.advances = to.buffer, to.pos, to.serial, to.advances
	if to.buffer == nil {
		return
	}
	if set := &to.buffer.text.markers; to.advances {
		set.advancing.add(m)
	} else {
		set.staying.add(m)
	}
}

// MarkersIn returns the markers from one position to another, both included, of b
// and the buffers that share its text. The one that came to the text last is first.
func (b *Buffer) MarkersIn(from, to int) []*Marker {
	return newestFirst(b.text.markers.between(from, to))
}

// MarkersDisplaced is MarkersIn for those that would end up elsewhere if that text
// were deleted and put back. It does not visit the others, which tend to pile up.
func (b *Buffer) MarkersDisplaced(from, to int) []*Marker {
	s := &b.text.markers
	return newestFirst(s.advancing.root.collect(s.staying.root.collect(nil, 0, from+1, to), 0, from, to-1))
}

func newestFirst(markers []*Marker) []*Marker {
	slices.SortFunc(markers, func(x, y *Marker) int { return cmp.Compare(y.serial, x.serial) })
	return markers
}

// markerSet is the markers of a text. Emacs drops those that its collector frees.
// Here that would let Go's collector decide what an undo list holds, so they are
// all kept, in trees where an edit does not have to visit them. There is a tree for
// each insertion type, since then no edit changes the order in a tree.
type markerSet struct {
	staying, advancing markerTree
	serial             uint32
}

func (s *markerSet) between(from, to int) []*Marker {
	return s.advancing.root.collect(s.staying.root.collect(nil, 0, from, to), 0, from, to)
}

func (s *markerSet) shift(staying, advancing, delta int) {
	s.staying.shift(staying, delta)
	s.advancing.shift(advancing, delta)
}

// open makes room for n characters at pos.
func (s *markerSet) open(h *lisp.Heap, pos, n int, beforeMarkers bool) {
	if s.staying.root == nil && s.advancing.root == nil {
		return
	}
	first := pos + 1
	if beforeMarkers {
		first = pos
	}
	s.shift(first, pos, n)
	if h.Journaling() {
		noteToggle(h, func() { s.shift(pos+n, pos+n, -n) }, func() { s.shift(first, pos, n) })
	}
}

// close takes out the text between two positions.
func (s *markerSet) close(h *lisp.Heap, from, to int) {
	last := to - 1
	if h.Journaling() {
		// Those at the end must be told from those at the start on the way back.
		last = to
	}
	for _, marker := range s.between(from+1, last) {
		marker.Set(h, marker.buffer, from)
	}
	s.shift(to, to, from-to)
	if h.Journaling() {
		noteToggle(h, func() { s.shift(from+1, from+1, to-from) }, func() { s.shift(to, to, from-to) })
	}
}
