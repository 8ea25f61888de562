// Package memory saves what each object that can be reached from some roots holds, and
// later puts that back at the same addresses. Pointers that Go closures and caches keep
// then stay good, but what only a closure can reach is not saved.
//
// A struct field that is tagged checkpoint:"-" is left alone. One that is tagged
// checkpoint:"fixed" is saved, but what it points to is taken never to change.
package memory

import (
	"reflect"
	"slices"
	"unsafe"

	"elcdbg/vm/lisp"
)

// A Keeper makes images of one set of roots. Most hold only what differs from the one
// before, and share the rest with it.
type Keeper struct {
	// Slack is the bytes that images may share before a new base is worth its cost.
	Slack int

	roots  []any
	plans  map[reflect.Type]*plan
	byKind [lisp.KindObject]*plan
	listed []*plan // see layer.plans

	last    Image
	large   map[region]bool // the maps and long rows that it holds
	current *layer
	todo    []region // of the current layer, yet to be saved
	filler  filler
}

// An Image is what the roots led to at one time: a base, and the changes since.
type Image []*layer

// mostLayers is the most that an Image has.
const mostLayers = 64

// NewKeeper returns a Keeper for some pointers.
func NewKeeper(roots ...any) *Keeper {
	return &Keeper{roots: roots, plans: map[reflect.Type]*plan{}}
}

// Take returns an image of the present.
func (k *Keeper) Take() Image {
	k.current = new(layer)
	// A new base sheds the garbage of the old.
	if size, _ := Sizes([]Image{k.last}); k.last == nil || len(k.last) == mostLayers || size > max(k.Slack, 2*k.last[0].bytes) {
		k.beginBase()
	} else {
		k.beginChanges()
	}
	k.walk()
	k.last = append(slices.Clip(k.last), k.current)
	return k.last
}

func (k *Keeper) beginBase() {
	for _, p := range k.listed {
		p.seen = pages{}
	}
	k.last, k.large = nil, map[region]bool{}
	for _, root := range k.roots {
		k.follow(root)
	}
}

func (k *Keeper) beginChanges() {
	for _, d := range k.last.changed() {
		k.todo = append(k.todo, *d.region)
		d.replacedBy = uint16(len(k.last))
	}
	for s := range k.last.maps {
		if !s.unchanged() {
			s.replacedBy = uint16(len(k.last))
			k.addMap(s.table)
		}
	}
}

// Restore puts every object of the image back as it was. It writes only what has
// changed, so memory that machines share is never written.
func (i Image) Restore() {
	for _, d := range i.changed() {
		d.restore()
	}
	for s := range i.maps {
		s.restore()
	}
}

// IsBase reports whether the image was made by a walk of everything.
func (i Image) IsBase() bool { return len(i) == 1 }

// Sizes returns the bytes that some images take together, and that each shares with no other.
func Sizes(images []Image) (total int, own []int) {
	users := map[*layer]int{}
	for _, l := range slices.Concat(images...) {
		if users[l]++; users[l] == 1 {
			total += l.bytes
		}
	}
	own = make([]int, len(images))
	for i, image := range images {
		for _, l := range image {
			if users[l] == 1 {
				own[i] += l.bytes
			}
		}
	}
	return total, own
}

// walk saves each region that is to do, which adds those that it leads to.
func (k *Keeper) walk() {
	l := k.current
	for n := len(k.todo); n > 0; n = len(k.todo) {
		r := k.todo[n-1]
		k.todo = k.todo[:n-1]
		p := k.listed[r.plan]
		size := p.size * uintptr(r.count)
		k.filler.save(l, r, size)
		for offset := uintptr(0); offset < size && len(p.edges) > 0; offset += p.size {
			for e := range p.edges {
				k.cross(&p.edges[e], unsafe.Add(r.at, offset+p.edges[e].offset))
			}
		}
	}
	k.filler.flush(l)
	clear(k.todo[:cap(k.todo)])
	l.plans, l.bytes = k.listed, l.bytes+cap(l.alive)*word
}

func (k *Keeper) cross(e *edge, field unsafe.Pointer) {
	switch e.kind {
	case toValue:
		k.followValue(*(*lisp.Value)(field))
	case toFixed:
		k.keep(*(*unsafe.Pointer)(field))
	case toPointer, toSlice:
		if e.target == nil {
			e.target = k.planOf(e.typ.Elem())
		}
		if at := *(*unsafe.Pointer)(field); e.kind == toPointer {
			k.addObject(at, e.target)
		} else {
			k.addRow(at, e.target, len(*(*[]byte)(field)))
		}
	case toMap:
		// A copy of the field, as that may come to hold another map.
		table := reflect.ValueOf(reflect.NewAt(e.typ, field).Elem().Interface())
		if !table.IsNil() && k.isNew(region{at: table.UnsafePointer()}) {
			k.addMap(table)
		}
	case toInterface:
		k.keep(*(*unsafe.Pointer)(unsafe.Add(field, word)))
		k.follow(reflect.NewAt(e.typ, field).Elem().Interface())
	}
}

func (k *Keeper) keep(p unsafe.Pointer) {
	if p != nil {
		k.current.alive = append(k.current.alive, p)
	}
}

func (k *Keeper) followValue(v lisp.Value) {
	referent := v.Referent()
	switch kind := v.Kind(); {
	case referent == nil:
		k.keep(unsafe.Pointer(v.Bignum()))
	case kind == lisp.KindObject:
		k.follow(referent)
	default:
		if k.byKind[kind] == nil {
			k.byKind[kind] = k.planOf(reflect.TypeOf(referent).Elem())
		}
		k.addObject(reflect.ValueOf(referent).UnsafePointer(), k.byKind[kind])
	}
}

// follow adds what an interface holds.
func (k *Keeper) follow(x any) {
	switch v := reflect.ValueOf(x); {
	case x == nil:
	case v.Kind() != reflect.Pointer:
		// That cannot change, but may lead to what can.
		boxed := reflect.New(v.Type())
		boxed.Elem().Set(v)
		k.addObject(boxed.UnsafePointer(), k.planOf(v.Type()))
	case isOurs(v.Type().Elem()):
		k.addObject(v.UnsafePointer(), k.planOf(v.Type().Elem()))
	}
}

func (k *Keeper) addMap(table reflect.Value) {
	s := saveMap(table)
	k.current.maps = append(k.current.maps, s)
	for _, part := range []reflect.Value{s.keys, s.values} {
		k.addRow(part.UnsafePointer(), k.planOf(part.Type().Elem()), part.Len())
	}
}

func (k *Keeper) addObject(at unsafe.Pointer, p *plan) {
	if at != nil && (p.size < word || p.seen.add(uintptr(at))) {
		k.todo = append(k.todo, region{at: at, plan: k.numberOf(p), count: 1})
	}
}

// addRow adds the elements of a slice. A short one is not looked for, as it seldom has two
// owners, and that would do no harm. A long one is cut up, so that a change costs little.
func (k *Keeper) addRow(at unsafe.Pointer, p *plan, count int) {
	const short, longest = 256, 4096
	if count == 0 || p.size == 0 {
		k.keep(at)
		return
	}
	step := max(1, longest/int(p.size))
	for i := 0; i < count; i += step {
		r := region{at: unsafe.Add(at, uintptr(i)*p.size), plan: k.numberOf(p), count: uint32(min(step, count-i))}
		if count*int(p.size) < short || k.isNew(r) {
			k.todo = append(k.todo, r)
		}
	}
}

func (k *Keeper) isNew(r region) bool {
	seen := k.large[r]
	k.large[r] = true
	return !seen
}

func (k *Keeper) numberOf(p *plan) uint16 {
	if p.number == 0 {
		k.listed = append(k.listed, p)
		p.number = uint16(len(k.listed))
	}
	return p.number - 1
}
