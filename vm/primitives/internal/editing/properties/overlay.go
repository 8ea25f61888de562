package properties

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

var overlayPrimitives = []vm.Primitive{
	vm.Def("overlayp", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, ok := lisp.As[*text.Overlay](a[0])
		return lisp.Bool(ok), nil
	}),
	vm.Def("make-overlay", 2, 5, makeOverlay),
	ofOverlay("move-overlay", 3, 4, moveOverlay),
	ofOverlay("delete-overlay", 1, 1, func(m *vm.Machine, o *text.Overlay, _ []lisp.Value) (lisp.Value, error) {
		o.Delete(m.Heap)
		return lisp.Nil, nil
	}),
	vm.Def("delete-all-overlays", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := buffers.OrCurrent(m, a[0])
		if err == nil {
			b.DeleteOverlays(m.Heap)
		}
		return lisp.Nil, err
	}),
	overlayBound("overlay-start", (*text.Overlay).Start),
	overlayBound("overlay-end", (*text.Overlay).End),
	ofOverlay("overlay-buffer", 1, 1, func(_ *vm.Machine, o *text.Overlay, _ []lisp.Value) (lisp.Value, error) {
		return buffers.ValueOf(o.Buffer()), nil
	}),
	ofOverlay("overlay-properties", 1, 1, func(_ *vm.Machine, o *text.Overlay, _ []lisp.Value) (lisp.Value, error) {
		return lisp.List(slices.Collect(o.Plist.Items)...), nil
	}),
	ofOverlay("overlay-get", 2, 2, func(m *vm.Machine, o *text.Overlay, a []lisp.Value) (lisp.Value, error) {
		return buffers.OverlayProperty(m, o, a[1]), nil
	}),
	ofOverlay("overlay-put", 3, 3, putOverlay),
	vm.Def("overlays-at", 1, 2, overlaysAt),
	vm.Def("overlays-in", 2, 2, overlaysIn),
	vm.Def("overlay-lists", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		before, after := m.Buffer().OverlayLists()
		if m.Version >= since.OverlayTrees {
			return lisp.List(listOf(after)), nil
		}
		return lisp.Cons(listOf(before), listOf(after)), nil
	}),
	vm.Def("overlay-recenter", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := buffers.Position(a[0])
		if err == nil {
			m.Buffer().RecenterOverlays(m.Heap, pos)
		}
		return lisp.Nil, err
	}),
}

var (
	symOverlayp  = lisp.Known("overlayp")
	symEvaporate = lisp.Known("evaporate")
)

func ofOverlay(name string, least, most int, body func(*vm.Machine, *text.Overlay, []lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if o, ok := lisp.As[*text.Overlay](a[0]); ok {
			return body(m, o, a)
		}
		return lisp.Nil, lisp.WrongType(symOverlayp, a[0])
	})
}

func overlayBound(name string, bound func(*text.Overlay) int) vm.Primitive {
	return ofOverlay(name, 1, 1, func(_ *vm.Machine, o *text.Overlay, _ []lisp.Value) (lisp.Value, error) {
		if o.Buffer() == nil {
			return lisp.Nil, nil
		}
		return lisp.Int(bound(o)), nil
	})
}

func listOf(overlays []*text.Overlay) lisp.Value {
	var list lisp.ListBuilder
	for _, o := range overlays {
		list.Add(o.Value())
	}
	return list.List()
}

// place moves o to the positions that two arguments give in the live buffer b.
func place(m *vm.Machine, o *text.Overlay, b *text.Buffer, start, end lisp.Value) error {
	for _, v := range [...]lisp.Value{start, end} {
		if marker, ok := lisp.As[*text.Marker](v); ok && marker.Buffer() != b {
			return lisp.ErrorWith("Marker points into wrong buffer", v)
		}
	}
	from, to, err := buffers.Positions(start, end)
	if err == nil {
		o.Move(m.Heap, b, min(max(from, 1), b.End()), min(max(to, 1), b.End()))
	}
	return err
}

func makeOverlay(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	o := text.NewOverlay(a[3].IsTrue(), a[4].IsTrue())
	b, err := buffers.OrCurrent(m, a[2])
	switch {
	case err != nil:
		return lisp.Nil, err
	case b.Live():
		err = place(m, o, b, a[0], a[1])
	case m.Version >= since.OverlayTrees:
		err = lisp.Errorf("Attempt to create overlay in a dead buffer")
	default:
		err = lisp.Errorf("Marker does not point anywhere")
	}
	return o.Value(), err
}

func moveOverlay(m *vm.Machine, o *text.Overlay, a []lisp.Value) (lisp.Value, error) {
	b, err := buffers.OrCurrent(m, a[3])
	if err != nil {
		return lisp.Nil, err
	}
	if a[3].IsNil() && o.Buffer() != nil {
		b = o.Buffer()
	}
	if !b.Live() {
		return lisp.Nil, lisp.Errorf("Attempt to move overlay to a dead buffer")
	}
	if err = place(m, o, b, a[1], a[2]); err == nil {
		buffers.Evaporate(m, o)
	}
	return a[0], err
}

func putOverlay(m *vm.Machine, o *text.Overlay, a []lisp.Value) (lisp.Value, error) {
	found := m.PlistMember(o.Plist, a[1])
	if m.Changing(lisp.Change{Object: o.Value(), Key: a[1], Old: found.Nth(1), New: a[2]}); found.IsTrue() {
		m.SetCar(found.Cdr(), a[2])
	} else {
		m.Assign(&o.Plist, lisp.ListOnto(a[1:], o.Plist))
	}
	if a[1] == symEvaporate {
		buffers.Evaporate(m, o)
	}
	return a[2], nil
}

func overlaysAt(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	pos, err := buffers.Position(a[0])
	overlays := withinReach(m, pos, m.Buffer().OverlaysTouching(pos+1, pos))
	if sorted := a[1]; sorted.IsTrue() {
		if o := sorted.Object(); o != nil && o.TypeOf() == symWindow {
			overlays = slices.DeleteFunc(overlays, func(o *text.Overlay) bool { return !buffers.ShowsIn(m, o, sorted) })
		}
		buffers.SortOverlays(m, overlays)
	}
	return listOf(overlays), err
}

// withinReach leaves out what starts past the narrowing, in the versions that do. Only an
// empty overlay just past it is still found, by a search from there.
func withinReach(m *vm.Machine, from int, overlays []*text.Overlay) []*text.Overlay {
	return slices.DeleteFunc(overlays, func(o *text.Overlay) bool {
		past := o.Start() - m.Buffer().Max()
		return m.Version >= since.OverlayTrees && past > 0 && (past > 1 || o.End() != from)
	})
}

func overlaysIn(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	from, err := buffers.Position(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	b := m.Buffer()
	to, err := buffers.Position(a[1])
	return listOf(slices.DeleteFunc(withinReach(m, from, b.OverlaysTouching(from, to)), func(o *text.Overlay) bool {
		overlaps := from < o.End() && o.Start() < to
		emptyAtEdge := o.Start() == o.End() && (o.End() == from || o.End() == to && to == b.Max())
		return !overlaps && !emptyAtEdge
	})), err
}
