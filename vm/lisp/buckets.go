package lisp

import (
	"math/bits"
	"slices"

	"elcdbg/internal/base/since"
)

// Buckets returns the symbols of o as Emacs's hash table would hold them, which
// decides the order of mapatoms and of completions.
func (h *Heap) Buckets(o *Obarray) [][]*Symbol {
	buckets := make([][]*Symbol, max(o.size, 1))
	enter := func(s *Symbol) {
		i := h.bucketOf(s, len(buckets))
		buckets[i] = slices.Insert(buckets[i], 0, s)
	}
	for count, s := range o.order {
		if enter(s); h.Version >= since.ObarrayObjects && count >= len(buckets) {
			old := slices.Concat(buckets...)
			buckets = make([][]*Symbol, 2*len(buckets))
			for _, s := range old {
				enter(s)
			}
		}
	}
	return buckets
}

func (h *Heap) bucketOf(s *Symbol, size int) int {
	sum := h.hashName([]byte(s.name))
	if h.Version < since.ObarrayObjects {
		return int(sum % uint64(size))
	}
	const goldenRatio = 0x9E3779B9
	return int(uint32(sum^sum>>32) * goldenRatio >> (33 - bits.Len(uint(size))))
}

// SetSize sets the number of buckets that o starts with: from Emacs 30, a power of two.
func (o *Obarray) SetSize(buckets int) { o.size = buckets }
