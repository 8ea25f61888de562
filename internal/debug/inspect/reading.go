package inspect

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
	"elcdbg/vm/text"
)

// Global is the scope with no lexical variables.
var Global = Scope{env: lisp.List(lisp.T)}

// A Reading is the value of an expression, and all that was read in order to get it.
// The value stays the same until one of those things changes.
type Reading struct {
	// Shown is the value cut short, or else why there is none.
	Shown  string
	Failed bool
	// Differs says that the value is not that of the reading before. Before and After then
	// show both, or the part in which they differ.
	Differs       bool
	Before, After string

	// Variables are the names of the dynamic ones.
	Variables []string
	// Other says that it depends on more than variables and data, such as on a buffer.
	Other bool

	m       *vm.Machine
	pattern *Pattern
	printed string
	whole   map[lisp.Value]bool         // objects of which any part counts
	places  map[lisp.Value][]lisp.Value // the keys that count, of other objects
}

// The keys of the halves of a cons.
var (
	CarKey = lisp.Int(0)
	CdrKey = lisp.Int(1)
)

// Read evaluates expr, takes back what that did, and compares with an earlier reading, if any.
func (p *Program) Read(sc Scope, expr string, earlier *Reading) *Reading {
	m := p.M
	r := &Reading{m: m, whole: map[lisp.Value]bool{}, places: map[lisp.Value][]lisp.Value{}}
	err := p.Look(func() error {
		form, _ := loader.ReadExpression(m.Heap, expr) // Eval tells of an error.
		r.readSource(form)
		m.SetHook(r.hear)
		m.Observe(vm.Entered | vm.Interpreted)
		m.SetAlarm(0)
		v, err := sc.Eval(m, expr)
		if m.SetHook(nil); err != nil {
			return err
		}
		r.readWhole(v)
		if earlier != nil && earlier.pattern != nil && earlier.pattern.Matches(v) {
			r.Shown, r.pattern, r.printed = earlier.Shown, earlier.pattern, earlier.printed
		} else {
			r.Shown, r.pattern, r.printed = p.Preview(v), PatternOf(v), p.Spell(v)
		}
		return nil
	})
	if errors.Is(err, vm.ErrInterrupted) && earlier != nil {
		earlier.Differs = false
		return earlier
	} else if err != nil {
		r.Shown, r.Failed = Void, true
		if !strings.HasPrefix(err.Error(), "(void-variable ") {
			r.Shown = "an error, " + err.Error()
		}
		r.printed, r.Other = r.Shown, r.Other || strings.HasPrefix(err.Error(), "(void-function ")
	}
	if r.Differs = earlier != nil && r.pattern != earlier.pattern; r.Differs {
		r.Before, r.After = Contrast(earlier.printed, r.printed)
	}
	return r
}

// Touches reports whether a change may alter the value.
func (r *Reading) Touches(c *lisp.Change) bool {
	if r.Other && (c.Object.IsNil() || c.Object.Is(lisp.KindObject)) || r.whole[c.Object] {
		return true
	}
	keys, read := r.places[c.Object]
	return read && (c.Key == lisp.Unbound || slices.ContainsFunc(keys, func(key lisp.Value) bool { return SameKey(r.m.Heap, c.Object, key, c.Key) }))
}

// SameKey reports whether two keys may name the same place of an object.
func SameKey(h *lisp.Heap, object, a, b lisp.Value) bool {
	if table := object.HashTable(); a != b && table != nil && table.Test().Name() != "eq" {
		same, _ := h.Equal(a, b) // One that is too deep for that is another.
		return same || table.HasCustomTest()
	}
	return a == b
}

// Places shows visit each place of data that was read, with what it holds now.
func (r *Reading) Places(visit func(object, key, v lisp.Value)) {
	for object := range r.whole {
		if table := object.HashTable(); table != nil {
			table.All(func(key, v lisp.Value) bool { visit(object, key, v); return true })
		} else if !object.Is(lisp.KindObject) {
			for i, v := range partsOf(nil, object) {
				visit(object, lisp.Int(i), v)
			}
		}
	}
	for object, keys := range r.places {
		for _, key := range keys {
			if v, ok := ValueAt(r.m, object, key); ok {
				visit(object, key, v)
			}
		}
	}
}

// ValueAt returns what a cons, an array or a table with a built-in test holds under a key.
func ValueAt(m *vm.Machine, object, key lisp.Value) (v lisp.Value, ok bool) {
	switch table := object.HashTable(); {
	case table != nil && !table.HasCustomTest():
		v, ok, _ = m.GetHash(table, key)
		return v, ok
	case object.IsCons() && key == CarKey:
		return object.Car(), true
	case object.IsCons():
		return object.Cdr(), true
	case key.IsNatural() && key.Int() < len(object.Slots()):
		return object.Slots()[key.Int()], true
	}
	return v, false
}

func (r *Reading) readPlace(object, key lisp.Value) {
	if keys := r.places[object]; object.IsTrue() && !slices.Contains(keys, key) {
		r.places[object] = append(keys, key)
	}
}

func (r *Reading) readWhole(root lisp.Value) {
	for todo := []lisp.Value{root}; len(todo) > 0; {
		v := todo[len(todo)-1]
		_, changes := v.Object().(lisp.Comparable)
		if todo = todo[:len(todo)-1]; (IsMutable(v) || changes) && !r.whole[v] && !v.Is(lisp.KindFunc) {
			r.whole[v], r.Other = true, r.Other || changes || v.Is(lisp.KindCharTable)
			todo = partsOf(todo, v)
		}
	}
}

func (r *Reading) readVariable(name lisp.Value) {
	if s := r.m.AsSymbol(name); s != nil && !s.Has(lisp.Constant) {
		r.readPlace(s.Base().Value(), lisp.Int(lisp.ValueCell))
		// Which value counts depends on the current buffer.
		if r.Other = r.Other || s.Base().Has(lisp.Localized); !slices.Contains(r.Variables, s.Name()) {
			r.Variables = append(r.Variables, s.Name())
		}
	}
}

// readSource takes in the names in code that is interpreted, which reports no reads.
func (r *Reading) readSource(code lisp.Value) {
	var cycle lisp.Cycle
	if code.IsCons() && code.Car().IsSymbol() {
		if r.readPlace(code.Car(), lisp.Int(lisp.FunctionCell)); code.Car() == symQuote {
			return
		}
	}
	for ; code.IsCons() && !cycle.Meets(code); code = code.Cdr() {
		if part := code.Car(); !part.IsCons() {
			r.readVariable(part)
		} else if !r.whole[part] {
			r.whole[part] = true
			r.readSource(part)
		}
	}
	r.readVariable(code)
}

func (r *Reading) hear(e *vm.Event) error {
	m := r.m
	if e.Kind&(vm.Instruction|vm.Entered|vm.Interpreted) == 0 {
		return e.Err
	}
	f := m.Frame(m.Depth() - 1)
	def, _ := m.Indirect(f.Callee)
	switch {
	case e.Kind == vm.Interpreted:
		r.readSource(lisp.Cons(def, lisp.List(def.Slots()...)))
	case e.Kind == vm.Entered && def.Subr() != nil:
		r.readCall(def.Subr().Name, f.Args)
	case e.Kind == vm.Instruction:
		in := f.Code.Instructions()[f.Index]
		if operands := f.Stack[len(f.Stack)-in.Pops():]; in.Op == bytecode.VarRef {
			r.readVariable(ConstantsOf(f)[in.Operand])
		} else if in.Op == bytecode.Call && operands[0].IsSymbol() {
			r.readPlace(operands[0], lisp.Int(lisp.FunctionCell))
		} else if name := in.Op.Function(); name != "" {
			r.readCall(name, operands)
		}
	}
	return nil
}

// familyOf gives the family of each primitive.
var familyOf = sync.OnceValue(func() map[string]string {
	families := map[string]string{}
	for _, family := range vm.NewTable(primitives.Families()...).Families() {
		for _, p := range family.Primitives {
			families[p.Name] = family.Name
		}
	}
	return families
})

// readCall takes in what a primitive reads of its arguments, or else more than that.
func (r *Reading) readCall(name string, args []lisp.Value) {
	switch name {
	case "cons", "list", "vector", "record", "funcall", "identity", "eq", "eql", "null", "not", "type-of", "cl-type-of", "signal",
		"atom", "consp", "listp", "nlistp", "symbolp", "stringp", "vectorp", "recordp", "arrayp", "sequencep", "hash-table-p", "functionp":
	case "car", "car-safe":
		r.readPlace(args[0], CarKey)
	case "cdr", "cdr-safe":
		r.readPlace(args[0], CdrKey)
	case "gethash":
		r.readWhole(args[0])
		r.readPlace(args[1], args[0])
	case "length", "safe-length":
		r.readSpine(args[0], lisp.MaxFixnum)
	case "nth", "nthcdr":
		r.readPlace(r.readSpine(args[1], args[0].Int()), CarKey)
	case "aref", "elt":
		if r.Other = r.Other || args[0].Is(lisp.KindCharTable); args[0].IsCons() {
			r.readPlace(r.readSpine(args[0], args[1].Int()), CarKey)
		} else {
			r.readPlace(args[0], args[1])
		}
	case "overlay-get", "overlay-properties":
		if o, ok := lisp.As[*text.Overlay](args[0]); ok {
			r.whole[args[0]] = true
			r.readWhole(o.Plist)
		}
	default:
		r.readAll(name, args)
	}
}

// readSpine takes in the first n links of a list, and returns what follows them.
func (r *Reading) readSpine(list lisp.Value, n int) lisp.Value {
	var cycle lisp.Cycle
	for ; n > 0 && list.IsCons() && !cycle.Meets(list); n, list = n-1, list.Cdr() {
		r.readPlace(list, CdrKey)
	}
	return list
}

func (r *Reading) readAll(name string, args []lisp.Value) {
	family := familyOf()[name]
	r.Other = r.Other || !slices.Contains([]string{"lists", "numbers", "strings", "tables", "symbols", "callers", "control"}, family)
	for _, arg := range args {
		if s := r.m.AsSymbol(arg); s != nil && family == "symbols" {
			r.whole[s.Value()] = arg.IsTrue()
			r.readVariable(arg)
			arg = r.m.Cell(s, lisp.PlistCell)
		}
		r.readWhole(arg)
	}
}
