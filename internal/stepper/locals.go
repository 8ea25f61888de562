package stepper

import (
	"elcdbg/disasm"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A local is a name by which an expression can use a value of a frame.
type local struct {
	name  string
	slot  int // or -1 if it is no longer on the stack
	value lisp.Value
}

// locals names the values of a frame. The compiler reuses an argument's slot
// after its last use; the name then stands for what was passed.
func (r *run) locals(f vm.Frame) []local {
	if f.Kind != vm.CodeFrame {
		return nil
	}
	layout := r.layoutOf(f)
	parameters, kept := layout.parameters, min(layout.kept[f.Index], len(f.Stack))
	list := make([]local, len(parameters))
	for i, name := range parameters {
		switch list[i] = (local{name: name, slot: -1}); {
		case i < kept:
			list[i].slot, list[i].value = i, f.Stack[i]
		case i >= len(f.Args):
		case i == len(parameters)-1 && hasRest(f.Func):
			list[i].value = lisp.List(f.Args[i:]...)
		default:
			list[i].value = f.Args[i]
		}
	}
	return list
}

func hasRest(f *lisp.Func) bool { return f.Slots()[lisp.FuncArgs].Int()&128 != 0 }

// keptSlots returns, for each instruction of a frame's code, how many of the first
// slots nothing can have popped on the way there.
func keptSlots(f vm.Frame, slots int) []int {
	type state struct{ index, depth, kept int }
	instructions := f.Code.Instructions()
	kept, seen := make([]int, len(instructions)), make([]bool, len(instructions))
	for todo := []state{{0, slots, slots}}; len(todo) > 0; {
		at := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if at.index >= len(instructions) || seen[at.index] && kept[at.index] <= at.kept {
			continue
		}
		kept[at.index], seen[at.index] = at.kept, true
		in := instructions[at.index]
		next := state{at.index + 1, at.depth - in.Pops() + in.Pushes(), max(0, min(at.kept, at.depth-in.Pops()))}
		if in.Op.FallsThrough() {
			todo = append(todo, next)
		}
		if in.Op == bytecode.GotoIfNilElsePop || in.Op == bytecode.GotoIfNotNilElsePop || in.Op.PushesHandler() {
			next.depth++
		}
		for _, pc := range jumpTargets(f, at.index) {
			next.index, _ = bytecode.IndexOf(instructions, pc)
			todo = append(todo, next)
		}
	}
	return kept
}

func jumpTargets(f vm.Frame, index int) (pcs []int) {
	instructions := f.Code.Instructions()
	switch in := instructions[index]; {
	case in.Op.Operand() == bytecode.TargetOperand:
		return []int{int(in.Operand)}
	case in.Op == bytecode.Switch && index > 0 && instructions[index-1].Op == bytecode.Constant:
		if table := constantsOf(f)[instructions[index-1].Operand].HashTable(); table != nil {
			for _, pc := range table.All {
				pcs = append(pcs, pc.Int())
			}
		}
	}
	return pcs
}

// layout is what is known of the stack of some code without running it.
type layout struct {
	parameters []string // the names of the slots in which it gets its arguments
	kept       []int    // see keptSlots
}

func (r *run) layoutOf(f vm.Frame) layout {
	l, known := r.layouts[f.Code]
	if !known {
		code, _ := disasm.CodeOf(f.Func.Value())
		l.parameters = code.ArgNames(r.doc(code))
		l.kept = keptSlots(f, len(l.parameters))
		r.layouts[f.Code] = l
	}
	return l
}
