package memory

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"
)

// A layer is some stretches of memory and what they held.
type layer struct {
	blocks []block
	alive  []unsafe.Pointer
	plans  []*plan // by region.plan
	maps   []savedMap
	bytes  int // that it takes
}

// A block is a part of a layer. Growing one long slice would cost more than the walk.
type block struct {
	regions []region
	// words has the content of each region in turn, rounded up. The collector does not
	// look into it: what it points to is kept alive by a region, or else by layer.alive.
	words []uintptr
}

// A region is count objects in a row.
type region struct {
	at    unsafe.Pointer
	count uint32
	plan  uint16
	replacement
}

// A replacement is the index of the later layer that holds something anew, or 0.
type replacement struct{ replacedBy uint16 }

func (r replacement) countsIn(i Image) bool { return r.replacedBy == 0 || int(r.replacedBy) >= len(i) }

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func wordsFor(size uintptr) int { return int((size + word - 1) / word) }

// A filler adds blocks to a layer, by way of one that it uses again and again.
type filler struct{ block }

func (f *filler) save(l *layer, r region, size uintptr) {
	const blockWords = 1 << 15
	if len(f.words) >= blockWords {
		f.flush(l)
	}
	start, n := len(f.words), wordsFor(size)
	f.regions, f.words = append(f.regions, r), slices.Grow(f.words, n)[:start+n]
	if size > 0 {
		copy(bytesAt(unsafe.Pointer(&f.words[start]), size), bytesAt(r.at, size))
	}
}

func (f *filler) flush(l *layer) {
	l.blocks = append(l.blocks, block{slices.Clone(f.regions), slices.Clone(f.words)})
	l.bytes += len(f.regions)*int(unsafe.Sizeof(region{})) + len(f.words)*word
	clear(f.regions)
	f.regions, f.words = f.regions[:0], f.words[:0]
}

// A difference is a region that no longer holds what it did, and that.
type difference struct {
	*region
	layout *plan
	held   unsafe.Pointer
}

// changed shares the blocks between two goroutines, as memory is what they wait for.
func (i Image) changed() []difference {
	var found [2][]difference
	half := func(parity int) {
		for _, l := range i {
			for b := parity; b < len(l.blocks); b += 2 {
				found[parity] = l.blocks[b].appendChanged(found[parity], l.plans, i)
			}
		}
	}
	var other sync.WaitGroup
	other.Go(func() { half(1) })
	half(0)
	other.Wait()
	return append(found[0], found[1]...)
}

func (b block) appendChanged(found []difference, plans []*plan, in Image) []difference {
	words := b.words
	for i := range b.regions {
		r := &b.regions[i]
		size, held := plans[r.plan].size*uintptr(r.count), unsafe.Pointer(unsafe.SliceData(words))
		words = words[wordsFor(size):]
		switch {
		case !r.countsIn(in):
		case size == 4*word && *(*[4]uintptr)(held) == *(*[4]uintptr)(r.at): // as most are conses
		case string(bytesAt(held, size)) != string(bytesAt(r.at, size)):
			found = append(found, difference{r, plans[r.plan], held})
		}
	}
	return found
}

func (d difference) restore() {
	p := d.layout
	if len(p.pointers) == 0 && len(p.scalars) == 1 && p.scalars[0] == (span{0, p.size}) {
		copy(bytesAt(d.at, p.size*uintptr(d.count)), bytesAt(d.held, p.size*uintptr(d.count)))
		return
	}
	for i := range uintptr(d.count) {
		to, from := unsafe.Add(d.at, i*p.size), unsafe.Add(d.held, i*p.size)
		for _, offset := range p.pointers {
			*(*unsafe.Pointer)(unsafe.Add(to, offset)) = *(*unsafe.Pointer)(unsafe.Add(from, offset))
		}
		for _, s := range p.scalars {
			copy(bytesAt(to, s.to)[s.from:], bytesAt(from, s.to)[s.from:])
		}
	}
}

// A savedMap has the entries of a map in two slices.
type savedMap struct {
	table, keys, values reflect.Value
	replacement
}

func (i Image) maps(yield func(*savedMap) bool) {
	for _, l := range i {
		for m := range l.maps {
			if l.maps[m].countsIn(i) && !yield(&l.maps[m]) {
				return
			}
		}
	}
}

func saveMap(table reflect.Value) savedMap {
	t, n := table.Type(), table.Len()
	s := savedMap{table: table, keys: reflect.MakeSlice(reflect.SliceOf(t.Key()), n, n), values: reflect.MakeSlice(reflect.SliceOf(t.Elem()), n, n)}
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
