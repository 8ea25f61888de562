package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var markerPrimitives = []vm.Primitive{
	vm.Def("make-marker", 0, 0, func(*vm.Machine, []lisp.Value) (lisp.Value, error) {
		return text.NewMarker(false).Value(), nil
	}),
	markerAt("point-marker", (*text.Buffer).Point),
	markerAt("point-min-marker", (*text.Buffer).Min),
	markerAt("point-max-marker", (*text.Buffer).Max),
	ofCurrent("mark-marker", func(b *text.Buffer) lisp.Value { return b.Mark().Value() }),
	vm.Def("copy-marker", 0, 2, copyMarker),
	ofMarker("marker-buffer", 1, 1, func(_ *vm.Machine, marker *text.Marker, _ []lisp.Value) (lisp.Value, error) {
		return ValueOf(marker.Buffer()), nil
	}),
	ofMarker("marker-position", 1, 1, func(_ *vm.Machine, marker *text.Marker, _ []lisp.Value) (lisp.Value, error) {
		if marker.Buffer() == nil {
			return lisp.Nil, nil
		}
		return lisp.Int(marker.Position()), nil
	}),
	ofMarker("marker-last-position", 1, 1, func(_ *vm.Machine, marker *text.Marker, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Int(marker.Position()), nil
	}),
	ofMarker("marker-insertion-type", 1, 1, func(_ *vm.Machine, marker *text.Marker, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(marker.Advances()), nil
	}),
	ofMarker("set-marker-insertion-type", 2, 2, func(m *vm.Machine, marker *text.Marker, a []lisp.Value) (lisp.Value, error) {
		marker.SetAdvances(m.Heap, a[1].IsTrue())
		return a[1], nil
	}),
	ofMarker("set-marker", 2, 3, func(m *vm.Machine, marker *text.Marker, a []lisp.Value) (lisp.Value, error) {
		b, err := OrCurrent(m, a[2])
		if err != nil {
			return lisp.Nil, err
		}
		return a[0], setMarker(m, marker, a[1], b)
	}),
	vm.Def("buffer-has-markers-at", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := Position(a[0])
		pos = min(max(pos, 1), m.Buffer().End())
		return lisp.Bool(len(m.Buffer().MarkersIn(pos, pos)) > 0), err
	}),
	regionEnd("region-beginning", func(point, mark int) int { return min(point, mark) }),
	regionEnd("region-end", func(point, mark int) int { return max(point, mark) }),
}

var (
	symMarkerp        = lisp.Known("markerp")
	symTransientMark  = lisp.Known("transient-mark-mode")
	symEvenIfInactive = lisp.Known("mark-even-if-inactive")
	symMarkInactive   = lisp.Known("mark-inactive")
)

func markerAt(name string, place func(*text.Buffer) int) vm.Primitive {
	return vm.Def(name, 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return m.Buffer().MarkerAt(m.Heap, place(m.Buffer()), false).Value(), nil
	})
}

func ofMarker(name string, least, most int, body func(*vm.Machine, *text.Marker, []lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		marker, ok := lisp.As[*text.Marker](a[0])
		if !ok {
			return lisp.Nil, lisp.WrongType(symMarkerp, a[0])
		}
		return body(m, marker, a)
	})
}

func setMarker(m *vm.Machine, marker *text.Marker, position lisp.Value, b *text.Buffer) error {
	other, isMarker := lisp.As[*text.Marker](position)
	if position.IsNil() || isMarker && other.Buffer() == nil || !b.Live() {
		marker.Detach(m.Heap)
		return nil
	}
	if !isMarker && !position.IsFixnum() {
		return lisp.WrongType(symIntegerOrMarker, position)
	}
	pos, err := Position(position)
	marker.Set(m.Heap, b, min(max(pos, 1), b.End()))
	return err
}

func copyMarker(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	marker, b := text.NewMarker(a[1].IsTrue()), m.Buffer()
	if other, ok := lisp.As[*text.Marker](a[0]); ok {
		b = other.Buffer()
	}
	return marker.Value(), setMarker(m, marker, a[0], b)
}

func regionEnd(name string, choose func(point, mark int) int) vm.Primitive {
	return vm.Def(name, 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		b := m.Buffer()
		if m.Value(symTransientMark).IsTrue() && m.Value(symEvenIfInactive).IsNil() && m.Value(symMarkActive).IsNil() {
			return lisp.Nil, lisp.NewSignal(symMarkInactive)
		}
		if b.Mark().Buffer() == nil {
			return lisp.Nil, lisp.Errorf("The mark is not set now, so there is no region")
		}
		return lisp.Int(choose(b.Point(), b.Clip(b.Mark().Position()))), nil
	})
}
