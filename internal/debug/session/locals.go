package session

import (
	"fmt"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A local is a name by which an expression can use a value of a frame.
type local struct {
	name  string
	slot  int        // or -1 if it has none of its own
	value lisp.Value // Unbound if the code does not keep it
	box   lisp.Value // the cons that holds it, if closures share it
	where srcmap.Where
}

// locals names the values of a frame. With no source map, only the arguments
// have names. The compiler reuses an argument's slot after its last use; the
// name then stands for what was passed.
func (r *run) locals(f vm.Frame) []local {
	if f.Kind != vm.CodeFrame {
		return nil
	}
	if code := r.sourceOf(f.Func).code; code != nil {
		return mappedLocals(f, code)
	}
	return r.arguments(f)
}

func (r *run) arguments(f vm.Frame) []local {
	if f.Kind != vm.CodeFrame {
		return nil
	}
	layout := r.layoutOf(f)
	kept := min(layout.kept[f.Index], len(f.Stack))
	list := make([]local, len(layout.parameters))
	for i, name := range layout.parameters {
		if i < kept {
			list[i] = local{name: name, slot: i, value: f.Stack[i], where: srcmap.InSlot}
		} else {
			list[i] = local{name: name, slot: -1, value: passed(f, i), where: srcmap.Passed}
		}
	}
	return list
}

// passed returns what the slot of an argument held on entry.
func passed(f vm.Frame, slot int) lisp.Value {
	switch descriptor := f.Func.Slots()[lisp.FuncArgs].Int(); {
	case slot >= len(f.Args):
		return lisp.Nil
	case slot == descriptor>>8: // It comes after the required and optional ones.
		return lisp.List(f.Args[slot:]...)
	}
	return f.Args[slot]
}

func mappedLocals(f vm.Frame, code *srcmap.Code) (list []local) {
	for _, v := range code.Locals(f.Index) {
		l := local{name: v.Name, slot: -1, value: lisp.Unbound, where: v.Where}
		switch v.Where {
		case srcmap.InSlot, srcmap.SameSlot:
			if v.Index >= len(f.Stack) { // A call in progress has taken it.
				l.where = srcmap.Nowhere
			} else if l.value = f.Stack[v.Index]; v.Where == srcmap.InSlot {
				l.slot = v.Index
			}
		case srcmap.Passed:
			l.value = passed(f, v.Index)
		case srcmap.Captured, srcmap.Invariant:
			if l.value = v.Value; v.Index >= 0 {
				l.value = constantsOf(f)[v.Index]
			}
		}
		if v.Boxed && l.value.IsCons() {
			l.box, l.value = l.value, l.value.Car()
		}
		list = append(list, l)
	}
	return list
}

// Local is a lexical variable of the selected frame.
type Local struct {
	Name  string
	Value string // or Unavailable
	Place string // such as "$2", "$2, boxed", "captured" or "constant"
}

// Unavailable stands for the value of a variable that the code does not keep.
const Unavailable = "#<not kept>"

func (r *run) viewLocals(f vm.Frame) (views []Local) {
	places := map[srcmap.Where]string{
		srcmap.Captured: "captured", srcmap.Passed: "as passed", srcmap.SameSlot: "same as another", srcmap.Invariant: "constant",
	}
	for _, l := range r.locals(f) {
		view := Local{Name: l.name, Value: Unavailable, Place: places[l.where]}
		if l.slot >= 0 {
			view.Place = "$" + strconv.Itoa(l.slot)
		}
		if l.value != lisp.Unbound {
			view.Value = r.preview(l.value)
		}
		view.Place += unless(l.box.IsNil(), ", boxed")
		views = append(views, view)
	}
	return views
}

// errNotKept is the error of using a variable whose value the code does not keep.
func errNotKept(name string) error {
	return fmt.Errorf("the compiled code does not keep %s here: it is unused, used up, or not captured by this closure", name)
}

// mentions reports whether evaluating a form may refer to a variable.
func mentions(form, variable lisp.Value, budget *int) bool {
	if *budget--; !form.IsCons() || form.Car() == symQuote || *budget < 0 {
		return form == variable
	}
	for tail := form; tail.IsCons() && *budget >= 0; tail = tail.Cdr() {
		if (tail != form || tail.Car().IsCons()) && mentions(tail.Car(), variable, budget) {
			return true
		}
	}
	return false
}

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
