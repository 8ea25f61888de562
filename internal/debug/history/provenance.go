package history

import (
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// provenance shadows the stack of each compiled frame with the sources of its values.
type provenance struct {
	frames []shadow // by index in the machine
	last   int      // the frame of the latest instruction
	exit   int64    // the source of what the latest throw or signal carries

	thread int
	parked map[int]provenance // the other threads'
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

func (t *provenance) observe(m *vm.Machine, p *Point) {
	if p.Thread != t.thread {
		if t.parked == nil {
			t.parked = map[int]provenance{}
		}
		parked := t.parked
		parked[t.thread] = *t
		*t = parked[p.Thread]
		t.thread, t.parked = p.Thread, parked
	}
	switch top := m.Depth() - 1; {
	case p.IsInstruction():
		t.step(m, top)
	case p.Kind == vm.Thrown && len(m.Frame(top).Args) == 2:
		t.exit = t.passed(m, top, 1)
	case p.Kind == vm.Thrown || p.Kind == vm.Signalled:
		t.exit = m.Clock() - 1
	}
}

// step accounts for the top frame's last instruction, and notes its next.
func (t *provenance) step(m *vm.Machine, top int) {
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
		return BeforeTrace
	} else if caller < 0 {
		return FromSource
	}
	// Each funcall or apply on the way takes one operand, the function, off the front.
	sh, operand := t.of(m, caller), frame-caller+slot
	for i := caller + 1; i < frame; i++ {
		if !forwards(m.Frame(i).Callee) {
			return sh.clock
		}
	}
	if operand >= len(sh.operands) || sh.operands[operand] != inspect.StackOf(f)[slot] {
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
	case f.Index != sh.index+1 && in.Op != bytecode.Switch && in.Op.Operand() != bytecode.TargetOperand:
		made = t.exit // It has landed at a handler.
	case in.Op == bytecode.StackRef || in.Op == bytecode.Dup:
		made = sh.sources[top-int(in.Operand)]
	case in.Op == bytecode.DiscardNPreserveTOS:
		made = sh.sources[top]
	case in.Op == bytecode.StackSet:
		sh.sources[top-int(in.Operand)] = sh.sources[top]
		fallthrough
	case in.Pushes() == 0:
		sh.resize(len(f.Stack))
		return
	case in.Op == bytecode.Call && t.last > frame:
		if callee := &t.frames[t.last]; callee.returns(f) && (t.last == frame+1 || forwards(sh.operands[0])) {
			made = callee.sources[len(callee.sources)-1]
		}
	}
	sh.resize(len(f.Stack) - 1)
	sh.sources = append(sh.sources, made)
}

// resize may have to add slots, as a handler can lie deeper than what left for it.
func (sh *shadow) resize(depth int) {
	for len(sh.sources) < depth {
		sh.sources = append(sh.sources, sh.clock)
	}
	sh.sources = sh.sources[:depth]
}

// returns reports whether the shadow's frame returned what is on top of f's stack.
func (sh *shadow) returns(f vm.Frame) bool {
	return sh.code.Instructions()[sh.index].Op == bytecode.Return && sh.operands[0] == f.Stack[len(f.Stack)-1]
}

func (t *provenance) sourceOf(m *vm.Machine, frame, slot int) int64 {
	if m.Frame(frame).Kind != vm.CodeFrame {
		return t.passed(m, frame, slot)
	}
	if sh := t.of(m, frame); sh != nil && slot < len(sh.sources) {
		return sh.sources[slot]
	}
	return BeforeTrace
}
