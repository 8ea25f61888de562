package inspect

import (
	"fmt"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/source/srcmap"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A Local is a name by which an expression can use a value of a frame.
type Local struct {
	Name  string
	Slot  int        // or -1 if it has none of its own
	Value lisp.Value // Unbound if the code does not keep it
	Box   lisp.Value // the cons that holds it, if closures share it
	Where srcmap.Where
	// Constant is where a closure has it among its constants, counting from 1, or 0.
	Constant int
}

// Locals names the values of a frame. With no source map, only the arguments
// have names. The compiler reuses an argument's slot after its last use; the
// name then stands for what was passed.
func (p *Program) Locals(f vm.Frame) []Local {
	if def, _ := p.M.Indirect(f.Callee); f.Kind == vm.PrimitiveFrame && def.Subr() != nil {
		return p.primitiveArguments(def.Subr(), f.Args)
	}
	if f.Kind != vm.CodeFrame {
		return nil
	}
	if code := p.SourceOf(f.Func).Code; code != nil {
		return mappedLocals(f, code)
	}
	return p.arguments(f)
}

func (p *Program) arguments(f vm.Frame) []Local {
	if f.Kind != vm.CodeFrame {
		return nil
	}
	layout := p.layoutOf(f)
	kept := min(layout.kept[f.Index], len(f.Stack))
	list := make([]Local, len(layout.parameters))
	for i, name := range layout.parameters {
		if i < kept {
			list[i] = Local{Name: name, Slot: i, Value: f.Stack[i], Where: srcmap.InSlot}
		} else {
			list[i] = Local{Name: name, Slot: -1, Value: passed(f, i), Where: srcmap.Passed}
		}
	}
	return list
}

// primitiveArguments names those of a primitive as its doc string does.
func (p *Program) primitiveArguments(subr *lisp.Subr, args []lisp.Value) (list []Local) {
	names, known := p.usages[subr.Name]
	if !known {
		_, usage := disasm.SplitDoc(p.documentation(subr.Value()))
		names = strings.Fields(strings.ToLower(usage))
		p.usages[subr.Name] = names
	}
	rest := false
	for _, name := range names {
		if rest = rest || name == "&rest"; name[0] == '&' {
			continue
		}
		l := Local{Name: name, Slot: -1, Where: srcmap.Passed}
		if i := len(list); rest {
			l.Value = lisp.List(args[min(i, len(args)):]...)
		} else if i < len(args) {
			l.Value, l.Slot = args[i], i
		}
		list = append(list, l)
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

func mappedLocals(f vm.Frame, code *srcmap.Code) (list []Local) {
	for _, v := range code.Locals(f.Index) {
		l := Local{Name: v.Name, Slot: -1, Value: lisp.Unbound, Where: v.Where}
		switch v.Where {
		case srcmap.InSlot, srcmap.SameSlot:
			if v.Index >= len(f.Stack) { // A call in progress has taken it.
				l.Where = srcmap.Nowhere
			} else if l.Value = f.Stack[v.Index]; v.Where == srcmap.InSlot {
				l.Slot = v.Index
			}
		case srcmap.Passed:
			l.Value = passed(f, v.Index)
		case srcmap.Captured, srcmap.Invariant:
			if l.Value = v.Value; v.Index >= 0 {
				l.Value, l.Constant = ConstantsOf(f)[v.Index], v.Index+1
			}
		}
		if v.Boxed && l.Value.IsCons() {
			l.Box, l.Value = l.Value, l.Value.Car()
		}
		list = append(list, l)
	}
	return list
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
		if table := ConstantsOf(f)[instructions[index-1].Operand].HashTable(); table != nil {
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

func (p *Program) layoutOf(f vm.Frame) layout {
	l, known := p.layouts[f.Code]
	if !known {
		code, _ := disasm.CodeOf(f.Func.Value())
		l.parameters = code.ArgNames(p.Doc(code))
		l.kept = keptSlots(f, len(l.parameters))
		p.layouts[f.Code] = l
	}
	return l
}
