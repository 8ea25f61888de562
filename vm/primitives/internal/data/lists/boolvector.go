package lists

import (
	"bytes"
	"math/bits"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var symBoolVectorP, symWrongLength = lisp.Known("bool-vector-p"), lisp.Known("wrong-length-argument")

func uniformBits(n int, v lisp.Value) []byte {
	if v.IsNil() {
		return make([]byte, (n+7)/8)
	}
	return bytes.Repeat([]byte{0xFF}, (n+7)/8)
}

func packBits(items []lisp.Value) *lisp.BoolVector {
	data := uniformBits(len(items), lisp.Nil)
	for i, item := range items {
		if item.IsTrue() {
			data[i/8] |= 1 << (i % 8)
		}
	}
	return lisp.NewBoolVector(len(items), data)
}

func boolVector(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return packBits(a).Value(), nil }

func makeBoolVector(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckNatural(a[0])
	if err == nil {
		err = m.Reserve(n / 8)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.NewBoolVector(n, uniformBits(n, a[1])).Value(), nil
}

// checkBits checks that the values are bool-vectors of one length.
func checkBits(values ...lisp.Value) error {
	var lengths []lisp.Value
	for _, v := range values {
		if v.BoolVector() == nil {
			return lisp.WrongType(symBoolVectorP, v)
		}
		lengths = append(lengths, lisp.Int(v.BoolVector().Len()))
	}
	for _, length := range lengths {
		if length != lengths[0] {
			return lisp.NewSignal(symWrongLength, lengths...)
		}
	}
	return nil
}

// A bitwise is a set operation on a byte of each of two bool-vectors.
type bitwise func(x, y byte) byte

func (op bitwise) of(x, y lisp.Value) *lisp.BoolVector {
	data := bytes.Clone(x.BoolVector().Bytes())
	for i, b := range y.BoolVector().Bytes() {
		data[i] = op(data[i], b)
	}
	return lisp.NewBoolVector(x.BoolVector().Len(), data)
}

// primitive returns a new bool-vector, or else the one given to hold the result
// if that changed it.
func (op bitwise) primitive(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[2].IsNil() {
		a = a[:2]
	}
	if err := checkBits(a...); err != nil {
		return lisp.Nil, err
	}
	result := op.of(a[0], a[1])
	if len(a) == 2 {
		return result.Value(), nil
	}
	if bytes.Equal(a[2].BoolVector().Bytes(), result.Bytes()) {
		return lisp.Nil, nil
	}
	m.SetBits(a[2].BoolVector(), result.Bytes())
	return a[2], nil
}

var (
	union        bitwise = func(x, y byte) byte { return x | y }
	intersection bitwise = func(x, y byte) byte { return x & y }
	exclusiveOr  bitwise = func(x, y byte) byte { return x ^ y }
	difference   bitwise = func(x, y byte) byte { return x &^ y }
	complement   bitwise = func(x, _ byte) byte { return ^x }
)

func boolVectorNot(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[1].IsNil() {
		return complement.primitive(m, []lisp.Value{a[0], a[0], lisp.Nil})
	}
	if err := checkBits(a...); err != nil {
		return lisp.Nil, err
	}
	m.SetBits(a[1].BoolVector(), complement.of(a[0], a[0]).Bytes())
	return a[1], nil
}

func boolVectorSubsetP(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if err := checkBits(a[0], a[1], a[1]); err != nil {
		return lisp.Nil, err
	}
	return lisp.Bool(population(difference.of(a[0], a[1])) == 0), nil
}

func population(b *lisp.BoolVector) (n int) {
	for _, octet := range b.Bytes() {
		n += bits.OnesCount8(octet)
	}
	return n
}

func countPopulation(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if err := checkBits(a[0]); err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(population(a[0].BoolVector())), nil
}

func countConsecutive(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if err := checkBits(a[0]); err != nil {
		return lisp.Nil, err
	}
	start, err := lisp.CheckNatural(a[2])
	if err != nil {
		return lisp.Nil, err
	}
	b, end := a[0].BoolVector(), start
	if start > b.Len() {
		return lisp.Nil, lisp.OutOfRange(a[0], a[2])
	}
	for end < b.Len() && b.At(end) == a[1].IsTrue() {
		end++
	}
	return lisp.Int(end - start), nil
}
