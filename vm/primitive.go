package vm

import (
	"fmt"
	"math"
	"slices"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Func is the body of a primitive. Missing optional arguments are nil. The slice
// lies on the machine's stack: do not change it or keep it. A special form gets
// one argument, the list of its forms.
type Func func(m *Machine, a []lisp.Value) (lisp.Value, error)

// Primitive is a function that Emacs writes in C.
type Primitive struct {
	Name     string
	Min, Max int // Max may be lisp.Many or lisp.Unevalled
	Body     Func
}

// Def returns a Primitive.
func Def(name string, least, most int, body Func) Primitive {
	return Primitive{name, least, most, body}
}

// Always returns the body of a primitive to which "emacs --batch" always answers v.
func Always(v lisp.Value) Func {
	return func(*Machine, []lisp.Value) (lisp.Value, error) { return v, nil }
}

// Family is a set of related primitives.
type Family struct {
	Name       string
	Primitives []Primitive
	// Facts are Lisp expressions, by name, that the user's Emacs evaluates when its
	// image is made. Machine.Fact gives their values.
	Facts map[string]string
	// Start, if set, runs once in each machine, before any Lisp.
	Start func(m *Machine) error
}

// Table is all the primitives. It never changes, so machines share it.
type Table struct {
	families []Family
	byName   map[string]*Primitive
	byOp     [256]*Primitive
}

// NewTable returns the table of the families' primitives and the special forms.
func NewTable(families ...Family) *Table {
	t := &Table{families: append([]Family{specialForms, callers}, families...), byName: make(map[string]*Primitive, 1500)}
	for _, family := range t.families {
		for i := range family.Primitives {
			p := &family.Primitives[i]
			t.byName[p.Name] = p
		}
	}
	for _, op := range bytecode.Ops() {
		t.byOp[op] = t.byName[op.Function()]
	}
	return t
}

// Families returns the table's families.
func (t *Table) Families() []Family { return slices.Clone(t.families) }

// body is what a lisp.Subr holds in one machine.
type body struct {
	run         Func
	slots       int // the arguments that run expects at least
	least, most int // the arguments that a call may have; none fits a special form
	trapped     bool
	leaf        leaf
}

func bodyOf(def lisp.Value) *body {
	if subr := def.Subr(); subr != nil {
		return subr.Body.(*body)
	}
	return nil
}

// Subr returns the one object for the primitive of that name, with the arity that
// the user's Emacs gives it. If the table lacks it, a call stops as unsupported.
func (m *Machine) Subr(name string, least, most int) *lisp.Subr {
	if s := m.subrs[name]; s != nil {
		return s
	}
	b := &body{trapped: m.trappedSubrs[name], least: least, most: most}
	if most == lisp.Many {
		b.most = math.MaxInt
	}
	if p := m.config.Table.byName[name]; p != nil {
		b.run, b.slots, b.leaf = p.Body, max(p.Max, p.Min), leaves[name]
	} else {
		b.run = func(*Machine, []lisp.Value) (lisp.Value, error) { return lisp.Nil, Unsupported(name, "") }
	}
	m.subrs[name] = &lisp.Subr{Name: name, Min: least, Max: most, Body: b}
	return m.subrs[name]
}

// DefineAll defines every primitive of the table, for a machine with no image.
func (m *Machine) DefineAll() {
	for _, family := range m.config.Table.families {
		for _, p := range family.Primitives {
			m.SetCell(m.Symbol(m.Intern(p.Name)), lisp.FunctionCell, m.Subr(p.Name, p.Min, p.Max).Value())
		}
	}
}

// CallPrimitive runs a primitive as C code would: with no frame, and whatever its
// symbol has been redefined to.
func (m *Machine) CallPrimitive(name string, args ...lisp.Value) (lisp.Value, error) {
	p := m.config.Table.byName[name]
	if p == nil {
		return lisp.Nil, Unsupported(name, "")
	}
	base := m.top
	m.push(lisp.Nil, args)
	v, err := p.Body(m, m.padded(base+1, len(args), p.Max))
	m.top = base
	return v, err
}

// padded returns the count arguments at the top of the stack, filled up with nil.
func (m *Machine) padded(first, count, slots int) []lisp.Value {
	for ; count < slots; count++ {
		m.stack[first+count] = lisp.Nil
	}
	m.top = first + count
	return m.stack[first:m.top:m.top]
}

// UnsupportedError says that the program needs something that this machine lacks.
// It is no Lisp error: nothing in the program can catch it.
type UnsupportedError struct {
	// Name is the primitive, and Detail, if any, the use of it that is missing.
	Name, Detail string
}

// Unsupported returns an UnsupportedError.
func Unsupported(name, detail string) error { return &UnsupportedError{name, detail} }

// Error names the primitive.
func (e *UnsupportedError) Error() string {
	if e.Detail == "" {
		return "unsupported: " + e.Name
	}
	return fmt.Sprintf("unsupported: %s (%s)", e.Name, e.Detail)
}

var symHashTableTest = lisp.Known("hash-table-test")

func (m *Machine) findHashTest(name lisp.Value) (*lisp.HashTest, error) {
	functions := m.Get(name, symHashTableTest)
	if !functions.Cdr().IsCons() {
		return nil, lisp.ErrorWith("Invalid hash table test", name)
	}
	equal, hash := functions.Car(), functions.Nth(1)
	return &lisp.HashTest{
		Hash: func(key lisp.Value) (uint64, error) {
			v, err := m.Call(hash, key)
			return uint64(m.Hash(symEqual, v).Int64()), err
		},
		Equal: func(a, b lisp.Value) (bool, error) {
			v, err := m.Call(equal, a, b)
			return v.IsTrue(), err
		},
	}, nil
}
