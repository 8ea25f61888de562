package lists

import (
	"bytes"
	"cmp"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
)

// scratchSize is the number of elements that are gathered without allocating.
const scratchSize = 32

func notSequence(v lisp.Value) error { return lisp.WrongType(symSequencep, v) }

func lengthOf(v lisp.Value) (int, error) {
	if v.IsList() {
		return lisp.Length(v)
	}
	if n, ok := indexable(v); ok {
		return n, nil
	}
	if v.Is(lisp.KindCharTable) {
		return lisp.MaxChar, nil
	}
	return 0, notSequence(v)
}

func length(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lengthOf(a[0])
	if a[0].Is(lisp.KindCharTable) && m.Version >= since.CharTablesUnbounded {
		n++
	}
	return lisp.Int(n), err
}

// lengthIs returns length<, length= or length>, for an order of -1, 0 or 1.
func lengthIs(order int) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		wanted, err := lisp.CheckFixnum(a[1])
		if err != nil || order == 0 && wanted < 0 {
			return lisp.Nil, err
		}
		n, tail := 0, a[0]
		if !tail.IsCons() {
			n, err = lengthOf(tail)
		}
		var cycle lisp.Cycle
		for ; tail.IsCons() && n <= wanted; n, tail = n+1, tail.Cdr() {
			// Emacs looks for a loop only if the walk may be long.
			if wanted >= 0xFFFF && cycle.Meets(tail) {
				return lisp.Nil, lisp.Circular(tail)
			}
		}
		return lisp.Bool(cmp.Compare(n, wanted) == order), err
	}
}

func elt(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsList() {
		return nth(m, []lisp.Value{a[1], a[0]})
	}
	if !isArray(a[0]) {
		return lisp.Nil, notSequence(a[0])
	}
	return aref(m, a)
}

// appendParts appends the elements of the sequences that append and vconcat take.
func appendParts(m *vm.Machine, items []lisp.Value, sequences ...lisp.Value) ([]lisp.Value, error) {
	for _, v := range sequences {
		if _, ok := indexable(v); !ok && !v.IsList() || v.Is(lisp.KindRecord) {
			return nil, notSequence(v)
		}
		n, err := lengthOf(v)
		if err == nil && len(items)+n > cap(items) {
			// A bit of a bool-vector becomes a whole value.
			err = m.ReserveItems(len(items)+n, valueSize)
		}
		if err != nil {
			return nil, err
		}
		items = slices.Grow(items, n)
		switch {
		case v.IsList():
			for ; v.IsCons(); v = v.Cdr() {
				items = append(items, v.Car())
			}
		case v.HasSlots():
			items = append(items, v.Slots()...)
		default:
			for i := range n {
				items = append(items, element(v, i))
			}
		}
	}
	return items, nil
}

// joined returns a new list of the elements of the sequences, that ends in tail.
func joined(m *vm.Machine, sequences []lisp.Value, tail lisp.Value) (lisp.Value, error) {
	var scratch [scratchSize]lisp.Value
	items, err := appendParts(m, scratch[:0], sequences...)
	if err == nil && len(items) > scratchSize {
		err = m.Reserve(2 * valueSize * len(items))
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.ListOnto(items, tail), nil
}

func appendLists(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if len(a) == 0 {
		return lisp.Nil, nil
	}
	return joined(m, a[:len(a)-1], a[len(a)-1])
}

func vconcat(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	items, err := appendParts(m, nil, a...)
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Vector(items...), nil
}

func copySequence(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch v := a[0]; v.Kind() {
	case lisp.KindVector, lisp.KindRecord:
		return lisp.WithSlots(v.Kind(), slices.Clone(v.Slots())), nil
	case lisp.KindBoolVector:
		return lisp.NewBoolVector(v.BoolVector().Len(), bytes.Clone(v.BoolVector().Bytes())).Value(), nil
	case lisp.KindCharTable:
		return v.CharTable().Copy().Value(), nil
	case lisp.KindString:
		s := v.Str()
		if m.Version < since.NewConcat {
			return strings.Concat(m, a)
		}
		return lisp.NewStringOf(bytes.Clone(s.Bytes()), s.Len(), s.Multibyte()).WithSpans(s.Spans()).Value(), nil
	}
	if !a[0].IsList() {
		return lisp.Nil, notSequence(a[0])
	}
	return joined(m, a, lisp.Nil)
}

// like returns a new vector, string or bool-vector of the same kind as model.
func like(model lisp.Value, items []lisp.Value) lisp.Value {
	switch model.Kind() {
	case lisp.KindVector:
		return lisp.Vector(items...)
	case lisp.KindBoolVector:
		return packBits(items).Value()
	}
	s := model.Str()
	data := make([]byte, 0, len(s.Bytes()))
	for _, item := range items {
		if s.Multibyte() {
			data = lisp.AppendChar(data, rune(item.Int()))
		} else {
			data = append(data, byte(item.Int()))
		}
	}
	return lisp.NewStringOf(data, len(items), s.Multibyte()).Value()
}

func reverse(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	v := a[0]
	if !isSequence(v) || v.Is(lisp.KindCharTable) {
		return lisp.Nil, notSequence(v)
	}
	if v.IsList() {
		var scratch [scratchSize]lisp.Value
		items, err := appendParts(m, scratch[:0], v)
		slices.Reverse(items)
		return lisp.List(items...), err
	}
	items, err := appendParts(m, nil, v)
	if err != nil {
		return lisp.Nil, err
	}
	slices.Reverse(items)
	return like(v, items), nil
}

func nreverse(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch v := a[0]; {
	case v.IsList():
		return relinkBackwards(m, v)
	case v.IsString():
		return reverse(m, a)
	case v.Is(lisp.KindBoolVector):
		reversed, err := reverse(m, a)
		if err == nil {
			m.SetBits(v.BoolVector(), reversed.BoolVector().Bytes())
		}
		return v, err
	case v.Is(lisp.KindVector):
		slots := v.Slots()
		for i, j := 0, len(slots)-1; i < j; i, j = i+1, j-1 {
			first := slots[i]
			m.SetSlot(v, i, slots[j])
			m.SetSlot(v, j, first)
		}
		return v, nil
	}
	return lisp.Nil, lisp.WrongType(symArrayp, a[0])
}

func relinkBackwards(m *vm.Machine, list lisp.Value) (lisp.Value, error) {
	done, tail := lisp.Nil, list
	for tail.IsCons() {
		next := tail.Cdr()
		// The links that were turned round lead from any loop back to the start.
		if next == list {
			return lisp.Nil, lisp.Circular(list)
		}
		m.SetCdr(tail, done)
		done, tail = tail, next
	}
	return done, checkEnd(tail, list)
}

func deleteEqual(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	key, v := a[0], a[1]
	if !v.IsString() && !v.Is(lisp.KindVector) {
		if !v.IsList() && m.Version >= since.DeleteChecks {
			return lisp.Nil, notSequence(v)
		}
		return test(isEqual).remove(m, key, v)
	}
	items, err := appendParts(m, nil, v)
	kept := slices.DeleteFunc(items, func(item lisp.Value) (same bool) {
		if err == nil {
			same, err = m.Equal(item, key)
		}
		return same
	})
	if len(kept) == len(items) {
		return v, err
	}
	return like(v, kept), err
}
