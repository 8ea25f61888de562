package memory

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"elcdbg/vm/lisp"
)

// A plan says what the words of one Go type are.
type plan struct {
	size     uintptr
	pointers []uintptr // the offsets of those that the collector knows
	scalars  []span    // of the rest, less the fields that are left out
	edges    []edge
	seen     pages  // the objects of this type that have been saved
	number   uint16 // in Keeper.listed, from 1; 0 until it is there
}

type span struct{ from, to uintptr }

// An edge leads from a field to other memory.
type edge struct {
	offset uintptr
	kind   edgeKind
	typ    reflect.Type // of the field
	target *plan        // of a pointer or a slice, once it has been followed
}

type edgeKind int

const (
	toFixed edgeKind = iota // it need only be kept alive
	toValue
	toPointer
	toSlice
	toMap
	toInterface
)

const word = bits.UintSize / 8

var valueType = reflect.TypeFor[lisp.Value]()

func (k *Keeper) planOf(t reflect.Type) *plan {
	p := k.plans[t]
	if p == nil {
		p = &plan{size: t.Size()}
		p.add(t, 0, false)
		k.plans[t] = p
	}
	return p
}

// isOurs reports whether the objects of a type may be part of a run. Those of other
// packages are taken never to change, or else not to be a run's to take back.
func isOurs(t reflect.Type) bool {
	path := t.PkgPath()
	return path == "" || strings.HasPrefix(path, "elcdbg/") || slices.Contains([]string{"bytes", "strings", "math/rand/v2"}, path)
}

// add takes in a field at an offset. If it is fixed, what it points to never changes.
func (p *plan) add(t reflect.Type, at uintptr, fixed bool) {
	link := func(kind edgeKind, pointer uintptr) {
		if p.pointers = append(p.pointers, pointer); fixed || kind == toFixed {
			p.edges = append(p.edges, edge{offset: pointer})
		} else {
			p.edges = append(p.edges, edge{offset: at, kind: kind, typ: t})
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		p.addStruct(t, at, fixed)
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			p.add(t.Elem(), at+i*t.Elem().Size(), fixed)
		}
	case reflect.Pointer:
		fixed = fixed || !isOurs(t.Elem())
		link(toPointer, at)
	case reflect.Slice:
		link(toSlice, at)
		p.addScalars(at+word, at+t.Size())
	case reflect.String:
		link(toFixed, at)
		p.addScalars(at+word, at+t.Size())
	case reflect.Map:
		link(toMap, at)
	case reflect.Interface:
		link(toInterface, at+word)
		p.pointers = append(p.pointers, at)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		link(toFixed, at)
	default:
		p.addScalars(at, at+t.Size())
	}
}

func (p *plan) addStruct(t reflect.Type, at uintptr, fixed bool) {
	if strings.HasPrefix(t.PkgPath(), "sync") {
		return
	}
	edges := len(p.edges)
	for f := range t.Fields() {
		if tag := f.Tag.Get("checkpoint"); tag != "-" {
			p.add(f.Type, at+f.Offset, fixed || tag == "fixed")
		}
	}
	if t == valueType && !fixed {
		p.edges = append(p.edges[:edges], edge{offset: at, kind: toValue})
	}
}

func (p *plan) addScalars(from, to uintptr) {
	if last := len(p.scalars) - 1; last >= 0 && p.scalars[last].to == from {
		p.scalars[last].to = to
	} else {
		p.scalars = append(p.scalars, span{from, to})
	}
}

// pages is a set of addresses, as a bit for each word. Objects that refer to each other
// tend to be close, so this misses the cache far less than a hash table would.
type pages struct {
	byNumber map[uintptr]*page
	number   uintptr
	last     *page
}

const pageBits = 16

type page [1 << pageBits / word / 64]uint64

// add puts an address in the set, and reports whether it is new there.
func (s *pages) add(address uintptr) bool {
	if number := address >> pageBits; number != s.number {
		if s.number, s.last = number, s.byNumber[number]; s.last == nil {
			if s.last = new(page); s.byNumber == nil {
				s.byNumber = map[uintptr]*page{}
			}
			s.byNumber[number] = s.last
		}
	}
	index := address % (1 << pageBits) / word
	i, bit := index/64, uint64(1)<<(index%64)
	isNew := s.last[i]&bit == 0
	s.last[i] |= bit
	return isNew
}
