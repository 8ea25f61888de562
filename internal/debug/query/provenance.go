package query

import (
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A source is where a value on a stack came from.
type source struct {
	kind  sourceKind
	clock int64
	// Of an element, its operand and its place in that; else a frame and a slot.
	where, index int32
}

type sourceKind uint8

const (
	interpreted sourceKind = iota // source code handed it over
	made                          // the instruction at the clock
	element                       // that instruction called a primitive, which took it from a sequence
	earlier                       // it was in that slot when tracing began
)

// provenance shadows the stack of each compiled frame of one thread with the sources of
// its values.
type provenance struct {
	frames []shadow // by index in the machine
	last   int      // the frame of the latest instruction
	exit   source   // of what the latest throw or signal carries
	// returned has what compiled code has given to other code.
	returned map[lisp.Value]source
	latest   lisp.Value
	// asked has the last list that an interactive form has returned, and when.
	asked   lisp.Value
	askedAt int64
}

type shadow struct {
	entered int64
	code    *vm.Code
	callee  lisp.Value
	sources []source
	// The instruction that the frame last began.
	index    int
	clock    int64
	operands []lisp.Value
}

// newProvenance begins with the frames that are in the middle of an instruction.
func newProvenance(m *vm.Machine, p *history.Point) *provenance {
	t := &provenance{frames: make([]shadow, m.Depth()), returned: map[lisp.Value]source{}}
	for i := range t.frames {
		f, began := m.Frame(i), m.Clock()
		if i+1 < m.Depth() {
			began = m.Frame(i + 1).Entered
		} else if p.IsInstruction() {
			break
		}
		if f.Kind == vm.CodeFrame {
			sh := &t.frames[i]
			sh.entered, sh.code, sh.callee = f.Entered, f.Code, f.Callee
			for slot := range f.Stack {
				sh.sources = append(sh.sources, source{kind: earlier, where: int32(i), index: int32(slot)})
			}
			sh.begin(f, began-1)
		}
	}
	return t
}

func (t *provenance) observe(m *vm.Machine, p *history.Point) {
	switch top := m.Depth() - 1; {
	case p.IsInstruction():
		t.step(m, top)
	case p.Kind == vm.Thrown && len(m.Frame(top).Args) == 2:
		t.exit = t.passed(m, top, 1)
	case p.Kind == vm.Thrown || p.Kind == vm.Signalled:
		t.exit = source{kind: made, clock: m.Clock() - 1}
	}
}

// step accounts for the top frame's last instruction, and notes its next.
func (t *provenance) step(m *vm.Machine, top int) {
	f := m.Frame(top)
	for len(t.frames) <= top {
		t.frames = append(t.frames, shadow{})
	}
	sh := &t.frames[top]
	if sh.code == f.Code && sh.entered == f.Entered {
		t.finish(top, f)
	} else {
		sh.entered, sh.code, sh.callee, sh.sources = f.Entered, f.Code, f.Callee, sh.sources[:0]
		for slot := range f.Stack {
			sh.sources = append(sh.sources, t.passed(m, top, slot))
		}
	}
	sh.begin(f, m.Clock())
	if t.last = top; sh.op() == bytecode.Return && (top == 0 || m.Frame(top-1).Kind != vm.CodeFrame) {
		t.latest, t.returned[sh.operands[0]] = sh.operands[0], sh.sources[len(sh.sources)-1]
		// Between the form and the command, call-interactively adds to the history.
		if t.latest.IsCons() && f.Callee.Name() != "add-to-history" && servesCommand(m, top) {
			t.asked, t.askedAt = t.latest, m.Clock()
		}
	}
}

// servesCommand reports whether call-interactively has called a frame, with no compiled code between.
func servesCommand(m *vm.Machine, frame int) bool {
	for frame--; frame >= 0 && m.Frame(frame).Kind != vm.CodeFrame; frame-- {
		if m.Frame(frame).Callee.Name() == "call-interactively" {
			return true
		}
	}
	return false
}

func (sh *shadow) begin(f vm.Frame, clock int64) {
	sh.index, sh.clock = f.Index, clock
	sh.operands = append(sh.operands[:0], operandsOf(f)...)
}

func (sh *shadow) op() bytecode.Op { return sh.code.Instructions()[sh.index].Op }

func (sh *shadow) own() source { return source{kind: made, clock: sh.clock} }

// operandsOf returns what a compiled frame's instruction takes, or the arguments of another.
func operandsOf(f vm.Frame) []lisp.Value {
	if f.Kind != vm.CodeFrame {
		return f.Args
	}
	return f.Stack[len(f.Stack)-f.Code.Instructions()[f.Index].Pops():]
}

// passed returns the source of a slot of a frame that has not been seen before.
func (t *provenance) passed(m *vm.Machine, frame, slot int) source {
	f := m.Frame(frame)
	if f.Kind == vm.CodeFrame && f.Entered != m.Clock() {
		return source{kind: earlier, where: int32(frame), index: int32(slot)}
	}
	v, caller, direct, handed := inspect.StackOf(f)[slot], frame-1, true, false
	for ; caller >= 0 && m.Frame(caller).Kind != vm.CodeFrame; caller-- {
		between := m.Frame(caller)
		if between.Callee.Name() == "call-interactively" && t.askedAt >= between.Entered {
			if items := itemsOf(t.asked); slot < len(items) && items[slot] == v {
				return source{element, t.askedAt, 0, int32(slot)}
			}
		}
		direct, handed = direct && forwards(between.Callee), handed || between.Kind != vm.PrimitiveFrame
	}
	if from, ok := t.returned[v]; ok && (handed || caller < 0) && (inspect.IsMutable(v) || v == t.latest) {
		return from
	} else if caller < 0 {
		return source{}
	}
	sh := &t.frames[caller]
	// Each funcall or apply on the way takes one operand, the function, off the front.
	if operand := frame - caller + slot; direct && operand < len(sh.operands) && sh.operands[operand] == v {
		return sh.sources[len(sh.sources)-len(sh.operands)+operand]
	}
	if lead, ok := leadTo(v, sh.operands); ok && lead.Index >= 0 && caller < frame-1 && !handed && slot < len(f.Args) {
		return source{element, sh.clock, int32(lead.Operand), int32(lead.Index)}
	}
	return sh.own()
}

// forwards reports whether a function hands on its arguments and its result.
func forwards(callee lisp.Value) bool {
	return callee.Name() == "funcall" || callee.Name() == "apply" || callee.Name() == "funcall-interactively"
}

// finish applies the last instruction of a frame, which is now at its next one.
func (t *provenance) finish(frame int, f vm.Frame) {
	sh := &t.frames[frame]
	in, top := f.Code.Instructions()[sh.index], len(sh.sources)-1
	result := sh.own()
	switch {
	case f.Index != sh.index+1 && in.Op != bytecode.Switch && in.Op.Operand() != bytecode.TargetOperand:
		if t.exit.kind != interpreted { // It has landed at a handler.
			result = t.exit
		}
	case in.Op == bytecode.StackRef || in.Op == bytecode.Dup:
		result = sh.sources[top-int(in.Operand)]
	case in.Op == bytecode.DiscardNPreserveTOS:
		result = sh.sources[top]
	case in.Op == bytecode.StackSet:
		sh.sources[top-int(in.Operand)] = sh.sources[top]
		fallthrough
	case in.Pushes() == 0:
		sh.resize(len(f.Stack))
		return
	case in.Op == bytecode.Call && t.last > frame:
		callee, handsOn := &t.frames[t.last], forwards(sh.operands[0]) || sh.operands[0].Name() == "call-interactively"
		if sh.operands[0].Name() == "eval" && len(sh.operands) > 1 { // as Font Lock gets a face
			handsOn = t.last == frame+2 && sh.operands[1].Car() == callee.callee
		}
		if callee.op() == bytecode.Return && callee.operands[0] == f.Stack[len(f.Stack)-1] && (t.last == frame+1 || handsOn) {
			result = callee.sources[len(callee.sources)-1]
		}
	}
	sh.resize(len(f.Stack) - 1)
	sh.sources = append(sh.sources, result)
}

// resize may have to add slots, as a handler can lie deeper than what left for it.
func (sh *shadow) resize(depth int) {
	for len(sh.sources) < depth {
		sh.sources = append(sh.sources, sh.own())
	}
	sh.sources = sh.sources[:depth]
}

func (t *provenance) sourceOf(m *vm.Machine, frame, slot int) source {
	if m.Frame(frame).Kind != vm.CodeFrame {
		return t.passed(m, frame, slot)
	}
	return t.frames[frame].sources[slot]
}
