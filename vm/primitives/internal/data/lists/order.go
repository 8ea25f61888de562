package lists

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/numbers"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/text"
)

const maxOrderDepth = 200

var symTypeMismatch = lisp.Known("type-mismatch")

func valueLess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	order, err := compareValues(m, a[0], a[1], 0)
	return lisp.Bool(order < 0), err
}

// compareValues is the order of value<. Values that have none count as equal.
func compareValues(m *vm.Machine, x, y lisp.Value, depth int) (int, error) {
	switch x, y = unpositioned(x), unpositioned(y); {
	case depth > maxOrderDepth:
		return 0, lisp.Errorf("Maximum depth exceeded in comparison")
	case x == y:
		return 0, nil
	case x.IsNumber() && y.IsNumber():
		return compareNumbers(x, y), nil
	case x.IsList() && y.IsList():
		return compareLists(m, x, y, depth)
	case typeOf(x) != typeOf(y) && !(x.Is(lisp.KindRecord) && y.Is(lisp.KindRecord)) || x.Kind() != y.Kind():
		return 0, lisp.NewSignal(symTypeMismatch, x, y)
	}
	switch x.Kind() {
	case lisp.KindSymbol:
		return strings.Compare(m.Symbol(x).NameString(), m.Symbol(y).NameString()), nil
	case lisp.KindString:
		return strings.Compare(x.Str(), y.Str()), nil
	case lisp.KindVector, lisp.KindRecord:
		return compareSlots(m, x.Slots(), y.Slots(), depth)
	case lisp.KindBoolVector:
		return compareBits(x.BoolVector(), y.BoolVector()), nil
	}
	return compareObjects(x.Object(), y.Object()), nil
}

func compareNumbers(x, y lisp.Value) int {
	switch numbers.Compare(x, y) {
	case numbers.Less:
		return -1
	case numbers.Greater:
		return 1
	}
	return 0
}

func compareLists(m *vm.Machine, x, y lisp.Value, depth int) (int, error) {
	// Shared parts can make the walk exponential.
	if err := m.Poll(); err != nil {
		return 0, err
	}
	var cycle lisp.Cycle
	for ; x.IsCons() && y.IsCons(); x, y = x.Cdr(), y.Cdr() {
		if cycle.Meets(x) {
			return 0, lisp.Circular(x)
		}
		if order, err := compareValues(m, x.Car(), y.Car(), depth+1); order != 0 || err != nil {
			return order, err
		}
	}
	switch {
	case x.IsNil() && y.IsCons():
		return -1, nil
	case x.IsCons() && y.IsNil():
		return 1, nil
	}
	return compareValues(m, x, y, depth)
}

func compareSlots(m *vm.Machine, x, y []lisp.Value, depth int) (order int, err error) {
	if err := m.Poll(); err != nil {
		return 0, err
	}
	order = slices.CompareFunc(x, y, func(a, b lisp.Value) (sign int) {
		if sign, err = compareValues(m, a, b, depth+1); err != nil {
			return 1
		}
		return sign
	})
	return order, err
}

func compareBits(x, y *lisp.BoolVector) int {
	for i := range min(x.Len(), y.Len()) {
		if x.At(i) != y.At(i) {
			return falseFirst(x.At(i), y.At(i))
		}
	}
	return cmp.Compare(x.Len(), y.Len())
}

func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

type named interface{ Name() lisp.Value }

// compareObjects orders two objects of the same type.
func compareObjects(x, y lisp.Object) int {
	switch x := x.(type) {
	case *text.Buffer:
		return compareBuffers(x, y.(*text.Buffer))
	case *text.Marker:
		y := y.(*text.Marker)
		if x.Buffer() == nil || y.Buffer() == nil {
			return falseFirst(x.Buffer() != nil, y.Buffer() != nil)
		}
		return cmp.Or(compareBuffers(x.Buffer(), y.Buffer()), cmp.Compare(x.Position(), y.Position()))
	case named: // a process
		return strings.Compare(x.Name().Str(), y.(named).Name().Str())
	}
	return 0
}

func compareBuffers(x, y *text.Buffer) int {
	if !x.Live() || !y.Live() {
		return falseFirst(x.Live(), y.Live())
	}
	return strings.Compare(x.Name().Str(), y.Name().Str())
}

func unpositioned(v lisp.Value) lisp.Value {
	if v.Is(lisp.KindPositioned) {
		return v.Positioned().Symbol
	}
	return v
}
