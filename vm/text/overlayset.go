package text

import (
	"cmp"
	"slices"
	"sort"

	"elcdbg/vm/lisp"
)

// overlaySet keeps a buffer's overlays in the order in which Emacs lists them: by
// their starts, and the one placed last first. Before 29, those that end by a center
// come ahead of the rest, the latest end first.
type overlaySet struct {
	before, after overlayList
	center        int
	serial        int
	// reach holds, for the first few of after, the latest end up to there. It is
	// a cache, which lets a search pass over the overlays that end too early.
	reach []int
}

// changed must be called for each change of the set or of a bound.
func (s *overlaySet) changed(h *lisp.Heap) {
	s.reach = s.reach[:0]
	if h.Journaling() {
		h.Note(func() { s.reach = s.reach[:0] })
	}
}

func (s *overlaySet) touching(from, to int, visit func(*Overlay)) {
	for _, o := range s.before {
		if o.End() < from {
			break
		}
		if o.Start() <= to {
			visit(o)
		}
	}
	n, latest := s.after.startingBefore(to+1), 0
	if len(s.reach) > 0 {
		latest = s.reach[len(s.reach)-1]
	}
	for i := len(s.reach); i < n; i++ {
		latest = max(latest, s.after[i].End())
		s.reach = append(s.reach, latest)
	}
	for _, o := range s.after[sort.SearchInts(s.reach[:n], from):n] {
		if o.End() >= from {
			visit(o)
		}
	}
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
	s.changed(h)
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
	if markerAdvances || beforeMarkers && len(touched) > 0 {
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
	s.touching(from, to, func(o *Overlay) {
		if o.Start() >= from || o.End() <= to {
			touched = append(touched, o)
		}
	})
	s.changed(h)
	for _, o := range touched {
		bounds := o.bounds
		for i, bound := range bounds {
			if from <= bound && bound <= to {
				bounds[i] = from
			}
		}
		lisp.Store(h, &o.bounds, bounds)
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
	s.changed(h)
	for _, o := range slices.Concat(s.before, s.after) {
		lisp.Store(h, &o.bounds, [2]int{moved(o.Start()), moved(o.End())})
	}
	if centered(h) {
		s.recenter(h, s.center)
	}
}

type overlayList []*Overlay

// startingBefore counts the overlays that do so, in a list that is in that order.
func (l overlayList) startingBefore(pos int) int {
	return sort.Search(len(l), func(i int) bool { return l[i].Start() >= pos })
}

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
