package text

import (
	"slices"
	"sort"

	"elcdbg/vm/lisp"
)

// A spot is a place in the text, or a distance, in both units.
type spot struct{ char, offset int }

func (s spot) plus(d spot) spot  { return spot{s.char + d.char, s.offset + d.offset} }
func (s spot) minus(d spot) spot { return spot{s.char - d.char, s.offset - d.offset} }

var origin = spot{char: 1}

// storage is a gap buffer. Where the gap is and which anchors are known never
// shows, so neither is journaled.
type storage struct {
	data         []byte
	gap, gapSize int
	end          spot
	multibyte    bool
	read         bool // see WasRead

	recent spot // the last place looked up or edited
	// anchors are known places, in order. Those from settled on have yet to be
	// moved by pending, which spares an edit the walk over all of them.
	anchors []spot
	settled int
	pending spot
}

const (
	minGap = 64
	// anchorSpacing is the longest scan that leaves no anchor behind.
	anchorSpacing = 256
)

func newStorage(data []byte, multibyte bool) storage {
	size := spot{len(data), len(data)}
	if multibyte {
		size.char = lisp.CountChars(data)
	}
	return storage{data: data, gap: len(data), end: origin.plus(size), multibyte: multibyte, recent: origin}
}

func (s *storage) moveGap(to int) {
	if to < s.gap {
		copy(s.data[to+s.gapSize:], s.data[to:s.gap])
	} else if to > s.gap {
		copy(s.data[s.gap:], s.data[s.gap+s.gapSize:to+s.gapSize])
	}
	s.gap = to
}

// splice puts data, of the size added, in place of the text of the size removed.
func (s *storage) splice(at, removed, added spot, data []byte) {
	s.moveGap(at.offset)
	s.gapSize += removed.offset
	if len(data) > s.gapSize {
		s.grow(len(data))
	}
	copy(s.data[s.gap:], data)
	s.gap, s.gapSize = s.gap+len(data), s.gapSize-len(data)
	s.end = s.end.plus(added).minus(removed)
	s.recent = at
	if len(s.anchors) > 0 {
		s.moveAnchors(at, removed, added)
	}
}

func (s *storage) grow(need int) {
	rest := s.data[s.gap+s.gapSize:]
	s.gapSize = need + max(minGap, s.gap+len(rest))
	data := make([]byte, s.gap+s.gapSize+len(rest))
	copy(data, s.data[:s.gap])
	copy(data[s.gap+s.gapSize:], rest)
	s.data = data
}

// parts returns the text between two offsets: what is before the gap, and after it.
func (s *storage) parts(from, to int) (before, after []byte) {
	return s.data[min(from, s.gap):min(to, s.gap)], s.data[max(from, s.gap)+s.gapSize : max(to, s.gap)+s.gapSize]
}

func (s *storage) appendTo(data []byte, from, to int) []byte {
	before, after := s.parts(from, to)
	return append(append(slices.Grow(data, to-from), before...), after...)
}

func (s *storage) index(offset int) int {
	if offset >= s.gap {
		return offset + s.gapSize
	}
	return offset
}

func (s *storage) countChars(from, to int) int {
	if from < s.gap && s.gap < to {
		return s.countChars(from, s.gap) + s.countChars(s.gap, to)
	}
	return lisp.CountChars(s.data[s.index(from):][:to-from])
}

func (s *storage) isCharStart(offset int) bool {
	return offset == s.end.offset || lisp.IsCharStart(s.data[s.index(offset)])
}

// walk returns the offset that is n characters from another.
func (s *storage) walk(offset, n int) int {
	// N characters take N bytes at least, so that many can be passed at once.
	for n > 0 {
		offset, n = offset+n, n-s.countChars(offset, offset+n)
	}
	for n < 0 {
		offset, n = offset+n, n+s.countChars(offset+n, offset)
	}
	for !s.isCharStart(offset) {
		offset++
	}
	return offset
}

// ahead returns how far s is past another spot, in characters or else in bytes.
func (s spot) ahead(other spot, inChars bool) int {
	if inChars {
		return s.char - other.char
	}
	return s.offset - other.offset
}

func (s spot) distance(other spot, inChars bool) int {
	n := s.ahead(other, inChars)
	return max(n, -n)
}

// nearest returns a known spot close to one of which only one unit is known.
func (s *storage) nearest(want spot, inChars bool, hint spot) spot {
	near := s.recent
	if hint.distance(want, inChars) < near.distance(want, inChars) {
		near = hint
	}
	if near.distance(want, inChars) > anchorSpacing {
		i := s.anchorsUpTo(want, inChars)
		for _, anchor := range [...]spot{s.anchor(i - 1), s.anchor(i)} {
			if anchor.distance(want, inChars) < near.distance(want, inChars) {
				near = anchor
			}
		}
	}
	return near
}

// anchorsUpTo returns the number of anchors at or before a spot.
func (s *storage) anchorsUpTo(at spot, inChars bool) int {
	return sort.Search(len(s.anchors), func(i int) bool { return s.anchor(i).ahead(at, inChars) > 0 })
}

// anchorIfFar keeps the recent spot if the scan that found it was long.
func (s *storage) anchorIfFar(from spot) {
	if s.recent.distance(from, true) > anchorSpacing {
		s.addAnchor(s.recent)
	}
}

func (s *storage) addAnchor(at spot) {
	s.settle(s.anchorsUpTo(at, true))
	s.anchors = slices.Insert(s.anchors, s.settled, at.minus(s.pending))
}

// anchor returns anchor i. The ends of the text stand just outside the list.
func (s *storage) anchor(i int) spot {
	switch {
	case i < 0:
		return origin
	case i < s.settled:
		return s.anchors[i]
	case i < len(s.anchors):
		return s.anchors[i].plus(s.pending)
	}
	return s.end
}

// settle makes n the number of settled anchors.
func (s *storage) settle(n int) {
	for ; s.settled < n; s.settled++ {
		s.anchors[s.settled] = s.anchors[s.settled].plus(s.pending)
	}
	for ; s.settled > n; s.settled-- {
		s.anchors[s.settled-1] = s.anchors[s.settled-1].minus(s.pending)
	}
}

func (s *storage) moveAnchors(at, removed, added spot) {
	first, last := s.anchorsUpTo(at, true), s.anchorsUpTo(at.plus(removed), true)
	s.settle(first)
	s.anchors = slices.Delete(s.anchors, first, last)
	s.pending = s.pending.plus(added).minus(removed)
}
