package lisp

import (
	"math/bits"
	"strings"

	"elcdbg/internal/base/since"
)

// Buckets returns the symbols of o as Emacs's hash table would hold them, which
// decides the order of mapatoms and of completions.
func (h *Heap) Buckets(o *Obarray) [][]*Symbol {
	c := h.chainsOf(o, "")
	buckets, all := make([][]*Symbol, len(c.heads)), make([]*Symbol, 0, len(c.links))
	for i, head := range c.heads {
		start := len(all)
		for at := head; at != 0; at = c.links[at-1].next {
			all = append(all, c.links[at-1].symbol)
		}
		buckets[i] = all[start:len(all):len(all)]
	}
	return buckets
}

// StartingWith returns the symbols of o whose names have a prefix, in the order of Buckets.
func (h *Heap) StartingWith(o *Obarray, prefix string) (symbols []*Symbol) {
	c := h.chainsOf(o, prefix)
	for _, at := range c.inOrder() {
		symbols = append(symbols, c.links[at].symbol)
	}
	return symbols
}

// chains are buckets whose links are counted from 1.
type chains struct {
	heads []int32
	links []chainLink
}

type chainLink struct {
	symbol *Symbol
	sum    uint64
	next   int32
}

func (h *Heap) chainsOf(o *Obarray, prefix string) chains {
	c := chains{heads: make([]int32, max(o.size, 1))}
	if prefix == "" {
		c.links = make([]chainLink, 0, len(o.order))
	}
	enter := func(at int32) {
		head := &c.heads[h.bucketOf(c.links[at].sum, len(c.heads))]
		c.links[at].next, *head = *head, at+1
	}
	var name []byte
	for count, s := range o.order {
		if strings.HasPrefix(s.name, prefix) {
			name = append(name[:0], s.name...)
			c.links = append(c.links, chainLink{symbol: s, sum: h.hashName(name)})
			enter(int32(len(c.links) - 1))
		}
		if h.Version >= since.ObarrayObjects && count >= len(c.heads) {
			old := c.inOrder()
			c.heads = make([]int32, 2*len(c.heads))
			for _, at := range old {
				enter(at)
			}
		}
	}
	return c
}

func (c *chains) inOrder() []int32 {
	order := make([]int32, 0, len(c.links))
	for _, head := range c.heads {
		for at := head; at != 0; at = c.links[at-1].next {
			order = append(order, at-1)
		}
	}
	return order
}

func (h *Heap) bucketOf(sum uint64, size int) int {
	if h.Version < since.ObarrayObjects {
		return int(sum % uint64(size))
	}
	const goldenRatio = 0x9E3779B9
	return int(uint32(sum^sum>>32) * goldenRatio >> (33 - bits.Len(uint(size))))
}

// SetSize sets the number of buckets that o starts with: from Emacs 30, a power of two.
func (o *Obarray) SetSize(buckets int) { o.size = buckets }
