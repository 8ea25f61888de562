package memory

import (
	"reflect"
	"unsafe"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// walk finds the objects that can be reached from the roots. Its result is a set,
// so the order in which it meets them does not matter.
type walk struct {
	m       *vm.Machine
	objects map[lisp.Value]bool
	places  map[place]bool // of Go structures
	todo    []lisp.Value
	structs []reflect.Value
	weak    []*lisp.HashTable
}

type place struct {
	address unsafe.Pointer
	typ     reflect.Type
}

func newWalk(m *vm.Machine) *walk {
	w := &walk{m: m, objects: map[lisp.Value]bool{}, places: map[place]bool{}}
	w.structs = append(w.structs, reflect.ValueOf(m.Roots()))
	w.from(lisp.Nil)
	return w
}

// reached reports whether v was met. Fixnums and primitives are never collected.
func (w *walk) reached(v lisp.Value) bool {
	return v.IsNil() || v.IsFixnum() || v.Is(lisp.KindSubr) || w.objects[v]
}

// holds reports whether a weak table keeps an entry.
func (w *walk) holds(t *lisp.HashTable, key, value lisp.Value) bool {
	switch t.Weakness.Name() {
	case "key":
		return w.reached(key)
	case "value":
		return w.reached(value)
	case "key-or-value":
		return w.reached(key) || w.reached(value)
	}
	return w.reached(key) && w.reached(value)
}

func (w *walk) add(values ...lisp.Value) {
	for _, v := range values {
		if !w.reached(v) {
			w.objects[v] = true
			w.todo = append(w.todo, v)
		}
	}
}

// from adds all that v leads to. An entry that a weak table keeps may be what
// keeps another, so the tables are gone through until none adds anything.
func (w *walk) from(v lisp.Value) {
	for w.add(v); len(w.todo)+len(w.structs) > 0; {
		for len(w.todo)+len(w.structs) > 0 {
			if last := len(w.todo) - 1; last >= 0 {
				v, w.todo = w.todo[last], w.todo[:last]
				w.open(v)
			} else {
				s := w.structs[len(w.structs)-1]
				w.structs = w.structs[:len(w.structs)-1]
				w.search(s)
			}
		}
		for _, table := range w.weak {
			for key, value := range table.All {
				if w.holds(table, key, value) {
					w.add(key, value)
				}
			}
		}
	}
}

// open adds the parts of a Lisp object.
func (w *walk) open(v lisp.Value) {
	switch v.Kind() {
	case lisp.KindCons:
		w.add(v.Car(), v.Cdr())
	case lisp.KindSymbol:
		// A cell that the image has yet to fill can lead only to the image's objects.
		s := w.m.Symbol(v)
		w.add(*s.Raw(lisp.ValueCell), *s.Raw(lisp.FunctionCell), *s.Raw(lisp.PlistCell))
	case lisp.KindString:
		for _, span := range v.Str().Spans() {
			w.add(span.Plist)
		}
	case lisp.KindHashTable:
		if table := v.HashTable(); table.Weakness.IsTrue() {
			w.weak = append(w.weak, table)
			return
		}
		for key, value := range v.HashTable().All {
			w.add(key, value)
		}
	case lisp.KindObarray:
		for _, s := range v.Obarray().Symbols() {
			w.add(s.Value())
		}
	case lisp.KindPositioned:
		w.add(v.Positioned().Symbol)
	case lisp.KindCharTable:
		w.structs = append(w.structs, reflect.ValueOf(v.CharTable()).Elem())
	case lisp.KindObject:
		w.structs = append(w.structs, reflect.ValueOf(v.Object()).Elem())
	default:
		w.add(v.Slots()...)
	}
}

// search finds the Lisp values in a Go structure, so that no family need list its own.
func (w *walk) search(s reflect.Value) {
	switch s.Kind() {
	case reflect.Interface:
		if !s.IsNil() {
			w.search(s.Elem())
		}
	case reflect.Pointer:
		if !s.IsNil() {
			w.follow(s)
		}
	case reflect.Struct:
		if !s.CanAddr() {
			placed := reflect.New(s.Type()).Elem()
			placed.Set(s)
			s = placed
		}
		if v, ok := s.Addr().Interface().(*lisp.Value); ok {
			w.add(*v)
			return
		}
		for _, field := range s.Fields() {
			// This view of the field may be read, though it is not exported.
			w.search(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem())
		}
	case reflect.Slice, reflect.Array:
		for i := 0; i < s.Len() && s.Type().Elem().Kind() >= reflect.Array; i++ {
			w.search(s.Index(i))
		}
	case reflect.Map:
		for key, value := range s.Seq2() {
			w.search(key)
			w.search(value)
		}
	}
}

func (w *walk) follow(pointer reflect.Value) {
	switch p := pointer.Interface().(type) {
	case *vm.Machine, *lisp.Heap, *pending:
	case interface{ Value() lisp.Value }:
		w.add(p.Value())
	default:
		if at := (place{pointer.UnsafePointer(), pointer.Type()}); !w.places[at] {
			w.places[at] = true
			w.structs = append(w.structs, pointer.Elem())
		}
	}
}
