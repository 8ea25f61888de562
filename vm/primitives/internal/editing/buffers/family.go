// Package buffers holds the primitives for buffers, their text and their markers.
// It is also the way for other families to edit a buffer as Lisp does: with
// read-only checks, change hooks and the undo list.
package buffers

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Family is the primitives. It must start before those that need a current buffer.
var Family = vm.Family{
	Name: "buffers",
	Primitives: slices.Concat(listPrimitives, lifePrimitives, statePrimitives, markerPrimitives, motionPrimitives,
		readPrimitives, editPrimitives, rewritePrimitives, narrowPrimitives, hookPrimitives, undoPrimitives),
	Start: start,
}

// state is what a machine keeps of buffers that is in no buffer.
type state struct {
	onKill func(*vm.Machine, *text.Buffer) (veto bool, err error)
	list   []*text.Buffer
	byName map[string]*text.Buffer
	suffix int // the last one given to the name of a hidden buffer

	// The hooks that were found before a change, to be called after it.
	insertHooks  [2]lisp.Value
	overlayHooks []overlayHook
	combined     combinedChange
	boundary     boundary
}

var states = vm.NewState(func(*vm.Machine) *state { return &state{byName: map[string]*text.Buffer{}} })

var (
	symBufferp         = lisp.Known("bufferp")
	symIntegerp        = lisp.Known("integerp")
	symIntegerOrMarker = lisp.Known("integer-or-marker-p")
)

// farthest is beyond every position, and stands for any bignum.
const farthest = 1<<61 - 1

// Position returns the number that an integer or a marker stands for.
func Position(v lisp.Value) (int, error) {
	if v.IsFixnum() {
		return v.Int(), nil
	}
	if marker, ok := lisp.As[*text.Marker](v); ok {
		if marker.Buffer() == nil {
			return 0, lisp.Errorf("Marker does not point anywhere")
		}
		return marker.Position(), nil
	}
	if v.IsInteger() {
		return v.Bignum().Sign() * farthest, nil
	}
	return 0, lisp.WrongType(symIntegerOrMarker, v)
}

// PositionOr is Position for an argument that may be nil.
func PositionOr(v lisp.Value, absent int) (int, error) {
	if v.IsNil() {
		return absent, nil
	}
	return Position(v)
}

// Positions returns two positions in order.
func Positions(start, end lisp.Value) (from, to int, err error) {
	if from, err = Position(start); err == nil {
		to, err = Position(end)
	}
	return min(from, to), max(from, to), err
}

// Region returns two accessible positions of the current buffer in order.
func Region(m *vm.Machine, start, end lisp.Value) (from, to int, err error) {
	b := m.Buffer()
	if from, to, err = Positions(start, end); err == nil && (from < b.Min() || to > b.Max()) {
		err = lisp.OutOfRange(b.Value(), start, end)
	}
	return from, to, err
}

// Count returns an optional integer argument, which is 1 if absent.
func Count(v lisp.Value) (int, error) {
	switch {
	case v.IsNil():
		return 1, nil
	case v.IsInteger():
		return Position(v)
	}
	return 0, lisp.WrongType(symIntegerp, v)
}

// Check returns the buffer that v is.
func Check(v lisp.Value) (*text.Buffer, error) {
	if b, ok := lisp.As[*text.Buffer](v); ok {
		return b, nil
	}
	return nil, lisp.WrongType(symBufferp, v)
}

// OrCurrent returns the buffer that v is, or the current one for nil.
func OrCurrent(m *vm.Machine, v lisp.Value) (*text.Buffer, error) {
	if v.IsNil() {
		return m.Buffer(), nil
	}
	return Check(v)
}

// ValueOf returns b as a Lisp value, and nil for no buffer.
func ValueOf(b *text.Buffer) lisp.Value {
	if b == nil {
		return lisp.Nil
	}
	return b.Value()
}

// In runs f with b as the current buffer.
func In(m *vm.Machine, b *text.Buffer, f func() error) error {
	if b == m.Buffer() {
		return f()
	}
	if !b.Live() {
		return lisp.Errorf("Selecting deleted buffer")
	}
	mark := m.Mark()
	m.SaveCurrentBuffer()
	m.SetBuffer(b)
	_, err := m.Unwind(mark, lisp.Nil, f())
	return err
}

// CallIfDefined calls a function that Emacs writes in Lisp, which a machine with no
// image lacks.
func CallIfDefined(m *vm.Machine, f lisp.Value, args ...lisp.Value) error {
	if m.Function(f).IsNil() {
		return nil
	}
	_, err := m.Call(f, args...)
	return err
}

// ofCurrent defines a primitive that has no arguments and reads the current buffer.
func ofCurrent(name string, get func(b *text.Buffer) lisp.Value) vm.Primitive {
	return vm.Def(name, 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return get(m.Buffer()), nil })
}

// ofBuffer defines a primitive whose one argument is an optional buffer.
func ofBuffer(name string, get func(m *vm.Machine, b *text.Buffer) lisp.Value) vm.Primitive {
	return vm.Def(name, 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := OrCurrent(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return get(m, b), nil
	})
}

// ofRegion defines a primitive whose first two arguments are a region.
func ofRegion(name string, least, most int, body func(m *vm.Machine, from, to int, a []lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		from, to, err := Region(m, a[0], a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, from, to, a[2:])
	})
}
