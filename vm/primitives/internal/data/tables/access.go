package tables

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var symHashTableP = lisp.Known("hash-table-p")

func notTable(v lisp.Value) (lisp.Value, error) { return lisp.Nil, lisp.WrongType(symHashTableP, v) }

func gethash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t := a[1].HashTable()
	if t == nil {
		return notTable(a[1])
	}
	v, found, err := m.GetHash(t, a[0])
	if !found {
		return a[2], err
	}
	return v, nil
}

func puthash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := mutable(a[2])
	if err != nil {
		return lisp.Nil, err
	}
	return a[1], m.PutHash(t, a[0], a[1])
}

func remhash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := mutable(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, m.RemoveHash(t, a[0])
}

func mutable(v lisp.Value) (*lisp.HashTable, error) {
	t := v.HashTable()
	if t == nil {
		return nil, lisp.WrongType(symHashTableP, v)
	}
	return t, t.CheckMutable()
}

// onTable returns a primitive whose one argument is a table.
func onTable(body func(m *vm.Machine, t *lisp.HashTable) lisp.Value) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if t := a[0].HashTable(); t != nil {
			return body(m, t), nil
		}
		return notTable(a[0])
	}
}

func clrhash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := mutable(a[0])
	if err == nil {
		m.ClearHash(t)
	}
	return a[0], err
}

func copyTable(_ *vm.Machine, t *lisp.HashTable) lisp.Value { return t.Copy().Value() }

func count(_ *vm.Machine, t *lisp.HashTable) lisp.Value { return lisp.Int(t.Count()) }

func size(m *vm.Machine, t *lisp.HashTable) lisp.Value { return lisp.Int(m.Capacity(t)) }

func test(_ *vm.Machine, t *lisp.HashTable) lisp.Value { return t.Test() }

func weakness(_ *vm.Machine, t *lisp.HashTable) lisp.Value { return t.Weakness }

func rehashSize(m *vm.Machine, t *lisp.HashTable) lisp.Value {
	size, _ := m.Rehashing(t)
	return size
}

func rehashThreshold(m *vm.Machine, t *lisp.HashTable) lisp.Value {
	_, threshold := m.Rehashing(t)
	return threshold
}

func hashing(test lisp.Value) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return m.Hash(test, a[0]), nil }
}
