package srcmap

import (
	"bytes"
	"math"

	"elcdbg/vm/lisp"
)

// A comparison is of objects in two heaps.
type comparison struct {
	left, right *lisp.Heap
	begun       map[[2]lisp.Value]bool
}

// same reports whether two objects are the same code with the same constants.
// It overlooks what differs between any two builds: doc strings and their
// places, and the numbers in the names of uninterned symbols.
func (c comparison) same(a, b lisp.Value) bool {
	for ; a.IsCons() && b.IsCons(); a, b = a.Cdr(), b.Cdr() {
		if c.met(a, b) || isDocPlace(a) && isDocPlace(b) {
			return true
		}
		if !c.same(a.Car(), b.Car()) {
			return false
		}
	}
	switch {
	case a.Kind() != b.Kind():
		return false
	case a.IsSymbol():
		return a.Name() == b.Name() || !c.left.Symbol(a).Has(lisp.Interned) && !c.right.Symbol(b).Has(lisp.Interned)
	case a.IsString():
		return bytes.Equal(a.Str().Bytes(), b.Str().Bytes())
	case a.IsFloat():
		return math.Float64bits(a.Float()) == math.Float64bits(b.Float())
	case a.IsInteger():
		return a.Big().Cmp(b.Big()) == 0
	case a.HashTable() != nil:
		return c.met(a, b) || c.all(entries(a.HashTable()), entries(b.HashTable()))
	case a.Is(lisp.KindFunc):
		return c.met(a, b) || c.all(codeSlots(a), codeSlots(b))
	case a.HasSlots():
		return c.met(a, b) || c.all(a.Slots(), b.Slots())
	}
	return c.left.Prin1(a) == c.right.Prin1(b)
}

func (c comparison) met(a, b lisp.Value) bool {
	pair := [2]lisp.Value{a, b}
	before := c.begun[pair]
	c.begun[pair] = true
	return before
}

func (c comparison) all(a, b []lisp.Value) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range a {
		if !c.same(a[i], b[i]) {
			return false
		}
	}
	return true
}

func codeSlots(function lisp.Value) []lisp.Value {
	slots := function.Slots()
	return slots[:min(len(slots), lisp.FuncConstants+1)]
}

func entries(table *lisp.HashTable) (list []lisp.Value) {
	for key, value := range table.All {
		list = append(list, key, value)
	}
	return list
}

// isDocPlace reports whether v was read from (#$ . OFFSET).
func isDocPlace(v lisp.Value) bool {
	return v.Cdr().IsFixnum() && v.Car().IsString() && bytes.Contains(v.Car().Str().Bytes(), []byte(".el"))
}
