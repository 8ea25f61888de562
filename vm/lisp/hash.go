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
	// The reads may overlap, which is quicker than a loop.
	switch n := len(data); {
	case n >= 4:
		return mix(sum, uint64(binary.LittleEndian.Uint32(data))<<32|uint64(binary.LittleEndian.Uint32(data[n-4:])))
	case n > 0:
		return mix(sum, uint64(data[0])<<16|uint64(data[n/2])<<8|uint64(data[n-1]))
	}
	return mix(sum, 0)
}

// tableHash returns the hash by which a table with a test of Emacs's finds v.
func (h *Heap) tableHash(test, v Value) uint64 {
	if test == symEqual || test == symEql && v.IsNumber() {
		return h.equalHash(v, 0)
	}
	return h.addressHash(v)
}

func (h *Heap) addressHash(v Value) uint64 { return mix(h.Bare(v).address(), 0) }

func (h *Heap) equalHash(v Value, depth int) uint64 {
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
		return h.addressHash(v.Positioned().Symbol)
	case KindCons:
		var sum uint64
		for i := 0; i < hashLength && v.IsCons(); i, v = i+1, v.Cdr() {
			sum = mix(sum, h.equalHash(v.Car(), depth+1))
		}
		return mix(sum, h.equalHash(v, depth+1))
	case KindObject:
		if object, ok := v.Object().(Comparable); ok {
			return h.slotsHash(object.Parts(), depth)
		}
	}
	if v.HasSlots() {
		return h.slotsHash(v.Slots(), depth)
	}
	return h.addressHash(v)
}

func (h *Heap) slotsHash(slots []Value, depth int) uint64 {
	sum := uint64(len(slots))
	for _, slot := range slots[:min(len(slots), hashLength)] {
		sum = mix(sum, h.equalHash(slot, depth+1))
	}
	return sum
}
