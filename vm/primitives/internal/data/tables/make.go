package tables

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symEq, symEql, symEqual = lisp.Known("eq"), lisp.Known("eql"), lisp.Known("equal")
	symHashTableTest        = lisp.Known("hash-table-test")
	symError                = lisp.Known("error")
	symKeyAndValue          = lisp.Known("key-and-value")

	weaknesses = []lisp.Value{lisp.Nil, lisp.Known("key"), lisp.Known("value"), lisp.Known("key-or-value"), symKeyAndValue}

	keyTest, keySize, keyWeakness = lisp.Known(":test"), lisp.Known(":size"), lisp.Known(":weakness")
	keyPurecopy                   = lisp.Known(":purecopy")
	keyRehashSize                 = lisp.Known(":rehash-size")
	keyRehashThreshold            = lisp.Known(":rehash-threshold")
)

// keywords is the arguments of make-hash-table. Those taken become lisp.Unbound.
type keywords struct {
	m    *vm.Machine
	args []lisp.Value
}

func (k keywords) take(key, fallback lisp.Value) lisp.Value {
	for i := 1; i < len(k.args); i++ {
		if v := k.args[i]; k.m.Eq(k.args[i-1], key) && v != lisp.Unbound {
			k.args[i-1], k.args[i] = lisp.Unbound, lisp.Unbound
			return v
		}
	}
	return fallback
}

func (k keywords) check() error {
	if len(k.args)%2 != 0 {
		return lisp.Errorf("Odd number of arguments")
	}
	known := []lisp.Value{keyTest, keySize, keyWeakness, keyPurecopy, keyRehashSize, keyRehashThreshold}
	for pair := range slices.Chunk(k.args, 2) {
		if !slices.Contains(known, k.m.Bare(pair[0])) {
			return invalid("Invalid keyword argument", pair[0])
		}
	}
	return nil
}

func makeHashTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	k := keywords{m, slices.Clone(a)}
	if m.Version >= since.HashKeywordsChecked {
		if err := k.check(); err != nil {
			return lisp.Nil, err
		}
	}
	test := k.take(keyTest, symEql)
	if _, err := m.CheckSymbol(test); err != nil {
		return lisp.Nil, err
	}
	t, err := m.NewHashTable(test)
	if err != nil {
		return lisp.Nil, err
	}
	t.Pure = k.take(keyPurecopy, lisp.Nil).IsTrue()
	if size := k.take(keySize, lisp.Nil); size.IsNatural() {
		t.Size = size.Int()
	} else if size.IsTrue() {
		return lisp.Nil, invalid("Invalid hash table size", size)
	}
	if err := k.takeRehashing(t); err != nil {
		return lisp.Nil, err
	}
	if t.Weakness = m.Bare(k.take(keyWeakness, lisp.Nil)); t.Weakness == lisp.T {
		t.Weakness = symKeyAndValue
	}
	if !slices.Contains(weaknesses, t.Weakness) {
		return lisp.Nil, invalid("Invalid hash table weakness", t.Weakness)
	}
	for _, v := range k.args {
		if v != lisp.Unbound && m.Version < since.HashKeywordsChecked {
			return lisp.Nil, invalid("Invalid argument list", v)
		}
	}
	return t.Value(), nil
}

// takeRehashing sets what Emacs 28 keeps in single precision, and 30 ignores.
func (k keywords) takeRehashing(t *lisp.HashTable) error {
	growth, threshold := k.take(keyRehashSize, lisp.Unbound), k.take(keyRehashThreshold, lisp.Unbound)
	if k.m.Version >= since.LeanHashTables {
		return nil
	}
	switch {
	case growth.IsNatural() && growth.Int() > 0:
		t.RehashSize = growth
	case growth.IsFloat() && float32(growth.Float()-1) > 0:
		t.RehashSize = k.m.Float(float64(float32(growth.Float()-1)) + 1)
	case growth != lisp.Unbound:
		return invalid("Invalid hash table rehash size", growth)
	}
	if share := float32(threshold.Float()); threshold.IsFloat() && share > 0 && share <= 1 {
		t.RehashThreshold = k.m.Float(float64(share))
	} else if threshold != lisp.Unbound {
		return invalid("Invalid hash table rehash threshold", threshold)
	}
	return nil
}

func defineTest(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	functions := lisp.List(a[1], a[2])
	return functions, m.Put(a[0], symHashTableTest, functions)
}

// invalid returns an error about v. Emacs spreads a list over the error's data.
func invalid(message string, v lisp.Value) error {
	if _, err := lisp.Length(v); err == nil {
		return &lisp.Signal{Symbol: symError, Data: lisp.Cons(lisp.Str(message), v)}
	}
	return lisp.ErrorWith(message, v)
}
