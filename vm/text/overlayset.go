package text

import (
	"cmp"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

// overlaySet keeps a buffer's overlays in the order in which Emacs lists them: by
// their starts, and the one placed last first. Before 29, those that end by a center
// come ahead of the rest, the latest end first.
type overlaySet struct {
	before, after overlayTree
	center        int
	serial        int
}

func (s *overlaySet) isEmpty() bool { return s.before.root == nil && s.after.root == nil }

func (s *overlaySet) touching(from, to int, visit func(*Overlay)) {
	s.before.root.touching(from, to, visit)
	s.after.root.touching(from, to, visit)
}

func (s *overlaySet) all(yield func(*Overlay) bool) {
	for _, tree := range [...]*overlayTree{&s.before, &s.after} {
		for o := range tree.all {
			if !yield(o) {
				return
			}
		}
	}
}

func centered(h *lisp.Heap) bool { return h.Version < since.OverlayTrees }

func byStart(x, y *Overlay) int     { return cmp.Compare(x.Start(), y.Start()) }
func byLatestEnd(x, y *Overlay) int { return cmp.Compare(y.End(), x.End()) }

func (s *overlaySet) add(h *lisp.Heap, o *Overlay) {
	if from, to := o.Start(), o.End(); centered(h) && to <= s.center {
		_, next := s.before.search(func(_, end int) bool { return end <= to })
		s.before.insert(h, o, next)
	} else {
		_, next := s.after.search(func(start, _ int) bool { return start >= from })
		s.after.insert(h, o, next)
	}
}

func (s *overlaySet) remove(h *lisp.Heap, o *Overlay) {
	if o.top() == s.before.root {
		s.before.remove(h, o)
	} else {
		s.after.remove(h, o)
	}
}

func (s *overlaySet) recenter(h *lisp.Heap, pos int) {
	lisp.Store(h, &s.center, pos)
	var crossing []*Overlay
	for o := s.before.root.first(); o != nil && o.End() > pos; o = o.next() {
		crossing = append(crossing, o)
	}
	s.after.root.touching(0, pos, func(o *Overlay) {
		if o.End() <= pos {
			crossing = append(crossing, o)
		}
	})
	for _, o := range crossing {
		s.remove(h, o)
		s.add(h, o)
	}
}

// open makes room for n characters at pos.
func (s *overlaySet) open(h *lisp.Heap, pos, n int, beforeMarkers, markerAdvances bool) {
	if s.center >= pos {
		lisp.Store(h, &s.center, s.center+n)
	}
	if s.isEmpty() {
		return
	}
	touched := s.shift(h, pos, pos, n)
	for _, o := range touched {
		bounds := [2]int{o.Start(), o.End()}
		markerAdvances = markerAdvances || bounds[0] == pos && o.front || bounds[1] == pos && o.rear
		if bounds[1] == pos && (o.rear || beforeMarkers) {
			bounds[1] += n
		}
		if bounds[0] == pos && (o.front || beforeMarkers) {
			bounds[0] = min(pos+n, bounds[1])
		}
		o.setBounds(h, bounds)
	}
	if markerAdvances || beforeMarkers && len(touched) > 0 {
		s.before.sort(h, (*Overlay).End, pos, pos+n, byLatestEnd)
		s.after.sort(h, (*Overlay).Start, pos, pos+n, byStart)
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
	if !s.isEmpty() {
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
	s.touching(from, to, func(o *Overlay) {
		if o.Start() >= from || o.End() <= to {
			touched = append(touched, o)
		}
	})
	for _, o := range touched {
		bounds := [2]int{o.Start(), o.End()}
		for i, bound := range bounds {
			if from <= bound && bound <= to {
				bounds[i] = from
			}
		}
		o.setBounds(h, bounds)
	}
	s.shiftAfter(from, delta)
	if h.Journaling() {
		noteToggle(h, func() { s.shiftAfter(from, -delta) }, func() { s.shiftAfter(from, delta) })
	}
	return touched
}

func (s *overlaySet) shiftAfter(pos, delta int) {
	s.before.root.shiftAfter(pos, delta)
	s.after.root.shiftAfter(pos, delta)
}

func (s *overlaySet) remap(h *lisp.Heap, moved func(int) int) {
	for o := range s.all {
		o.setBounds(h, [2]int{moved(o.Start()), moved(o.End())})
	}
	if centered(h) {
		s.recenter(h, s.center)
	}
}

// sort puts in order the overlays whose key is between two positions, which are neighbours.
func (t *overlayTree) sort(h *lisp.Heap, key func(*Overlay) int, from, to int, order func(x, y *Overlay) int) {
	var run []*Overlay
	t.root.touching(from, to, func(o *Overlay) {
		if at := key(o); from <= at && at <= to {
			run = append(run, o)
		}
	})
	if slices.IsSortedFunc(run, order) {
		return
	}
	next := run[len(run)-1].next()
	slices.SortStableFunc(run, order)
	for _, o := range run {
		t.remove(h, o)
		t.insert(h, o, next)
	}
}
