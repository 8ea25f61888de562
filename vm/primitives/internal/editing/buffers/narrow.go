package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var narrowPrimitives = []vm.Primitive{
	vm.Def("narrow-to-region", 2, 2, narrow),
	vm.Def("widen", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		widen(m)
		return lisp.Nil, nil
	}),
	vm.Def("internal--labeled-narrow-to-region", 3, 3, narrowWithLabel),
	vm.Def("internal--labeled-widen", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if label := m.Buffer().Label(); label != nil && m.Eq(label.Name, a[0]) {
			m.Buffer().SetLabel(m.Heap, label.Outer)
		}
		widen(m)
		return lisp.Nil, nil
	}),
}

func narrow(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	from, to, err := Positions(a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if from < 1 || to > b.End() {
		return lisp.Nil, lisp.OutOfRange(a[0], a[1])
	}
	if label := b.Label(); label != nil {
		low, high := label.Low.Position(), label.High.Position()
		from, to = min(max(from, low), high), min(max(to, low), high)
	}
	b.Narrow(m.Heap, from, to)
	return lisp.Nil, nil
}

func widen(m *vm.Machine) {
	b := m.Buffer()
	label := b.Label()
	if label == nil {
		b.Widen(m.Heap)
		return
	}
	b.Narrow(m.Heap, label.Low.Position(), label.High.Position())
	if label.Outer == nil {
		b.SetLabel(m.Heap, nil)
	}
}

// narrowWithLabel keeps the user's own narrowing beneath the first label, as one
// that widen goes back to once.
func narrowWithLabel(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	present := func(name lisp.Value, outer *text.Label) *text.Label {
		return &text.Label{Name: name, Low: b.MarkerAt(m.Heap, b.Min(), false), High: b.MarkerAt(m.Heap, b.Max(), false), Outer: outer}
	}
	outer := b.Label()
	if outer == nil {
		outer = present(lisp.Unbound, nil)
	}
	_, err := narrow(m, a)
	if err == nil {
		b.SetLabel(m.Heap, present(a[2], outer))
	}
	return lisp.Nil, err
}
