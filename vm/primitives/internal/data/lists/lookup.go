package lists

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A test says whether an element of a list matches the key that is looked for.
type test func(m *vm.Machine, key, element lisp.Value) (bool, error)

func isEq(m *vm.Machine, x, y lisp.Value) (bool, error) { return m.Eq(x, y), nil }

func isEql(m *vm.Machine, x, y lisp.Value) (bool, error) { return m.Eql(x, y), nil }

func isEqual(m *vm.Machine, x, y lisp.Value) (bool, error) { return m.Equal(x, y) }

func isEqualWithProperties(m *vm.Machine, x, y lisp.Value) (bool, error) {
	return m.EqualWithProperties(x, y)
}

// calling returns the test that a Lisp function is, or fallback if that is nil.
func calling(function lisp.Value, fallback test) test {
	if function.IsNil() {
		return fallback
	}
	return func(m *vm.Machine, key, element lisp.Value) (bool, error) {
		answer, err := m.Call(function, element, key)
		return answer.IsTrue(), err
	}
}

func (same test) primitive(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	yes, err := same(m, a[0], a[1])
	return lisp.Bool(yes), err
}

// onlyEq reports whether what is equal to v is also eq to it.
func onlyEq(v lisp.Value) bool { return v.IsFixnum() || v.IsSymbol() }

// tail returns the first tail of list whose car matches key.
func (same test) tail(m *vm.Machine, key, list lisp.Value) (lisp.Value, error) {
	var cycle lisp.Cycle
	tail := list
	for ; tail.IsCons(); tail = tail.Cdr() {
		if cycle.Meets(tail) {
			return lisp.Nil, lisp.Circular(tail)
		}
		if found, err := same(m, key, tail.Car()); found || err != nil {
			return tail, err
		}
	}
	return lisp.Nil, checkEnd(tail, list)
}

// entry returns the first cons in alist whose given part matches key.
func (same test) entry(m *vm.Machine, key, alist lisp.Value, part func(lisp.Value) lisp.Value) (lisp.Value, error) {
	tail, err := test(func(m *vm.Machine, key, element lisp.Value) (bool, error) {
		if !element.IsCons() {
			return false, nil
		}
		return same(m, key, part(element))
	}).tail(m, key, alist)
	return tail.Car(), err
}

// quickSteps is how far memq and assq walk before they think of a loop.
const quickSteps = 1 << 16

func memq(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	key, tail := m.Bare(a[0]), a[1]
	for i := 0; tail.IsCons() && i < quickSteps; i, tail = i+1, tail.Cdr() {
		if m.Bare(tail.Car()) == key {
			return tail, nil
		}
	}
	if tail.IsNil() {
		return lisp.Nil, nil
	}
	return test(isEq).tail(m, key, a[1])
}

func assq(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	key, tail := m.Bare(a[0]), a[1]
	for i := 0; tail.IsCons() && i < quickSteps; i, tail = i+1, tail.Cdr() {
		if entry := tail.Car(); entry.IsCons() && m.Bare(entry.Car()) == key {
			return entry, nil
		}
	}
	if tail.IsNil() {
		return lisp.Nil, nil
	}
	return test(isEq).entry(m, key, a[1], lisp.Value.Car)
}

func (same test) member(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if onlyEq(m.Bare(a[0])) {
		return memq(m, a)
	}
	return same.tail(m, a[0], a[1])
}

func assoc(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[2].IsNil() && onlyEq(m.Bare(a[0])) {
		return assq(m, a)
	}
	return calling(a[2], isEqualFromList).entry(m, a[0], a[1], lisp.Value.Car)
}

// isEqualFromList puts the element first, whose loop is then the one reported.
func isEqualFromList(m *vm.Machine, key, element lisp.Value) (bool, error) {
	if key.IsString() {
		return element.IsString() && lisp.SameText(key.Str(), element.Str()), nil
	}
	return m.Equal(element, key)
}

func (same test) rassoc(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return same.entry(m, a[0], a[1], lisp.Value.Cdr)
}

// remove takes the elements that match key out of list.
func (same test) remove(m *vm.Machine, key, list lisp.Value) (lisp.Value, error) {
	var cycle lisp.Cycle
	kept, tail := lisp.Nil, list
	for ; tail.IsCons(); tail = tail.Cdr() {
		if cycle.Meets(tail) {
			return lisp.Nil, lisp.Circular(tail)
		}
		switch found, err := same(m, key, tail.Car()); {
		case err != nil:
			return lisp.Nil, err
		case !found:
			kept = tail
		case kept.IsNil():
			list = tail.Cdr()
		default:
			m.SetCdr(kept, tail.Cdr())
		}
	}
	return list, checkEnd(tail, list)
}

func delq(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return test(isEq).remove(m, a[0], a[1]) }

func copyAlist(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if m.Version >= since.CopyAlistChecks && !a[0].IsList() {
		return lisp.Nil, lisp.NotList(a[0])
	}
	entries, err := appendParts(m, nil, a[0])
	for i, entry := range entries {
		if entry.IsCons() {
			entries[i] = lisp.Cons(entry.Car(), entry.Cdr())
		}
	}
	return lisp.List(entries...), err
}
