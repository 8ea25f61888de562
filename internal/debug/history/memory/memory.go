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

// A Keeper makes images of one set of roots. Most share a base with the one before, and
// hold only what differs from it.
type Keeper struct {
	roots  []any
	plans  map[reflect.Type]*plan
	byKind [lisp.KindObject]*plan
	listed []*plan // see layer.plans

	base    *layer
	grown   bool            // the last delta was so large that a new base pays
	large   map[region]bool // the maps and long rows of the base, true, and of the delta
	current *layer
}

// An Image is what the roots led to at one time.
type Image struct{ base, delta *layer }

// NewKeeper returns a Keeper for some pointers.
func NewKeeper(roots ...any) *Keeper {
	return &Keeper{roots: roots, plans: map[reflect.Type]*plan{}}
}

// Take returns an image of the present.
func (k *Keeper) Take() *Image {
	if k.base == nil || k.grown {
		return k.takeBase()
	}
	delta := new(layer)
	k.current = delta
	k.base.changed(func(r region, _ unsafe.Pointer) { delta.regions = append(delta.regions, r) })
	for _, s := range k.base.maps {
		if !s.unchanged() {
			k.addMap(s.table)
		}
	}
	k.walk()
	for _, p := range k.listed {
		p.seen.clearDelta()
	}
	for r, inBase := range k.large {
		if !inBase {
			delete(k.large, r)
		}
	}
	k.grown = delta.size() > k.base.size()/3
	return &Image{k.base, delta}
}

func (k *Keeper) takeBase() *Image {
	fresh := new(layer)
	if old := k.base; old != nil {
		fresh.regions, fresh.words = make([]region, 0, len(old.regions)*4/3), make([]uintptr, 0, len(old.words)*4/3)
	}
	k.Forget()
	k.base, k.current, k.large = fresh, fresh, map[region]bool{}
	for _, root := range k.roots {
		k.follow(root)
	}
	k.walk()
	return &Image{fresh, new(layer)}
}

// Forget lets go of the base, so that the next image has its own.
func (k *Keeper) Forget() {
	for _, p := range k.listed {
		p.seen = pages{}
	}
	k.base, k.current, k.large, k.grown = nil, nil, nil, false
}

// Restore puts every object of the image back as it was.
func (i *Image) Restore() {
	i.base.restore()
	i.delta.restore()
	for _, s := range slices.Concat(i.base.maps, i.delta.maps) {
		s.restore()
	}
}

// IsBase reports whether the image was made by a walk of everything.
func (i *Image) IsBase() bool { return i.delta.regions == nil }

// Size returns the bytes that some images take together.
func Size(images []*Image) (bytes int) {
	bases := map[*layer]bool{}
	for _, i := range images {
		if bytes += i.delta.size(); !bases[i.base] {
			bytes, bases[i.base] = bytes+i.base.size(), true
		}
	}
	return bytes
}

// walk saves each region of the current layer, which adds those that it leads to.
func (k *Keeper) walk() {
	l := k.current
	for i := 0; i < len(l.regions); i++ {
		r := l.regions[i]
		p := k.listed[r.plan]
		size, start := p.size*uintptr(r.count), len(l.words)
		if l.words = slices.Grow(l.words, wordsFor(size))[:start+wordsFor(size)]; size > 0 {
			copy(bytesAt(unsafe.Pointer(&l.words[start]), size), bytesAt(r.at, size))
		}
		for offset := uintptr(0); offset < size && len(p.edges) > 0; offset += p.size {
			for e := range p.edges {
				k.cross(&p.edges[e], unsafe.Add(r.at, offset+p.edges[e].offset))
			}
		}
	}
	l.plans = k.listed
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
	if at != nil && (p.size < word || p.seen.add(uintptr(at), k.current != k.base)) {
		k.current.regions = append(k.current.regions, region{at, k.numberOf(p), 1})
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
		r := region{unsafe.Add(at, uintptr(i)*p.size), k.numberOf(p), uint32(min(step, count-i))}
		if count*int(p.size) < short || k.isNew(r) {
			k.current.regions = append(k.current.regions, r)
		}
	}
}

func (k *Keeper) isNew(r region) bool {
	_, seen := k.large[r]
	if !seen {
		k.large[r] = k.current == k.base
	}
	return !seen
}

func (k *Keeper) numberOf(p *plan) uint32 {
	if p.number == 0 {
		k.listed = append(k.listed, p)
		p.number = uint32(len(k.listed))
	}
	return p.number - 1
}
