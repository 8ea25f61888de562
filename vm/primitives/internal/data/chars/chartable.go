package chars

import (
	"math"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const maxExtras = 10

var (
	symCharTableP = lisp.Known("char-table-p")
	symExtraSlots = lisp.Known("char-table-extra-slots")
	symEq         = lisp.Known("eq")
	symEqual      = lisp.Known("equal")
)

func checkTable(v lisp.Value) (*lisp.CharTable, error) {
	if t := v.CharTable(); t != nil {
		return t, nil
	}
	return nil, lisp.WrongType(symCharTableP, v)
}

// onTable makes a primitive whose first argument is a char-table; body gets the others.
func onTable(body func(*vm.Machine, *lisp.CharTable, []lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		t, err := checkTable(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, t, a[1:])
	}
}

// CheckRange returns the ends of v, a cons of two characters or else one character.
func CheckRange(v lisp.Value) (from, to rune, err error) {
	first, last := v, v
	if v.IsCons() {
		first, last = v.Car(), v.Cdr()
	}
	if from, err = lisp.CheckChar(first); err == nil {
		to, err = lisp.CheckChar(last)
	}
	return from, to, err
}

func makeCharTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	_, err := m.CheckSymbol(a[0])
	extras := 0
	if n := m.Get(a[0], symExtraSlots); n.IsTrue() {
		if extras, err = lisp.CheckNatural(n); extras > maxExtras && m.Version < since.CharTablesUnbounded {
			err = lisp.OutOfRange(n, lisp.Nil)
		} else if err == nil {
			err = m.Reserve(min(extras, math.MaxInt/16) * 16)
		}
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.NewCharTable(m.Bare(a[0]), extras, a[1]).Value(), nil
}

func charTableSubtype(_ *vm.Machine, t *lisp.CharTable, _ []lisp.Value) (lisp.Value, error) {
	return t.Subtype(), nil
}

func charTableParent(_ *vm.Machine, t *lisp.CharTable, _ []lisp.Value) (lisp.Value, error) {
	if parent := t.Parent(); parent != nil {
		return parent.Value(), nil
	}
	return lisp.Nil, nil
}

func setCharTableParent(m *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsTrue() {
		ancestor, err := checkTable(a[0])
		for ; err == nil && ancestor != nil; ancestor = ancestor.Parent() {
			if ancestor == t {
				return lisp.Nil, lisp.Errorf("Attempt to make a chartable be its own parent")
			}
			err = m.Poll()
		}
		if err != nil {
			return lisp.Nil, err
		}
	}
	m.SetParent(t, a[0])
	return a[0], nil
}

func extraIndex(t *lisp.CharTable, n lisp.Value) (int, error) {
	i, err := lisp.CheckFixnum(n)
	if err == nil && (i < 0 || i >= len(t.Extras())) {
		err = lisp.OutOfRange(t.Value(), n)
	}
	return i, err
}

func charTableExtraSlot(_ *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	i, err := extraIndex(t, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	return t.Extras()[i], nil
}

func setCharTableExtraSlot(m *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	i, err := extraIndex(t, a[0])
	if err == nil {
		m.SetExtra(t, i, a[1])
	}
	return a[1], err
}

func charTableRange(_ *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	switch {
	case a[0].IsNil():
		return t.Default(), nil
	case a[0].IsChar():
		return t.Get(rune(a[0].Int())), nil
	case !a[0].IsCons():
		return lisp.Nil, lisp.Errorf("Invalid RANGE argument to `char-table-range'")
	}
	from, _, err := CheckRange(a[0])
	return t.RunAt(from, from).Value, err
}

func setCharTableRange(m *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	switch {
	case a[0].IsNil():
		m.Heap.SetDefault(t, a[1])
	case a[0] == lisp.T:
		m.SetRange(t, 0, lisp.MaxChar, a[1])
	case a[0].IsChar() || a[0].IsCons():
		from, to, err := CheckRange(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		m.SetRange(t, from, to, a[1])
	default:
		return lisp.Nil, lisp.Errorf("Invalid RANGE argument to `set-char-table-range'")
	}
	return a[1], nil
}

func optimizeCharTable(m *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	var err error
	m.Compact(t, func(x, y lisp.Value) (same bool) {
		switch test := a[0]; {
		case err != nil:
		case test.IsNil() || test == symEqual:
			same, err = m.Equal(x, y)
		case test == symEq:
			same = m.Eq(x, y)
		default:
			var answer lisp.Value
			answer, err = m.Call(test, x, y)
			same = answer.IsTrue()
		}
		return same && err == nil
	})
	return lisp.Nil, err
}

func mapCharTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	function := a[0]
	t, err := checkTable(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	// As in Emacs, all calls share one cons, which ends up past the last range.
	span := lisp.Cons(lisp.Int(0), lisp.Int(lisp.MaxChar))
	for r := range t.Ranges {
		m.SetCar(span, lisp.Int(r.From))
		m.SetCdr(span, lisp.Int(r.To))
		key := span
		if r.From == r.To {
			key = lisp.Int(r.From)
		}
		if _, err := m.Call(function, key, decodeProperty(t, r.Value)); err != nil {
			return lisp.Nil, err
		}
		if r.To < lisp.MaxChar {
			m.SetCar(span, lisp.Int(r.To+1))
			m.SetCdr(span, lisp.Int(lisp.MaxChar))
		}
	}
	return lisp.Nil, nil
}
