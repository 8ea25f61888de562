package lists

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const (
	valueSize      = 16
	maxRecordSlots = 4095
)

// reserve checks the length of an object about to be made, and the room for it.
func reserve(m *vm.Machine, length lisp.Value, elementSize int) (int, error) {
	n, err := lisp.CheckNatural(length)
	if err != nil {
		return 0, err
	}
	return n, m.ReserveItems(n, elementSize)
}

func filled(n int, v lisp.Value) []lisp.Value {
	slots := make([]lisp.Value, n)
	if v.IsTrue() {
		for i := range slots {
			slots[i] = v
		}
	}
	return slots
}

func vector(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Vector(slices.Clone(a)...), nil
}

func makeVector(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := reserve(m, a[0], valueSize)
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Vector(filled(n, a[1])...), nil
}

func checkRecordSize(n int) error {
	if n > maxRecordSlots {
		return lisp.Errorf("Attempt to allocate a record of %d slots; max is %d", n, maxRecordSlots)
	}
	return nil
}

func record(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.WithSlots(lisp.KindRecord, slices.Clone(a)), checkRecordSize(len(a))
}

func makeRecord(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckNatural(a[1])
	if err == nil {
		err = checkRecordSize(n + 1)
	}
	if err != nil {
		return lisp.Nil, err
	}
	slots := filled(n+1, a[2])
	slots[0] = a[0]
	return lisp.WithSlots(lisp.KindRecord, slots), nil
}

// indexable returns the number of elements that aref can reach in v.
func indexable(v lisp.Value) (int, bool) {
	switch v.Kind() {
	case lisp.KindVector, lisp.KindRecord, lisp.KindFunc:
		return len(v.Slots()), true
	case lisp.KindString:
		return v.Str().Len(), true
	case lisp.KindBoolVector:
		return v.BoolVector().Len(), true
	}
	return 0, false
}

// checkIndex checks the operands of aref or aset.
func checkIndex(array, index lisp.Value) (int, error) {
	i, err := lisp.CheckFixnum(index)
	if err != nil {
		return 0, err
	}
	n, ok := indexable(array)
	switch {
	case array.Is(lisp.KindCharTable):
		_, err = lisp.CheckChar(index)
	case !ok:
		err = lisp.WrongType(symArrayp, array)
	case i < 0 || i >= n:
		err = lisp.OutOfRange(array, index)
	}
	return i, err
}

func element(array lisp.Value, i int) lisp.Value {
	switch array.Kind() {
	case lisp.KindString:
		return lisp.Int(array.Str().At(i))
	case lisp.KindBoolVector:
		return lisp.Bool(array.BoolVector().At(i))
	case lisp.KindCharTable:
		return array.CharTable().Get(rune(i))
	}
	return array.Slots()[i]
}

func aref(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	i, err := checkIndex(a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	return element(a[0], i), nil
}

func aset(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	array, v := a[0], a[2]
	if array.Is(lisp.KindFunc) && a[1].IsFixnum() {
		return lisp.Nil, lisp.WrongType(symArrayp, array)
	}
	i, err := checkIndex(array, a[1])
	if err != nil {
		return lisp.Nil, err
	}
	switch array.Kind() {
	case lisp.KindString:
		err = setChar(m, array.Str(), i, v)
	case lisp.KindBoolVector:
		m.SetBit(array.BoolVector(), i, v.IsTrue())
	case lisp.KindCharTable:
		m.SetRange(array.CharTable(), rune(i), rune(i), v)
	default:
		m.SetSlot(array, i, v)
	}
	return v, err
}

func setChar(m *vm.Machine, s *lisp.String, i int, v lisp.Value) error {
	c, err := lisp.CheckChar(v)
	if err != nil {
		return err
	}
	switch {
	case m.Version < since.AsetKeepsSize:
	case !s.Multibyte() && c > 0xFF:
		return lisp.Errorf("Attempt to store non-byte value into unibyte string")
	case s.Multibyte() && c >= 0x80:
		return lisp.Errorf("Attempt to store non-ASCII char into multibyte string")
	case s.Multibyte() && s.At(i) >= 0x80:
		return lisp.Errorf("Attempt to replace non-ASCII char in multibyte string")
	}
	if !s.Multibyte() && c > 0xFF {
		if !lisp.IsASCII(s.Bytes()) {
			return lisp.OutOfRange(s.Value(), v)
		}
		m.SetText(s, slices.Clone(s.Bytes()), true)
	}
	m.SetChar(s, i, c)
	return nil
}

func fillarray(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	array, v := a[0], a[1]
	switch array.Kind() {
	case lisp.KindVector:
		for i := range array.Slots() {
			m.SetSlot(array, i, v)
		}
	case lisp.KindString:
		return array, fillString(m, array.Str(), v)
	case lisp.KindBoolVector:
		m.SetBits(array.BoolVector(), uniformBits(array.BoolVector().Len(), v))
	case lisp.KindCharTable:
		m.SetRange(array.CharTable(), 0, lisp.MaxChar, v)
		m.Heap.SetDefault(array.CharTable(), v)
	default:
		return lisp.Nil, lisp.WrongType(symArrayp, array)
	}
	return array, nil
}

func fillString(m *vm.Machine, s *lisp.String, v lisp.Value) error {
	c, err := lisp.CheckChar(v)
	if err != nil {
		return err
	}
	unit := []byte{byte(c)}
	if s.Multibyte() {
		unit = lisp.AppendChar(nil, c)
	}
	if len(unit)*s.Len() != len(s.Bytes()) {
		return lisp.Errorf("Attempt to change byte length of a string")
	}
	m.SetText(s, bytes.Repeat(unit, s.Len()), s.Multibyte())
	return nil
}
