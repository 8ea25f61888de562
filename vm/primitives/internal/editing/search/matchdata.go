package search

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

// match is the match data.
type match struct {
	// edges holds the start and end of each group; a negative start means no match.
	edges []int
	// subject is the buffer that was searched, t for a string, or nil before any search.
	subject lisp.Value
	// room is the most groups that Emacs has had to make room for. It decides
	// between two errors of replace-match.
	room int
}

// rewrite returns edges to fill in, as the match data from now on.
func (st *state) rewrite(m *vm.Machine, subject lisp.Value, length int) []int {
	edges := st.edges[:0]
	if m.Journaling() {
		edges = nil // the journal keeps the old ones
	}
	edges = slices.Grow(edges, length)[:length]
	lisp.Store(m.Heap, &st.match, match{edges, subject, max(st.room, length/2+1)})
	return edges
}

// record makes the groups of a match the match data; position converts their offsets.
func (st *state) record(m *vm.Machine, subject lisp.Value, groups []int, position func(offset int) int) {
	edges := st.rewrite(m, subject, len(groups))
	for i := 0; i < len(groups); i += 2 {
		if edges[i], edges[i+1] = -1, -1; groups[i+1] >= 0 {
			edges[i], edges[i+1] = position(groups[i]), position(groups[i+1])
		}
	}
}

func (d *match) group(n int) (start, end int, ok bool) {
	if n >= len(d.edges)/2 || d.edges[2*n] < 0 {
		return 0, 0, false
	}
	return d.edges[2*n], d.edges[2*n+1], true
}

func matchEdge(side int) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := lisp.CheckFixnum(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		if n < 0 {
			return lisp.Nil, lisp.OutOfRange(a[0], lisp.Int(0))
		}
		st := states.Of(m)
		if _, _, ok := st.group(n); ok {
			return lisp.Int(st.edges[2*n+side]), nil
		}
		return lisp.Nil, nil
	}
}

// detachMarkers makes the markers in a list point nowhere, and drops them from it.
func detachMarkers(m *vm.Machine, list lisp.Value) {
	for tail := range list.Tails {
		if marker, ok := lisp.As[*text.Marker](tail.Car()); ok {
			marker.Detach(m.Heap)
			m.SetCar(tail, lisp.Nil)
		}
	}
}

func matchData(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	integers, reuse := a[0].IsTrue(), a[1]
	if a[2].IsTrue() {
		detachMarkers(m, reuse)
	}
	st := states.Of(m)
	if st.subject.IsNil() {
		return lisp.Nil, nil
	}
	var room [16]lisp.Value
	items := st.appendItems(m, room[:0], integers)
	if !reuse.IsCons() {
		return lisp.List(items...), nil
	}
	var last lisp.Value
	for last = range reuse.Tails {
		item := lisp.Nil
		if len(items) > 0 {
			item, items = items[0], items[1:]
		}
		m.SetCar(last, item)
	}
	if len(items) > 0 {
		m.SetCdr(last, lisp.List(items...))
	}
	return reuse, nil
}

// appendItems appends the elements of the list that match-data returns.
func (d *match) appendItems(m *vm.Machine, items []lisp.Value, integers bool) []lisp.Value {
	b, inBuffer := lisp.As[*text.Buffer](d.subject)
	length := 0
	for i, edge := range d.edges {
		item := lisp.Int(edge)
		switch {
		case d.edges[i&^1] < 0:
			item = lisp.Nil
		case !inBuffer || integers:
		case b.Live():
			item = b.MarkerAt(m.Heap, min(max(edge, 1), b.End()), false).Value()
		default:
			item = text.NewMarker(false).Value()
		}
		if items = append(items, item); item.IsTrue() {
			length = len(items)
		}
	}
	if items = items[:length]; inBuffer && integers {
		items = append(items, d.subject)
	}
	return items
}

func setMatchData(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	list, subject := a[0], lisp.T
	if _, err := lisp.Length(list); err != nil {
		return lisp.Nil, err
	}
	edge := func(v lisp.Value) (int, error) {
		if marker, ok := lisp.As[*text.Marker](v); ok {
			if marker.Buffer() == nil {
				return 0, nil
			}
			subject = marker.Buffer().Value()
		}
		return buffers.Position(v)
	}
	edges := make([]int, 0, 32)
	for ; list.IsCons(); list = list.Cdr().Cdr() {
		if _, ok := lisp.As[*text.Buffer](list.Car()); ok {
			subject = list.Car()
			break
		}
		start, end := -1, -1
		if list.Car().IsTrue() && list.Cdr().IsCons() {
			var err error
			if start, err = edge(list.Car()); err == nil {
				end, err = edge(list.Nth(1))
			}
			if err != nil {
				return lisp.Nil, err
			}
		}
		edges = append(edges, start, end)
	}
	copy(states.Of(m).rewrite(m, subject, len(edges)), edges)
	if a[1].IsTrue() {
		detachMarkers(m, a[0])
	}
	return lisp.Nil, nil
}

func translateMatchData(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	shift, err := lisp.CheckFixnum(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	st := states.Of(m)
	old := st.edges
	edges := st.rewrite(m, st.subject, len(old))
	for i, edge := range old {
		if edges[i] = edge; old[i&^1] >= 0 {
			edges[i] = max(edge+shift, 0)
		}
	}
	return lisp.Nil, nil
}
