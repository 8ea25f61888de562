package lisp

import (
	"hash/maphash"
	"math/bits"
)

// A nameIndex finds symbols by name. Unlike a Go map it is plain memory, so a
// checkpoint can tell at a glance which parts have changed.
type nameIndex struct {
	slots []*Symbol // a power of two, at most half full, probed in order
	count int
}

var nameSeed = maphash.MakeSeed()

func (x *nameIndex) home(name string) int {
	return int(maphash.String(nameSeed, name)) & (len(x.slots) - 1)
}

func (x *nameIndex) next(i int) int { return (i + 1) & (len(x.slots) - 1) }

func (x *nameIndex) find(name []byte) *Symbol {
	if x.count == 0 {
		return nil
	}
	i := int(maphash.Bytes(nameSeed, name)) & (len(x.slots) - 1)
	for x.slots[i] != nil && x.slots[i].name != string(name) {
		i = x.next(i)
	}
	return x.slots[i]
}

// place returns the slot that has the name, or else the one that would get it.
func (x *nameIndex) place(name string) int {
	i := x.home(name)
	for x.slots[i] != nil && x.slots[i].name != name {
		i = x.next(i)
	}
	return i
}

func (x *nameIndex) get(name string) *Symbol {
	if x.count == 0 {
		return nil
	}
	return x.slots[x.place(name)]
}

// reserve makes room for that many more symbols.
func (x *nameIndex) reserve(more int) {
	if need := 2 * (x.count + more); need > len(x.slots) {
		old := x.slots
		x.slots = make([]*Symbol, 1<<bits.Len(uint(need)))
		for _, s := range old {
			if s != nil {
				x.slots[x.place(s.name)] = s
			}
		}
	}
}

func (x *nameIndex) add(s *Symbol) {
	x.reserve(1)
	x.slots[x.place(s.name)] = s
	x.count++
}

// remove places anew the symbols that follow, as a gap would hide them.
func (x *nameIndex) remove(s *Symbol) {
	i := x.place(s.name)
	x.slots[i] = nil
	x.count--
	for i = x.next(i); x.slots[i] != nil; i = x.next(i) {
		later := x.slots[i]
		x.slots[i] = nil
		x.slots[x.place(later.name)] = later
	}
}
