package lisp

import (
	"encoding/binary"
	"math/bits"

	"elcdbg/internal/base/since"
)

// The hashes here are those that Lisp sees. They are Emacs's own numbers for
// fixnums, floats and strings, and for lists and vectors of those: programs name
// files and choose colours by them. Emacs hashes the rest by address.

func combine(sum, x uint64) uint64 { return bits.RotateLeft64(sum, 4) + x }

func foldToFixnum(sum uint64) uint64 { return (sum ^ sum>>2) << 2 >> 2 }

// hashName samples some eight words of a text.
func (h *Heap) hashName(data []byte) uint64 {
	const word = 8
	sum, step, at := uint64(len(data)), word+len(data)/word, 0
	if h.Version >= since.NewHashing {
		step = max(word, len(data)/word)
	}
	for ; at+word <= len(data); at += step {
		sum = combine(sum, binary.LittleEndian.Uint64(data[at:]))
	}
	switch {
	case h.Version < since.NewHashing:
		for _, b := range data[min(at, len(data)):] {
			sum = combine(sum, uint64(b))
		}
		return sum
	case len(data) >= word:
		return combine(sum, binary.LittleEndian.Uint64(data[len(data)-word:]))
	}
	var short uint64
	for size := 4; size > 0; size /= 2 {
		if len(data) >= size {
			var part [word]byte
			data = data[copy(part[:size], data):]
			short = short<<(8*size) + binary.LittleEndian.Uint64(part[:])
		}
	}
	return combine(sum, short)
}

// Hash returns v's hash under the test eq, eql or equal, for the sxhash functions.
// It is the same in every run.
func (h *Heap) Hash(test, v Value) Value {
	var sum uint64
	if test == symEqual || test == symEql && v.IsNumber() && !v.IsFixnum() {
		sum = h.contentHash(v, 0)
	} else {
		sum = h.identityHash(v)
	}
	if h.Version >= since.NewHashing {
		sum = foldToFixnum(sum)
	}
	return Int(int64(sum) << 2 >> 2)
}

func (h *Heap) identityHash(v Value) uint64 {
	switch v = h.Bare(v); {
	case v.IsFixnum():
		// Emacs mixes in its tag, which holds a fixnum's lowest bit.
		return uint64(v.n)<<2>>2 ^ (2 + uint64(v.n)&1*4)
	case v.IsFloat():
		return mix(uint64(v.n), 0)
	case v.IsSymbol():
		return hashBytes([]byte(v.Name()))
	}
	return mix(uint64(h.ID(v)), 1)
}

func (h *Heap) contentHash(v Value, depth int) (sum uint64) {
	switch {
	case depth > hashDepth:
		return 0
	case v.IsFixnum():
		return uint64(v.n) << 2 >> 2
	case v.IsFloat():
		sum = uint64(v.n)
	case v.IsString():
		sum = h.hashName(v.Str().data)
	case v.IsCons():
		for i := 0; i < hashLength && depth < hashDepth && v.IsCons(); i, v = i+1, v.Cdr() {
			sum = combine(sum, h.contentHash(v.Car(), depth+1))
		}
		if v.IsTrue() {
			sum = combine(sum, h.contentHash(v, depth+1))
		}
	default:
		sum = h.otherHash(v, depth)
	}
	if h.Version < since.NewHashing {
		return foldToFixnum(sum)
	}
	return sum
}

func (h *Heap) otherHash(v Value, depth int) uint64 {
	slots := v.Slots()
	switch object, hasParts := v.Object().(Comparable); {
	case v.Is(KindBignum), v.Is(KindBoolVector):
		return h.equalHash(v, depth)
	case v.Is(KindPositioned):
		return h.identityHash(v.Positioned().Symbol)
	case hasParts:
		slots = object.Parts()
	case !v.HasSlots():
		return h.identityHash(v)
	}
	sum := uint64(len(slots))
	for _, slot := range slots[:min(len(slots), hashLength)] {
		sum = combine(sum, h.contentHash(slot, depth+1))
	}
	return sum
}
