package memory

import (
	"reflect"
	"unsafe"
)

// A layer is some stretches of memory and what they held.
type layer struct {
	regions []region
	// words has the content of each region in turn, rounded up. The collector does not
	// look into it: what it points to is kept alive by a region, or else by alive.
	words []uintptr
	alive []unsafe.Pointer
	plans []*plan // by region.plan
	maps  []savedMap
}

// A region is count objects in a row.
type region struct {
	at          unsafe.Pointer
	plan, count uint32
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func wordsFor(size uintptr) int { return int((size + word - 1) / word) }

// size is the bytes that the layer takes.
func (l *layer) size() int {
	return cap(l.regions)*int(unsafe.Sizeof(region{})) + (cap(l.words)+cap(l.alive))*word
}

// changed calls visit with each region that no longer holds what it did, and with that.
func (l *layer) changed(visit func(r region, held unsafe.Pointer)) {
	words := l.words
	for _, r := range l.regions {
		size := l.plans[r.plan].size * uintptr(r.count)
		held := unsafe.Pointer(unsafe.SliceData(words))
		if size == 4*word { // as most are conses
			if *(*[4]uintptr)(held) != *(*[4]uintptr)(r.at) {
				visit(r, held)
			}
		} else if string(bytesAt(held, size)) != string(bytesAt(r.at, size)) {
			visit(r, held)
		}
		words = words[wordsFor(size):]
	}
}

// restore writes only what has changed, so memory that machines share is never written.
func (l *layer) restore() {
	l.changed(func(r region, held unsafe.Pointer) {
		p := l.plans[r.plan]
		if len(p.pointers) == 0 && len(p.scalars) == 1 && p.scalars[0] == (span{0, p.size}) {
			copy(bytesAt(r.at, p.size*uintptr(r.count)), bytesAt(held, p.size*uintptr(r.count)))
			return
		}
		for i := range uintptr(r.count) {
			to, from := unsafe.Add(r.at, i*p.size), unsafe.Add(held, i*p.size)
			for _, offset := range p.pointers {
				*(*unsafe.Pointer)(unsafe.Add(to, offset)) = *(*unsafe.Pointer)(unsafe.Add(from, offset))
			}
			for _, s := range p.scalars {
				copy(bytesAt(to, s.to)[s.from:], bytesAt(from, s.to)[s.from:])
			}
		}
	})
}

// A savedMap has the entries of a map in two slices.
type savedMap struct{ table, keys, values reflect.Value }

func saveMap(table reflect.Value) savedMap {
	t, n := table.Type(), table.Len()
	s := savedMap{table, reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)}
	for i, entry := 0, table.MapRange(); entry.Next(); i++ {
		s.keys.Index(i).SetIterKey(entry)
		s.values.Index(i).SetIterValue(entry)
	}
	return s
}

func (s savedMap) unchanged() bool {
	if s.table.Len() != s.keys.Len() {
		return false
	}
	t := s.table.Type().Elem()
	now := reflect.New(t)
	for i := range s.keys.Len() {
		v := s.table.MapIndex(s.keys.Index(i))
		if !v.IsValid() {
			return false
		}
		now.Elem().Set(v)
		if string(bytesAt(now.UnsafePointer(), t.Size())) != string(bytesAt(s.values.Index(i).Addr().UnsafePointer(), t.Size())) {
			return false
		}
	}
	return true
}

func (s savedMap) restore() {
	if s.unchanged() {
		return
	}
	s.table.Clear()
	for i := range s.keys.Len() {
		s.table.SetMapIndex(s.keys.Index(i), s.values.Index(i))
	}
}
