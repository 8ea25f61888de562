package query

import (
	"slices"

	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A Lead says where an instruction has a value that is being followed, in a way that
// outlasts a replay.
type Lead struct {
	// Operand is the likely one, or -1, and Index the place in that, or -1 for itself.
	Operand, Index int
	// Sign is the value's, unless the lead is Exact.
	Sign  inspect.Sign
	Exact bool
}

// itemsOf returns the elements of a list or an array, or the values of a table.
func itemsOf(v lisp.Value) (items []lisp.Value) {
	if table := v.HashTable(); table != nil {
		for _, value := range table.All {
			items = append(items, value)
		}
	} else if v.IsCons() {
		items, _ = lisp.AppendItems(nil, v) // Any but a proper list has none.
	} else if !v.Is(lisp.KindFunc) {
		items = v.Slots()
	}
	return items
}

func leadTo(v lisp.Value, operands []lisp.Value) (Lead, bool) {
	return leadWhere(operands, func(other lisp.Value) bool { return other == v })
}

func leadWhere(operands []lisp.Value, test func(lisp.Value) bool) (Lead, bool) {
	for i, operand := range slices.Backward(operands) {
		if test(operand) {
			return Lead{Operand: i, Index: -1}, true
		}
	}
	for i, operand := range slices.Backward(operands) {
		if index := slices.IndexFunc(itemsOf(operand), test); index >= 0 {
			return Lead{Operand: i, Index: index}, true
		}
	}
	return Lead{}, false
}

// Follow returns the slot of the frame at an index that the lead means, or else -1 and,
// if the value is inside an operand, where.
func (l Lead) Follow(p *inspect.Program, frame int) (slot int, place Locator) {
	f := p.M.Frame(frame)
	operands := operandsOf(f)
	fits := func(v lisp.Value) bool { return l.Exact || inspect.SignOf(v) == l.Sign }
	if name, _ := callAt(p.M, f); name == "puthash" {
		l.Operand, l.Index = len(operands)-2, -1
	}
	holds := l.Operand >= 0 && l.Operand < len(operands)
	if holds && l.Index >= 0 {
		items := itemsOf(operands[l.Operand])
		holds = l.Index < len(items) && fits(items[l.Index])
	} else if holds {
		holds = fits(operands[l.Operand])
	}
	if !holds {
		if l, holds = leadWhere(operands, fits); !holds {
			return -1, nil
		}
	}
	if l.Index < 0 {
		return len(inspect.StackOf(f)) - len(operands) + l.Operand, nil
	}
	return -1, func(p *inspect.Program) (object, key lisp.Value, ok bool) {
		return placeIn(operandsOf(p.M.Frame(frame))[l.Operand], l.Index)
	}
}

// placeIn returns the place of the item at an index; see itemsOf.
func placeIn(sequence lisp.Value, index int) (object, key lisp.Value, ok bool) {
	if table := sequence.HashTable(); table != nil {
		for key := range table.All {
			if index--; index < 0 {
				return sequence, key, true
			}
		}
	} else if sequence.HasSlots() {
		return sequence, lisp.Int(index), index >= 0 && index < len(sequence.Slots())
	}
	cell := tailOf(sequence, index)
	return cell, inspect.CarKey, cell.IsCons()
}

func tailOf(list lisp.Value, n int) lisp.Value {
	var cycle lisp.Cycle
	for ; n > 0 && list.IsCons(); n, list = n-1, list.Cdr() {
		if cycle.Meets(list) {
			return lisp.Nil
		}
	}
	return list
}

// callAt returns the primitive that a frame is about to run, if any, and its arguments.
func callAt(m *vm.Machine, f vm.Frame) (name string, args []lisp.Value) {
	callee, args := f.Callee, operandsOf(f)
	if f.Kind == vm.CodeFrame {
		if op := f.Code.Instructions()[f.Index].Op; op != bytecode.Call {
			return op.Function(), args
		}
		callee, args = args[0], args[1:]
	}
	if def, _ := m.Indirect(callee); def.Subr() != nil {
		name = def.Subr().Name
	}
	return name, args
}

// PlaceRead returns the Locator of the element that the frame at an index is about to read.
// That finds none if the frame does something else, or there is no such element.
func PlaceRead(frame int) Locator {
	return func(p *inspect.Program) (object, key lisp.Value, ok bool) {
		f := p.M.Frame(frame)
		if f.Kind == vm.CodeFrame && f.Code.Instructions()[f.Index].Op == bytecode.Constant {
			index := int(f.Code.Instructions()[f.Index].Operand)
			return f.Func.Slots()[lisp.FuncConstants], lisp.Int(index), p.IsCaptured(inspect.CodeText(f.Func), index)
		}
		name, args := callAt(p.M, f)
		return placeRead(p, name, append(slices.Clone(args), lisp.Nil, lisp.Nil))
	}
}

func placeRead(p *inspect.Program, name string, a []lisp.Value) (object, key lisp.Value, ok bool) {
	switch name {
	case "car", "car-safe":
		return a[0], inspect.CarKey, a[0].IsCons()
	case "cdr", "cdr-safe":
		return a[0], inspect.CdrKey, a[0].IsCons()
	case "nth":
		return placeIn(a[1], a[0].Int())
	case "aref", "elt":
		return placeIn(a[0], a[1].Int())
	case "gethash":
		_, ok = inspect.ValueAt(p.M, a[1], a[0])
		return a[1], a[0], ok && a[1].HashTable() != nil
	case "get":
		if s := p.M.AsSymbol(a[0]); s != nil {
			a[0] = p.M.Cell(s, lisp.PlistCell)
		}
		fallthrough
	case "plist-get":
		return placeIn(p.M.PlistMember(a[0], a[1]), 1)
	case "assq", "assoc", "rassq", "rassoc", "memq", "member", "nthcdr":
		// These give a part of a list, so the question is where that was made.
		_ = p.Look(func() (err error) { // If it fails, so did the instruction.
			object, err = p.M.CallPrimitive(name, a[:len(a)-2]...)
			return err
		})
		return object, lisp.Unbound, object.IsCons()
	}
	return object, key, false
}

// InSlot returns the Locator of the making of the object in a slot of a frame.
func InSlot(frame, slot int) Locator {
	return func(p *inspect.Program) (object, key lisp.Value, ok bool) {
		object = inspect.StackOf(p.M.Frame(frame))[slot]
		return object, lisp.Unbound, inspect.IsMutable(object)
	}
}

// SlotRead returns the slot that holds what the frame at an index is about to look in, or -1.
func SlotRead(p *inspect.Program, frame int) int {
	f := p.M.Frame(frame)
	name, args := callAt(p.M, f)
	arg, reads := map[string]int{
		"aref": 0, "elt": 0, "plist-get": 0, "get": 0, "substring": 0, "nth": 1, "gethash": 1, "assq": 1, "assoc": 1,
	}[name]
	if !reads || arg >= len(args) {
		return -1
	}
	return len(inspect.StackOf(f)) - len(args) + arg
}
