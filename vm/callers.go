package vm

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// callers are the primitives that call back the most. They keep their state on the
// machine's stack, not on Go's, so that GoOn can finish them.
var callers = Family{Name: "callers"}

// They refer to the table that holds them, so it is filled here.
func init() {
	mapping := func(name string, most int, kind mapKind) Primitive {
		return Def(name, 2, most, func(m *Machine, a []lisp.Value) (lisp.Value, error) { return m.mapOver(kind, a) })
	}
	callers.Primitives = []Primitive{
		Def("funcall", 1, lisp.Many, funcall),
		Def("apply", 1, lisp.Many, apply),
		Def("handler-bind-1", 1, lisp.Many, handlerBind),
		mapping("mapc", 2, forEffect),
		mapping("mapcar", 2, forList),
		mapping("mapcan", 2, forNconc),
		mapping("mapconcat", 3, forConcat),
		mapping("maphash", 2, forTable),
	}
}

func funcall(m *Machine, a []lisp.Value) (lisp.Value, error) {
	base, l := m.top, m.linkFor(a, toTail)
	m.push(a[0], a[1:])
	v, err := m.callPushed(base+1, len(a)-1, l)
	m.top = base
	return v, err
}

func apply(m *Machine, a []lisp.Value) (lisp.Value, error) {
	last, l := len(a)-1, m.linkFor(a, toTail)
	if last > 0 {
		return m.apply(a[0], a[1:last], a[last], l)
	}
	if !a[0].IsList() {
		return lisp.Nil, lisp.NotList(a[0])
	}
	return m.apply(a[0].Car(), nil, a[0].Cdr(), l)
}

// handlerBind leaves no work but what the leaving of its frame does too.
func handlerBind(m *Machine, a []lisp.Value) (lisp.Value, error) {
	if len(a)%2 == 0 {
		return lisp.Nil, lisp.Errorf("Trailing CONDITIONS without HANDLER in `handler-bind`")
	}
	l := m.linkFor(a, toTail)
	return m.HandlerBind(a[1:], func() (lisp.Value, error) { return m.apply(a[0], nil, lisp.Nil, l) })
}

// A mapKind says what becomes of the values that a mapping's function returns.
type mapKind int

const (
	forEffect mapKind = iota
	forTable
	forList
	forNconc
	forConcat
)

// The slots of a mapping's state.
const (
	mapKindSlot = iota
	mapLink
	mapFunction
	mapSequence
	mapSeparator
	mapRest    // of a list, from the element that is being mapped
	mapIndex   // of that element
	mapLength  // of the sequence when the mapping began
	mapResults // a list with room for them all
	mapLast    // its cell that was filled last
	mapSlots
)

var (
	symSequencep  = lisp.Known("sequencep")
	symHashTablep = lisp.Known("hash-table-p")
)

// mapOver calls a function on each element of a sequence, which that may shorten or
// change meanwhile, or on each entry of a table.
func (m *Machine) mapOver(kind mapKind, a []lisp.Value) (lisp.Value, error) {
	function, sequence, l := a[0], a[1], m.linkFor(a, toMap)
	n, err := m.mappedLength(kind, sequence)
	if err == nil && kind >= forList {
		const perResult = 3 * int(lisp.Slot) // a cons, and then perhaps a slot
		err = m.ReserveItems(n, perResult)
	}
	if err != nil {
		return lisp.Nil, err
	}
	state := [mapSlots]lisp.Value{
		mapKindSlot: lisp.Int(kind), mapLink: lisp.Int(l), mapFunction: function, mapSequence: sequence,
		mapSeparator: a[len(a)-1], mapRest: sequence, mapIndex: lisp.Int(0), mapLength: lisp.Int(n),
	}
	for ; kind >= forList && n > 0; n -= len(nils) {
		state[mapResults] = lisp.ListOnto(nils[:min(n, len(nils))], state[mapResults])
	}
	base := m.top
	m.push(state[0], state[1:])
	v, err := m.mapOn(base)
	m.top = base
	return v, err
}

var nils [16]lisp.Value

func (m *Machine) mappedLength(kind mapKind, sequence lisp.Value) (int, error) {
	switch {
	case kind == forTable && sequence.HashTable() == nil:
		return 0, lisp.WrongType(symHashTablep, sequence)
	case kind == forTable, sequence.Is(lisp.KindRecord) && m.Version < since.MapRefusesRecords:
		return 0, nil
	case sequence.IsList():
		return lisp.Length(sequence)
	case sequence.Is(lisp.KindCharTable):
		return 0, lisp.NotList(sequence)
	case sequence.Is(lisp.KindRecord):
		return 0, lisp.WrongType(symSequencep, sequence)
	}
	n, err := m.runOp(bytecode.Length, []lisp.Value{sequence})
	return n.Int(), err
}

// runOp runs the primitive that an opcode stands for, on arguments that are not on the stack.
func (m *Machine) runOp(op bytecode.Op, args []lisp.Value) (lisp.Value, error) {
	if p := m.config.Table.byOp[op]; p != nil {
		return p.Body(m, args)
	}
	return lisp.Nil, Unsupported(op.Function(), "")
}

func (m *Machine) mapState(base int) *[mapSlots]lisp.Value {
	return (*[mapSlots]lisp.Value)(m.stack[base:])
}

// mapOn goes on with the mapping whose state is at a slot of the stack.
func (m *Machine) mapOn(base int) (lisp.Value, error) {
	callee := base + mapSlots
	for {
		// The stack's slack has room for the call.
		state, call, count := m.mapState(base), m.stack[callee:][:3], 1
		switch sequence, i := state[mapSequence], state[mapIndex].Int(); {
		case sequence.Is(lisp.KindHashTable):
			if i, call[1], call[2] = sequence.HashTable().Next(i); i < 0 {
				return lisp.Nil, nil
			}
			state[mapIndex], count = lisp.Int(i), 2
		case i == state[mapLength].Int() || sequence.IsCons() && !state[mapRest].IsCons():
			return m.mapped(state)
		case sequence.IsCons():
			call[1] = state[mapRest].Car()
		case sequence.IsString():
			call[1] = lisp.Int(sequence.Str().At(i))
		case sequence.Is(lisp.KindBoolVector):
			call[1] = lisp.Bool(sequence.BoolVector().At(i))
		default:
			call[1] = sequence.Slots()[i]
		}
		call[0], m.top = state[mapFunction], callee+1+count
		v, err := m.callPushed(callee+1, count, link(state[mapLink].Int()))
		if err != nil {
			return lisp.Nil, err
		}
		keepResult(m.mapState(base), v)
	}
}

// mapAfter is mapOn once a call has returned v.
func (m *Machine) mapAfter(base int, v lisp.Value) (lisp.Value, error) {
	keepResult(m.mapState(base), v)
	return m.mapOn(base)
}

func keepResult(state *[mapSlots]lisp.Value, v lisp.Value) {
	state[mapRest], state[mapIndex] = state[mapRest].Cdr(), lisp.Int(state[mapIndex].Int()+1)
	if cell := state[mapResults]; cell.IsTrue() {
		if state[mapLast].IsTrue() {
			cell = state[mapLast].Cdr()
		}
		lisp.InitCar(cell, v)
		state[mapLast] = cell
	}
}

// mapped returns the result of a mapping that has made its last call.
func (m *Machine) mapped(state *[mapSlots]lisp.Value) (lisp.Value, error) {
	kind, separator, results := mapKind(state[mapKindSlot].Int()), state[mapSeparator], state[mapResults]
	if state[mapLast].Cdr().IsTrue() {
		lisp.InitCdr(state[mapLast], lisp.Nil)
	}
	switch kind {
	case forEffect:
		return state[mapSequence], nil
	case forList:
		return results, nil
	}
	separates := kind == forConcat && separator.IsTrue() && (m.Version < since.EmptySeparatorSkipped || !separator.IsString() || separator.Str().Len() > 0)
	parts := make([]lisp.Value, 0, state[mapIndex].Int())
	for result := range results.Items {
		if separates && len(parts) > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, result)
	}
	if kind == forNconc {
		return m.runOp(bytecode.Nconc, parts)
	}
	return m.runOp(bytecode.ConcatN, parts)
}

// mapAgain takes the result of the top frame, a callback that has nothing to undo, and
// starts it afresh for the next element. It does nothing unless that is of a list, and the
// call would be as the last.
func (m *Machine) mapAgain(f *frame, v lisp.Value) bool {
	state := m.mapState(int(f.args) - 1 - mapSlots)
	def, rest := m.quickDefinition(state[mapFunction]), state[mapRest].Cdr()
	if !rest.IsCons() || state[mapIndex].Int()+1 >= state[mapLength].Int() || def.Func() != f.fn ||
		!f.code.takesPlainly(1, m.trapEpoch) || int64(len(m.frames)) > m.maxDepth.Int64() || int(f.handlers) != len(m.handlers) {
		return false
	}
	keepResult(state, v)
	given := lisp.WindowOn(m.stack).From(offset(f.args))
	*given.At(0), f.entered, f.ip = rest.Car(), m.clock, 0
	f.code.passPlainly(given, lisp.Slot)
	return true
}
