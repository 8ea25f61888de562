package properties

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

var changePrimitives = []vm.Primitive{
	vm.Def("put-text-property", 4, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, err := rewrite(m, a[0], a[1], a[4], func(e edit) lisp.Value { return e.put(a[2], a[3], replacing) })
		return lisp.Nil, err
	}),
	vm.Def("add-face-text-property", 3, 5, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		combine := func(old, face lisp.Value) lisp.Value { return addFace(m, old, face, a[3].IsTrue()) }
		_, err := rewrite(m, a[0], a[1], a[4], func(e edit) lisp.Value { return e.put(symFace, a[2], combine) })
		return lisp.Nil, err
	}),
	vm.Def("add-text-properties", 3, 4, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		plist, err := checkPlist(a[2])
		if err != nil || plist.IsNil() {
			return lisp.Nil, err
		}
		return rewrite(m, a[0], a[1], a[3], func(e edit) lisp.Value { return e.putAll(plist) })
	}),
	vm.Def("remove-text-properties", 3, 4, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return rewrite(m, a[0], a[1], a[3], func(e edit) lisp.Value {
			for key := range buffers.Pairs(a[2]) {
				e.Plist = e.remove(key)
			}
			return e.Plist
		})
	}),
	vm.Def("remove-list-of-text-properties", 3, 4, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return rewrite(m, a[0], a[1], a[3], func(e edit) lisp.Value {
			for key := range a[2].Items {
				e.Plist = e.remove(key)
			}
			return e.Plist
		})
	}),
	vm.Def("set-text-properties", 3, 4, setProperties),
	vm.Def("propertize", 1, lisp.Many, propertize),
}

var (
	symFace           = lisp.Known("face")
	symPropertize     = lisp.Known("propertize")
	symWrongArgNumber = lisp.Known("wrong-number-of-arguments")
)

func checkPlist(v lisp.Value) (lisp.Value, error) {
	if !v.IsList() {
		return lisp.List(v, lisp.Nil), nil
	}
	n := 0
	for range v.Tails {
		n++
	}
	if n%2 != 0 {
		return lisp.Nil, lisp.Errorf("Odd length text property list")
	}
	return v, nil
}

// An edit is the change of one run. Its methods leave the run's list as it is, and
// return another if anything changes.
type edit struct {
	lisp.Span
	m        *vm.Machine
	undoable bool
}

func (e edit) record(key, old lisp.Value) {
	if e.undoable {
		buffers.RecordProperty(e.m, e.Start, e.End, key, old)
	}
}

// upTo returns a copy of the list in which another tail follows what was before one.
func (e edit) upTo(cut, tail lisp.Value) lisp.Value {
	var list lisp.ListBuilder
	for rest := e.Plist; rest != cut; rest = rest.Cdr() {
		list.Add(rest.Car())
	}
	return list.End(tail)
}

func replacing(_, v lisp.Value) lisp.Value { return v }

// put gives a property a value, combined with the one that it has, if any.
func (e edit) put(key, v lisp.Value, combine func(old, v lisp.Value) lisp.Value) lisp.Value {
	found := e.m.PlistMember(e.Plist, key)
	old := found.Nth(1)
	if found.IsTrue() && e.m.Eq(old, v) {
		return e.Plist
	}
	e.record(key, old)
	if found.IsNil() {
		return lisp.ListOnto([]lisp.Value{key, v}, e.Plist)
	}
	return e.upTo(found, lisp.ListOnto([]lisp.Value{key, combine(old, v)}, found.Cdr().Cdr()))
}

func (e edit) putAll(plist lisp.Value) lisp.Value {
	for key, v := range buffers.Pairs(plist) {
		e.Plist = e.put(key, v, replacing)
	}
	return e.Plist
}

func (e edit) remove(key lisp.Value) lisp.Value {
	found := e.m.PlistMember(e.Plist, key)
	if found.IsNil() {
		return e.Plist
	}
	e.record(key, found.Nth(1))
	return e.upTo(found, found.Cdr().Cdr())
}

func addFace(m *vm.Machine, old, face lisp.Value, last bool) lisp.Value {
	if head := m.AsSymbol(old.Car()); !old.IsCons() || head != nil && head.IsKeyword() {
		old = lisp.List(old)
	}
	if last {
		return lisp.List(append(slices.Collect(old.Items), face)...)
	}
	return lisp.Cons(face, old)
}

// modify runs do, which changes the properties between two positions.
func (c carrier) modify(m *vm.Machine, from, to int, do func()) error {
	if c.buffer == nil {
		do()
		return nil
	}
	return buffers.In(m, c.buffer, func() error { return buffers.ChangeProperties(m, from, to, do) })
}

// rewrite gives each run in a range the list that change returns for it, and says
// whether any differs. If none does, the text does not count as changed.
func rewrite(m *vm.Machine, start, end, object lisp.Value, change func(edit) lisp.Value) (lisp.Value, error) {
	c, from, to, err := checkRange(m, start, end, object)
	if err != nil {
		return lisp.Nil, err
	}
	differs := false
	for pos := from; pos < to && !differs; {
		span := c.within(pos, to)
		differs, pos = change(edit{span, m, false}) != span.Plist, span.End
	}
	if !differs {
		return lisp.Nil, nil
	}
	// The lists are made afresh, since a hook may change them first.
	return lisp.T, c.modify(m, from, to, func() {
		changed := make([]lisp.Span, 0, 4)
		for pos := from; pos < to; {
			span := c.within(pos, to)
			if plist := change(edit{span, m, c.buffer != nil}); plist != span.Plist {
				changed = append(changed, lisp.Span{Start: pos, End: span.End, Plist: plist})
			}
			pos = span.End
		}
		if len(changed) > 0 {
			c.set(m, changed)
		}
	})
}

func setProperties(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	plist, err := checkPlist(a[2])
	if err != nil {
		return lisp.Nil, err
	}
	c, from, to, err := checkRange(m, a[0], a[1], a[3])
	if err != nil || from == to || plist.IsNil() && c.bare() {
		return lisp.Nil, err
	}
	if c.str != nil && plist.IsNil() && to-from == c.high {
		m.SetSpans(c.str, nil)
		return lisp.T, nil
	}
	plist = lisp.List(slices.Collect(plist.Items)...)
	return lisp.T, c.modify(m, from, to, func() {
		for pos := from; pos < to && c.buffer != nil; {
			e := edit{c.within(pos, to), m, true}
			if e.Span != c.at(pos) {
				// Emacs forgets what a part of a run had.
				e.Plist = lisp.Nil
			}
			e.recordReplacement(plist)
			pos = e.End
		}
		c.set(m, []lisp.Span{{Start: from, End: to, Plist: plist}})
	})
}

func (e edit) recordReplacement(plist lisp.Value) {
	for key, old := range buffers.Pairs(e.Plist) {
		if found := e.m.PlistMember(plist, key); found.IsNil() || found.Nth(1) != old {
			e.record(key, old)
		}
	}
	for key := range buffers.Pairs(plist) {
		if e.m.PlistMember(e.Plist, key).IsNil() {
			e.record(key, lisp.Nil)
		}
	}
}

func propertize(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if len(a)%2 == 0 {
		return lisp.Nil, lisp.NewSignal(symWrongArgNumber, symPropertize, lisp.Int(len(a)))
	}
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	added := lisp.CopiedProperties(lisp.List(a[1:]...))
	c, spans := carrier{str: s, high: s.Len()}, s.Spans()
	if added.IsTrue() || spans != nil {
		spans = nil
		for pos := 0; pos < c.high; pos = spans[len(spans)-1].End {
			span := c.at(pos)
			if m.Version < since.PropertyOrderKept {
				span.Plist = lisp.CopiedProperties(span.Plist)
			}
			span.Plist = edit{span, m, false}.putAll(added)
			spans = append(spans, span)
		}
	}
	return lisp.NewStringOf(slices.Clone(s.Bytes()), s.Len(), s.Multibyte()).WithSpans(spans).Value(), nil
}
