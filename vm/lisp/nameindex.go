package lisp

import (
	"hash/maphash"
	"math/bits"
)

// A nameIndex finds symbols by name. Unlike a Go map it is plain memory, so a
// checkpoint can tell at a glance which parts have changed.
type nameIndex struct {
	slots []*Symbol // a power of two, at most half full, probed in order
	sums  []uint32  // of their names, which spares a look at most; 0 in a free slot
	count int
}

var nameSeed = maphash.MakeSeed()

const sumTaken = 1 << 31

func (x *nameIndex) home(sum uint32) int { return int(sum&^sumTaken) & (len(x.slots) - 1) }

func (x *nameIndex) next(i int) int { return (i + 1) & (len(x.slots) - 1) }

func (x *nameIndex) find(name []byte) *Symbol {
	if x.count == 0 {
		return nil
	}
	return x.at(placeIn(x, name, uint32(maphash.Bytes(nameSeed, name))|sumTaken))
}

func sumOf(name string) uint32 { return uint32(maphash.String(nameSeed, name)) | sumTaken }

// placeIn returns the slot that has the name, or else a free one.
func placeIn[T string | []byte](x *nameIndex, name T, sum uint32) int {
	i := x.home(sum)
	for x.sums[i] != 0 && (x.sums[i] != sum || x.slots[i].name != string(name)) {
		i = x.next(i)
	}
	return i
}

func (x *nameIndex) get(name string) *Symbol {
	if x.count == 0 {
		return nil
	}
	return x.at(placeIn(x, name, sumOf(name)))
}

// at spares a free slot the read, which would be the first touch of its page.
func (x *nameIndex) at(i int) *Symbol {
	if x.sums[i] == 0 {
		return nil
	}
	return x.slots[i]
}

// put places a symbol that is not there yet.
func (x *nameIndex) put(s *Symbol, sum uint32) {
	i := x.home(sum)
	for x.sums[i] != 0 {
		i = x.next(i)
	}
	x.slots[i], x.sums[i] = s, sum
}

// reserve makes room for that many more symbols.
func (x *nameIndex) reserve(more int) {
	if need := 2 * (x.count + more); need > len(x.slots) {
		old, size := *x, 1<<bits.Len(uint(need))
		x.slots, x.sums = make([]*Symbol, size), make([]uint32, size)
		for i, s := range old.slots {
			if s != nil {
				x.put(s, old.sums[i])
			}
		}
	}
}

func (x *nameIndex) add(s *Symbol) {
	x.reserve(1)
	x.put(s, sumOf(s.name))
	x.count++
}

// remove places anew the symbols that follow, as a gap would hide them.
func (x *nameIndex) remove(s *Symbol) {
	i := placeIn(x, s.name, sumOf(s.name))
	x.slots[i], x.sums[i] = nil, 0
	x.count--
	for i = x.next(i); x.slots[i] != nil; i = x.next(i) {
		later, sum := x.slots[i], x.sums[i]
		x.slots[i], x.sums[i] = nil, 0
		x.put(later, sum)
	}
}
