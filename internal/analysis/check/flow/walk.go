package flow

import (
	"slices"

	"elcdbg/disasm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Entry is what is known when a code object starts.
type Entry struct {
	Guards *Guard
	// Captured stands for the first constants of a closure.
	Captured []*Value
}

// state is what is known before an instruction.
type state struct {
	// slots holds the variables that the code binds or sets, and then the stack.
	slots  []*Value
	guards *Guard
	scopes *scope
}

// scope is an open binding or handler.
type scope struct {
	slot    int // of the variable, or -1
	handler bool
	guards  *Guard // outside the handler
	outer   *scope
}

type walker struct {
	Entry
	code         disasm.Code
	instructions []bytecode.Instruction
	depths       []int32
	visit        func(Step)

	variables map[lisp.Value]int // their slots
	loops     map[int]int        // from the first instruction of each loop to its last
	waiting   []*state           // by instruction
	done      []bool
	late      []int // instructions that only a jump backwards has reached
	// patience is the work that may yet go into copying stacks and scanning loops,
	// which contrived code could make quadratic.
	patience int
}

// Walk verifies code for a major version of Emacs and, if it is sound, visits
// each of its steps once.
func Walk(code disasm.Code, version int, entry Entry, visit func(Step)) *bytecode.Fault {
	instructions, layout, fault := code.Verify(version)
	if fault != nil {
		return fault
	}
	w := walker{
		Entry: entry, code: code, instructions: instructions, depths: layout.Depths, visit: visit,
		waiting: make([]*state, len(instructions)), done: make([]bool, len(instructions)),
		patience: 1<<16 + 256*len(instructions),
	}
	w.waiting[0], w.late = w.start(layout.Peak), []int{0}
	for len(w.late) > 0 {
		first := w.late[0]
		w.late = w.late[1:]
		w.sweep(first)
	}
	return nil
}

// start finds the variables and the loops, and returns the state on entry.
func (w *walker) start(peak int) *state {
	var slots []*Value
	track := func(variable lisp.Value, v *Value) {
		if w.variables == nil {
			w.variables = map[lisp.Value]int{}
		}
		if _, known := w.variables[variable]; !known {
			w.variables[variable], slots = len(slots), append(slots, v)
		}
	}
	bind := func(variable lisp.Value, v *Value) {
		track(variable, v)
		w.visit(Step{Action: Bind, Value: &Value{Kind: Variable, Name: variable.Name(), Symbolic: variable}})
	}
	for variable := range w.code.Args.Items {
		if name := variable.Name(); name != "" && name[0] != '&' {
			bind(variable, &Value{Kind: Argument, Index: len(slots)})
		}
	}
	for i, in := range w.instructions {
		switch {
		case w.depths[i] == bytecode.Unreachable:
		case in.Op == bytecode.VarBind:
			bind(w.code.Constants[in.Operand], unknown)
		case in.Op == bytecode.VarSet:
			track(w.code.Constants[in.Operand], unknown)
		case in.Op.Operand() == bytecode.TargetOperand && in.Operand <= in.PC:
			if w.loops == nil {
				w.loops = map[int]int{}
			}
			first, _ := bytecode.IndexOf(w.instructions, int(in.Operand))
			w.loops[first] = i
		}
	}
	slots = slices.Grow(slots, peak)
	for i := range int(w.depths[0]) {
		slots = append(slots, &Value{Kind: Argument, Index: i})
	}
	return &state{slots: slots, guards: w.Guards}
}

// sweep goes forwards through all that can be reached from an instruction. One
// pass is enough, as a loop starts by forgetting what it will change.
func (w *walker) sweep(first int) {
	var s *state
	for i := first; i < len(w.instructions) && w.patience > 0; i++ {
		if w.patience--; w.done[i] {
			s = nil
		} else if s = join(s, w.waiting[i]); s != nil {
			w.done[i], w.waiting[i] = true, nil
			if last, loops := w.loops[i]; loops {
				w.widen(s, i, last)
			}
			if !w.step(s, w.instructions[i]) {
				s = nil
			}
		}
	}
}

// join merges b into a. Either may be nil.
func join(a, b *state) *state {
	if a == nil {
		return b
	}
	if b != nil {
		for i, v := range b.slots {
			a.slots[i] = either(a.slots[i], v)
		}
		a.guards = meet(a.guards, b.guards)
	}
	return a
}

// widen makes room for other values in each slot that a loop stores into.
func (w *walker) widen(s *state, first, last int) {
	w.patience -= last - first + len(s.slots)
	widened := make([]bool, len(s.slots))
	for i := first; i <= last; i++ {
		in, top := w.instructions[i], len(w.variables)+int(w.depths[i])
		slot := len(s.slots)
		switch {
		case w.depths[i] == bytecode.Unreachable:
		case in.Op == bytecode.VarSet:
			slot = w.variables[w.code.Constants[in.Operand]]
		case in.Op == bytecode.StackSet:
			slot = top - 1 - int(in.Operand)
		case in.Pushes() > 0:
			slot = top - in.Pops()
		}
		if slot < len(s.slots) && !widened[slot] {
			s.slots[slot], widened[slot] = either(s.slots[slot], unknown), true
		}
	}
}

// jump passes a copy of s on to a pc, with other guards and with more pushed.
func (w *walker) jump(s *state, from bytecode.Instruction, pc int, guards *Guard, more ...*Value) {
	to, _ := bytecode.IndexOf(w.instructions, pc)
	if w.done[to] {
		return
	}
	w.patience -= len(s.slots) + guards.count()/8
	w.waiting[to] = join(w.waiting[to], &state{slots: slices.Concat(s.slots, more), guards: guards, scopes: s.scopes})
	if pc <= int(from.PC) {
		w.late = append(w.late, to)
	}
}

// neverReturn are the functions after which a path ends.
var neverReturn = setOf("signal error user-error throw")

// step applies an instruction to s, and reports whether the next one follows.
func (w *walker) step(s *state, in bytecode.Instruction) bool {
	pc, n, top := int(in.PC), int(in.Operand), len(s.slots)
	base := top - in.Pops()
	popped, pushed, follows := s.slots[base:], unknown, in.Op.FallsThrough()
	s.slots = s.slots[:base]
	switch in.Op {
	case bytecode.Constant:
		if n < len(w.Captured) && w.code.Constants[n].IsSymbol() {
			pushed = w.Captured[n]
			break
		}
		pushed = &Value{Kind: Literal, Literal: w.code.Constants[n], PC: pc}
		w.visit(Step{Action: Push, Value: pushed, PC: pc, Guards: s.guards})
	case bytecode.Dup, bytecode.StackRef:
		pushed = s.slots[top-1-n]
	case bytecode.StackSet:
		s.slots[:top][top-1-n] = popped[0]
	case bytecode.DiscardNPreserveTOS:
		pushed = popped[n]
	case bytecode.VarRef, bytecode.VarSet, bytecode.VarBind:
		pushed = w.variable(s, in, popped)
	case bytecode.Call:
		callee := popped[0]
		pushed = &Value{Kind: Result, Name: callee.Symbol(), Args: slices.Clone(popped[1:]), PC: pc}
		w.visit(Step{Action: Call, Value: pushed, PC: pc, From: callee.PC, Callee: callee, Guards: s.guards})
		follows = !neverReturn[pushed.Name]
	case bytecode.Return:
		w.visit(Step{Action: Return, Value: popped[0], PC: pc, Guards: s.guards})
	default:
		if name := in.Op.Function(); name != "" {
			pushed = &Value{Kind: Result, Name: name, Args: slices.Clone(popped), PC: pc}
			w.visit(Step{Action: Call, Value: pushed, PC: pc, From: pc, Guards: s.guards})
		} else {
			w.control(s, in, popped)
		}
	}
	if in.Pushes() > 0 {
		s.slots = append(s.slots, pushed)
	}
	return follows
}

func (w *walker) variable(s *state, in bytecode.Instruction, stored []*Value) *Value {
	symbol := w.code.Constants[in.Operand]
	v, action := &Value{Kind: Variable, Name: symbol.Name(), Symbolic: symbol, PC: int(in.PC)}, Read
	slot, tracked := w.variables[symbol]
	switch in.Op {
	case bytecode.VarSet:
		action, s.slots[slot] = Write, stored[0]
	case bytecode.VarBind:
		action, s.slots[slot] = Store, stored[0]
		s.scopes = &scope{slot: slot, outer: s.scopes}
	}
	if tracked {
		v.Args = []*Value{s.slots[slot]}
	}
	w.visit(Step{Action: action, Value: v, PC: v.PC, Guards: s.guards})
	return v
}

// control applies an instruction that jumps, or that opens or closes a scope.
func (w *walker) control(s *state, in bytecode.Instruction, popped []*Value) {
	target := int(in.Operand)
	switch in.Op {
	case bytecode.Goto:
		w.jump(s, in, target, s.guards)
	case bytecode.GotoIfNil, bytecode.GotoIfNotNil:
		w.jump(s, in, target, s.guards.After(popped[0], in.Op == bytecode.GotoIfNotNil))
		s.guards = s.guards.After(popped[0], in.Op == bytecode.GotoIfNil)
	case bytecode.GotoIfNilElsePop:
		w.jump(s, in, target, s.guards.After(popped[0], false), &Value{Kind: Literal, PC: int(in.PC)})
		s.guards = s.guards.After(popped[0], true)
	case bytecode.GotoIfNotNilElsePop:
		w.jump(s, in, target, s.guards.After(popped[0], true), popped[0])
		s.guards = s.guards.After(popped[0], false)
	case bytecode.Switch:
		w.dispatch(s, in, popped[0], popped[1])
	case bytecode.PushCatch, bytecode.PushConditionCase:
		outside := s.guards
		if in.Op == bytecode.PushConditionCase && catchesFaults(popped[0].Literal) {
			// The handler's code is often the other way to do the same thing.
			s.guards = s.guards.With(Handled, "", true)
		}
		w.jump(s, in, target, s.guards, unknown)
		s.scopes = &scope{slot: -1, handler: true, guards: outside, outer: s.scopes}
	case bytecode.PopHandler:
		if s.scopes != nil && s.scopes.handler {
			s.guards, s.scopes = s.scopes.guards, s.scopes.outer
		}
	case bytecode.Unbind:
		for n := in.Operand; n > 0 && s.scopes != nil; n, s.scopes = n-1, s.scopes.outer {
			if s.scopes.slot >= 0 {
				s.slots[s.scopes.slot] = unknown
			}
		}
	default:
		if in.Op.Binds() {
			s.scopes = &scope{slot: -1, outer: s.scopes}
		}
	}
}

func (w *walker) dispatch(s *state, in bytecode.Instruction, key, table *Value) {
	w.visit(Step{Action: Switch, Value: table, PC: int(in.PC), Guards: s.guards})
	matched := s.guards
	if tellsEnvironment(key, 1) {
		matched = matched.With(Environment, key.Name, true)
	}
	for _, pc := range table.Literal.HashTable().All {
		w.jump(s, in, pc.Int(), matched)
	}
}
