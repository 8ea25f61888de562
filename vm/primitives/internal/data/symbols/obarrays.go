package symbols

import (
	"cmp"
	"math/bits"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var obarrays = []vm.Primitive{
	inObarray("intern", intern),
	inObarray("intern-soft", func(m *vm.Machine, o *lisp.Obarray, name lisp.Value) (lisp.Value, error) {
		s, err := find(m, o, name)
		if s == nil {
			return lisp.Nil, err
		}
		if name.IsString() {
			return s.Value(), nil
		}
		return name, nil
	}),
	inObarray("unintern", func(m *vm.Machine, o *lisp.Obarray, name lisp.Value) (lisp.Value, error) {
		s, err := find(m, o, name)
		if s != nil {
			m.RemoveSymbol(o, s)
		}
		return lisp.Bool(s != nil), err
	}),
	inObarray("mapatoms", mapatoms),
	vm.Def("obarray-make", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		size, err := lisp.CheckNatural(cmp.Or(a[0], lisp.Int(4)))
		if err == nil && size >= 1<<31 {
			err = lisp.OutOfRange(a[0], lisp.Nil)
		}
		if err == nil {
			err = m.ReserveItems(size, 48) // mapatoms will lay the buckets out
		}
		o := lisp.NewObarray()
		o.SetSize(1 << bits.Len(uint(size)))
		return o.Value(), err
	}),
	vm.Def("obarrayp", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(a[0].Obarray() != nil), nil
	}),
	vm.Def("obarray-clear", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].Obarray() == nil {
			return lisp.Nil, lisp.WrongType(symObarrayp, a[0])
		}
		m.ClearObarray(a[0].Obarray())
		return lisp.Nil, nil
	}),
}

var symObarray, symObarrayp = lisp.Known("obarray"), lisp.Known("obarrayp")

// inObarray defines a primitive whose second argument is an obarray, or nil for the usual one.
func inObarray(name string, body func(m *vm.Machine, o *lisp.Obarray, first lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, 1, 2, func(m *vm.Machine, a []lisp.Value) (v lisp.Value, err error) {
		o, given := m.Obarray(), a[1]
		if given.IsNil() {
			given = m.Value(symObarray)
		}
		if given.IsTrue() {
			if o, err = m.CheckObarray(given); err != nil {
				return lisp.Nil, err
			}
		}
		return body(m, o, a[0])
	})
}

func intern(m *vm.Machine, o *lisp.Obarray, name lisp.Value) (lisp.Value, error) {
	text, err := lisp.CheckString(name)
	if err != nil {
		return lisp.Nil, err
	}
	s := o.Find(text.MultibyteBytes())
	if s == nil {
		s = lisp.NewSymbolOf(text)
		m.AddSymbol(o, s)
	}
	return s.Value(), nil
}

// find returns the symbol in o that has a name, or that is that very symbol.
func find(m *vm.Machine, o *lisp.Obarray, name lisp.Value) (*lisp.Symbol, error) {
	if s := m.AsSymbol(name); s != nil {
		if o.Find([]byte(s.Name())) != s {
			return nil, nil
		}
		return s, nil
	}
	text, err := lisp.CheckString(name)
	if err != nil {
		return nil, err
	}
	return o.Find(text.MultibyteBytes()), nil
}

func mapatoms(m *vm.Machine, o *lisp.Obarray, f lisp.Value) (lisp.Value, error) {
	buckets := m.Buckets(o)
	if m.Version < since.ObarrayObjects {
		slices.Reverse(buckets)
	}
	for _, s := range slices.Concat(buckets...) {
		if _, err := m.Call(f, s.Value()); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, nil
}
