package properties

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

var readPrimitives = []vm.Primitive{
	vm.Def("text-properties-at", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		c, pos, err := checkPosition(m, a[0], a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return c.at(pos).Plist, nil
	}),
	vm.Def("get-text-property", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return textProperty(m, a[0], a[1], a[2])
	}),
	vm.Def("get-char-property", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		v, _, err := charProperty(m, a[0], a[1], a[2])
		return v, err
	}),
	vm.Def("get-char-property-and-overlay", 2, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		v, overlay, err := charProperty(m, a[0], a[1], a[2])
		return lisp.Cons(v, overlay), err
	}),
	vm.Def("get-pos-property", 2, 3, getPosProperty),
	vm.Def("get-display-property", 2, 4, getDisplayProperty),
	vm.Def("invisible-p", 1, 1, isInvisible),
	vm.Def("object-intervals", 1, 1, listIntervals),
}

var (
	symWindow           = lisp.Known("window")
	symDisplay          = lisp.Known("display")
	symInvisible        = lisp.Known("invisible")
	symInvisibilitySpec = lisp.Known("buffer-invisibility-spec")
)

func textProperty(m *vm.Machine, position, property, object lisp.Value) (lisp.Value, error) {
	c, pos, err := checkPosition(m, position, object)
	if err != nil {
		return lisp.Nil, err
	}
	return buffers.Property(m, c.at(pos).Plist, property), nil
}

// behindWindow returns the buffer of an object that is a window, and that window.
// Any other object it returns as it is.
func behindWindow(m *vm.Machine, object lisp.Value) (_, window lisp.Value, err error) {
	if o := object.Object(); o == nil || o.TypeOf() != symWindow {
		return object, lisp.Nil, nil
	}
	buffer, err := m.CallPrimitive("window-buffer", object)
	return buffer, object, err
}

func charProperty(m *vm.Machine, position, property, object lisp.Value) (v, overlay lisp.Value, err error) {
	pos, err := buffers.Position(position)
	if err != nil {
		return v, overlay, err
	}
	object, window, err := behindWindow(m, object)
	if err != nil {
		return v, overlay, err
	}
	if c, _ := carrierOf(m, object); c.buffer != nil {
		if pos < c.low || pos > c.high {
			return v, overlay, lisp.OutOfRange(lisp.Int(pos))
		}
		if o := buffers.TopOverlay(m, c.buffer, pos, property, window); o != nil {
			return buffers.OverlayProperty(m, o, property), o.Value(), nil
		}
	}
	v, err = textProperty(m, lisp.Int(pos), property, object)
	return v, lisp.Nil, err
}

func getPosProperty(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	pos, err := buffers.Position(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	object, _, err := behindWindow(m, a[2])
	if err != nil {
		return lisp.Nil, err
	}
	if c, _ := carrierOf(m, object); c.buffer != nil {
		if c.low <= pos && pos <= c.high {
			return posProperty(m, c.buffer, pos, a[1]), nil
		}
		if pos > c.high+1 {
			// The error is about the character before, which is looked at first.
			pos--
		}
	}
	return textProperty(m, lisp.Int(pos), a[1], object)
}

// posProperty returns the value that a property would have on text inserted at pos.
func posProperty(m *vm.Machine, b *text.Buffer, pos int, property lisp.Value) lisp.Value {
	overlays := b.OverlaysTouching(pos, pos)
	buffers.SortOverlays(m, overlays)
	for _, o := range overlays {
		front, rear := o.Advances()
		if v := buffers.OverlayProperty(m, o, property); v.IsTrue() && (o.Start() < pos || !front) && (pos < o.End() || rear) {
			return v
		}
	}
	return buffers.StickyProperty(m, b, pos, property)
}

func getDisplayProperty(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	specs := a[3]
	if specs.IsNil() {
		specs, _, err = charProperty(m, a[0], symDisplay, a[2])
	} else if !specs.IsCons() {
		err = lisp.NotList(specs)
	}
	switch {
	case specs.Is(lisp.KindVector):
		specs = lisp.List(specs.Slots()...)
	case !specs.Car().IsCons():
		specs = lisp.List(specs)
	}
	return m.Assq(a[1], specs).Nth(1), err
}

// Invisibility says what a value of the invisible property means in the current
// buffer: nil for visible text, t for hidden text, and 2 if an ellipsis stands for it.
func Invisibility(m *vm.Machine, v lisp.Value) lisp.Value {
	spec := m.Value(symInvisibilitySpec)
	if spec == lisp.T {
		return lisp.Bool(v.IsTrue())
	}
	for name := range lisp.Cons(v, v).Items {
		for entry := range spec.Items {
			switch named := entry.IsCons() && entry.Car() == name; {
			case named && entry.Cdr().IsTrue():
				return lisp.Int(2)
			case named || entry == name:
				return lisp.T
			}
		}
	}
	return lisp.Nil
}

func isInvisible(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	v := a[0]
	if _, isMarker := lisp.As[*text.Marker](v); isMarker || v.IsNatural() {
		v, _, err = charProperty(m, v, symInvisible, lisp.Nil)
	}
	return Invisibility(m, v), err
}

func listIntervals(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := carrierOf(m, a[0])
	if err != nil || a[0].IsNil() {
		return lisp.Nil, lisp.WrongType(symBufferOrString, a[0])
	}
	if c.buffer != nil {
		c.low, c.high = 1, c.buffer.End()
	}
	var list lisp.ListBuilder
	for pos := c.low; pos < c.high && !c.bare(); {
		span := c.at(pos)
		list.Add(lisp.List(lisp.Int(span.Start-c.low), lisp.Int(span.End-c.low), span.Plist))
		pos = span.End
	}
	return list.List(), nil
}
