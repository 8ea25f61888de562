package lisp

import (
	"encoding/binary"
	"math/bits"
)

// Like Emacs, the hash for equal looks at the start of an object only.
const (
	hashDepth  = 3
	hashLength = 7
)

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9E3779B97F4A7C15, b^0xD1B54A32D192ED03)
	return high ^ low
}

func hashBytes(data []byte) uint64 {
	sum := uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		sum = mix(sum, binary.LittleEndian.Uint64(data))
	}
	var rest uint64
	for _, b := range data {
		rest = rest<<8 | uint64(b)
	}
	return mix(sum, rest)
}

// hasher computes hashes. Those that Lisp will see must not come from addresses.
type hasher struct {
	heap    *Heap
	visible bool
}

// Hash returns v's hash under the test eq, eql or equal, for the sxhash functions.
// It is the same in every run, though not Emacs's own number.
func (h *Heap) Hash(test, v Value) Value {
	return Int(int64(hasher{h, true}.under(test, v) >> 3))
}

func (s hasher) under(test, v Value) uint64 {
	if test == symEqual {
		return s.equal(v, 0)
	}
	if test == symEql && v.IsNumber() {
		return s.equal(v, 0)
	}
	return s.identity(v)
}

func (s hasher) identity(v Value) uint64 {
	v = s.heap.Bare(v)
	switch {
	case !s.visible:
		return mix(v.address(), 0)
	case v.IsFixnum() || v.IsFloat():
		return mix(uint64(v.n), 0)
	case v.IsSymbol():
		return hashBytes([]byte(v.Name()))
	}
	return mix(uint64(s.heap.ID(v)), 1)
}

func (s hasher) equal(v Value, depth int) uint64 {
	if depth > hashDepth {
		return 0
	}
	switch v.Kind() {
	case KindString:
		return hashBytes(v.Str().data)
	case KindFloat:
		return mix(uint64(v.n), 0)
	case KindBignum:
		return hashBytes(v.Bignum().Bytes())
	case KindBoolVector:
		return hashBytes(v.BoolVector().bits)
	case KindPositioned:
		return s.identity(v.Positioned().Symbol)
	case KindCons:
		var sum uint64
		for i := 0; i < hashLength && v.IsCons(); i, v = i+1, v.Cdr() {
			sum = mix(sum, s.equal(v.Car(), depth+1))
		}
		return mix(sum, s.equal(v, depth+1))
	case KindObject:
		if object, ok := v.Object().(Comparable); ok {
			return s.slots(object.Parts(), depth)
		}
	}
	if v.HasSlots() {
		return s.slots(v.Slots(), depth)
	}
	return s.identity(v)
}

func (s hasher) slots(slots []Value, depth int) uint64 {
	sum := uint64(len(slots))
	for _, slot := range slots[:min(len(slots), hashLength)] {
		sum = mix(sum, s.equal(slot, depth+1))
	}
	return sum
}
