package stepper

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Origin goes back to the instruction that made a value. What is "", a slot such
// as "2" or "$2", or the name of an argument or a variable. For "" it is the top
// of the stack or, at a varref that Origin led to, the variable.
func (s *Session) Origin(what string) error {
	f, _ := s.selectedFrame()
	slot, err := strconv.Atoi(strings.TrimPrefix(what, "$"))
	if what == "" || what == "$" {
		slot, err = len(stackOf(f))-1, nil
	}
	if what == "" && f.Kind == vm.CodeFrame && (s.traced || slot < 0) {
		switch in := f.Code.Instructions()[f.Index]; {
		case in.Op == bytecode.VarRef:
			return s.originOfVariable(constantsOf(f)[in.Operand].Name())
		case in.Pops() == 0:
			s.stop.Notes = []string{"the chain ends here: this instruction takes nothing from the stack"}
			return nil
		}
	}
	if err == nil {
		return s.originOfSlot(slot)
	}
	for _, l := range s.run.locals(f) {
		if l.name == what && l.slot >= 0 {
			return s.originOfSlot(l.slot)
		}
	}
	return s.originOfVariable(what)
}

// The sources of a value that are not the clock of an instruction.
const (
	beforeTrace = -1 - iota // it was there when tracing began
	fromSource              // interpreted code or a primitive made it, with no compiled caller
)

func (s *Session) originOfSlot(slot int) error {
	f, ok := s.selectedFrame()
	if !ok {
		return errNoFrame
	} else if slot < 0 || slot >= len(stackOf(f)) {
		return fmt.Errorf("the stack has no slot $%d", max(slot, 0))
	}
	value := s.run.preview(stackOf(f)[slot])
	s.prepare()
	source, err := s.traceSlot(s.selected, slot)
	if err != nil {
		return err
	}
	if source < 0 {
		s.stop.Notes = []string{value + " was not made by byte-code in this run: it came from the expression that was called"}
		return nil
	}
	return s.arriveAtOrigin(instructionAt(s.run.phase, source), value+" came from here")
}

func (s *Session) arriveAtOrigin(at moment, note string) error {
	if err := s.seek(at); err != nil {
		return err
	}
	s.settle(Stepped)
	s.note("%s", note)
	s.traced = true
	return nil
}

// traceSlot replays the run, following where each value on each stack was made.
// Most are young, so it first tries with only the last stretch.
func (s *Session) traceSlot(frame, slot int) (source int64, err error) {
	const stretch = 1 << 16
	now := s.run.here().moment
	for _, from := range []int64{max(s.run.base, now.Clock-stretch), s.run.base} {
		t := provenance{complete: from == s.run.base}
		g := goalAt(now)
		g.from = from
		g.reached = func(r *run, p *point) bool {
			if p.phase == now.phase && p.isInstruction() && p.Clock >= from && r.active {
				t.observe(r.m)
			}
			if p.before(now) {
				return false
			}
			source = t.sourceOf(r.m, frame, slot)
			return true
		}
		if err = s.survey(g); err != nil || source != beforeTrace || t.complete {
			break
		}
	}
	return source, err
}

// provenance shadows the stack of each compiled frame with the sources of its values.
type provenance struct {
	frames   []shadow // by index in the machine
	complete bool     // tracing began with the run
	last     int      // the frame of the latest instruction
}

type shadow struct {
	entered int64
	code    *vm.Code
	sources []int64
	// The instruction that the frame last began.
	index    int
	clock    int64
	operands []lisp.Value
}

// observe accounts for the top frame's last instruction, and notes its next.
func (t *provenance) observe(m *vm.Machine) {
	top := m.Depth() - 1
	f := m.Frame(top)
	for len(t.frames) <= top {
		t.frames = append(t.frames, shadow{})
	}
	if sh := &t.frames[top]; sh.code == f.Code && sh.entered == f.Entered {
		t.finish(top, f)
	} else {
		sh.entered, sh.code, sh.sources = f.Entered, f.Code, sh.sources[:0]
		for slot := range f.Stack {
			sh.sources = append(sh.sources, t.passed(m, top, slot))
		}
	}
	sh := &t.frames[top]
	sh.index, sh.clock, t.last = f.Index, m.Clock(), top
	sh.operands = append(sh.operands[:0], f.Stack[len(f.Stack)-f.Code.Instructions()[f.Index].Pops():]...)
}

// of returns the shadow of the frame at an index, if tracing has seen it.
func (t *provenance) of(m *vm.Machine, frame int) *shadow {
	if f := m.Frame(frame); frame < len(t.frames) && f.Kind == vm.CodeFrame && t.frames[frame].code == f.Code && t.frames[frame].entered == f.Entered {
		return &t.frames[frame]
	}
	return nil
}

// passed returns the source of a slot of a frame that has just been entered.
func (t *provenance) passed(m *vm.Machine, frame, slot int) int64 {
	f, caller := m.Frame(frame), frame-1
	for caller >= 0 && m.Frame(caller).Kind != vm.CodeFrame {
		caller--
	}
	if f.Kind == vm.CodeFrame && f.Entered != m.Clock() || caller >= 0 && t.of(m, caller) == nil {
		return beforeTrace
	} else if caller < 0 {
		return fromSource
	}
	// Each funcall or apply on the way takes one operand, the function, off the front.
	sh, operand := t.of(m, caller), frame-caller+slot
	for i := caller + 1; i < frame; i++ {
		if !forwards(m.Frame(i).Callee) {
			return sh.clock
		}
	}
	if operand >= len(sh.operands) || sh.operands[operand] != stackOf(f)[slot] {
		return sh.clock
	}
	return sh.sources[len(sh.sources)-len(sh.operands)+operand]
}

// forwards reports whether a function hands on its arguments and its result.
func forwards(callee lisp.Value) bool { return callee.Name() == "funcall" || callee.Name() == "apply" }

// finish applies the last instruction of a frame, which is now at its next one.
func (t *provenance) finish(frame int, f vm.Frame) {
	sh := &t.frames[frame]
	in, top := f.Code.Instructions()[sh.index], len(sh.sources)-1
	made := sh.clock
	switch {
	case f.Index != sh.index+1 && in.Op != bytecode.Switch && in.Op.Operand() != bytecode.TargetOperand, t.thrown(frame, f):
		made = t.exitSource(f)
	case in.Op == bytecode.StackRef || in.Op == bytecode.Dup:
		made = sh.sources[top-int(in.Operand)]
	case in.Op == bytecode.DiscardNPreserveTOS:
		made = sh.sources[top]
	case in.Op == bytecode.StackSet:
		sh.sources[top-int(in.Operand)] = sh.sources[top]
		fallthrough
	case in.Pushes() == 0:
		sh.sources = sh.sources[:len(f.Stack)]
		return
	case in.Op == bytecode.Call && t.last > frame:
		if callee := &t.frames[t.last]; callee.returns(f) && (t.last == frame+1 || forwards(sh.operands[0])) {
			made = callee.sources[len(callee.sources)-1]
		}
	}
	sh.sources = append(sh.sources[:len(f.Stack)-1], made)
}

// returns reports whether the shadow's frame returned what is on top of f's stack.
func (sh *shadow) returns(f vm.Frame) bool {
	return sh.code.Instructions()[sh.index].Op == bytecode.Return && sh.operands[0] == f.Stack[len(f.Stack)-1]
}

// thrown reports whether a handler was reached that lies just after the call that left for it.
func (t *provenance) thrown(frame int, f vm.Frame) bool {
	sh := &t.frames[frame]
	in := f.Code.Instructions()[sh.index]
	return in.Op == bytecode.Call && len(f.Stack) != len(sh.sources)-in.Pops()+1
}

// exitSource returns the source of the value with which f has landed at a handler.
func (t *provenance) exitSource(f vm.Frame) int64 {
	sh := &t.frames[t.last]
	if n := len(sh.operands); n == 3 && sh.operands[0].Name() == "throw" && sh.operands[2] == f.Stack[len(f.Stack)-1] {
		return sh.sources[len(sh.sources)-1]
	}
	return sh.clock
}

func (t *provenance) sourceOf(m *vm.Machine, frame, slot int) int64 {
	if m.Frame(frame).Kind != vm.CodeFrame {
		return t.passed(m, frame, slot)
	}
	if sh := t.of(m, frame); sh != nil && slot < len(sh.sources) {
		return sh.sources[slot]
	}
	return beforeTrace
}

// originOfVariable goes to the varset or varbind that gave a variable its value.
func (s *Session) originOfVariable(name string) error {
	symbol := s.run.symbol(name)
	if symbol == nil || s.run.m.ValueIn(symbol, s.run.m.Buffer()) == lisp.Unbound {
		return errors.New(name + " is no stack slot, and no variable with a value")
	}
	s.prepare()
	write, err := s.lastWrite(name)
	if err != nil {
		return err
	}
	value := s.run.preview(s.run.m.ValueIn(symbol, s.run.m.Buffer()))
	switch write {
	case beforeTrace:
		s.stop.Notes = []string{fmt.Sprintf("nothing in this run set or bound it: %s is %s", value, s.run.whichValue(symbol))}
	case fromSource:
		s.stop.Notes = []string{fmt.Sprintf("%s got %s from the expression that was called, not from byte-code", name, value)}
	default:
		return s.arriveAtOrigin(instructionAt(s.run.phase, write), name+" got "+value+" here")
	}
	return nil
}

// lastWrite finds the clock of the change to a variable that is still in force.
func (s *Session) lastWrite(name string) (write int64, err error) {
	// For each of the variable's cells, the write under each binding, oldest first.
	writes := map[*text.Buffer][]int64{}
	now := s.run.here().moment
	g := goalAt(now)
	g.variable = name
	g.changed = func(r *run, e *vm.Event) {
		if r.phase != now.phase {
			return
		}
		source := int64(fromSource)
		if r.innermostCode(r.m.Depth()) >= 0 {
			source = e.Clock - 1
		}
		stack := writes[e.Buffer]
		if e.Operation.Name() != "let" {
			stack = stack[:max(0, len(stack)-1)]
		}
		if e.Operation.Name() != "unlet" {
			stack = append(stack, source)
		}
		writes[e.Buffer] = stack
	}
	g.reached = func(r *run, p *point) bool {
		if p.before(now) {
			return false
		}
		where := r.m.Buffer()
		if symbol := r.symbol(name); where != nil && symbol != nil && where.Locals.Find(symbol.Base()) == nil {
			where = nil
		}
		stack := slices.Insert(writes[where], 0, beforeTrace)
		write = stack[len(stack)-1]
		return true
	}
	err = s.survey(g)
	return write, err
}
