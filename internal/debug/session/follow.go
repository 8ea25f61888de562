package session

import (
	"slices"

	"elcdbg/disasm"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Routine is a function as Follow sees it. All closures of one lambda share one.
type Routine struct {
	Name         string
	Instructions []bytecode.Instruction // nil if it has no byte-code
	Own          bool                   // it is in the file being debugged
}

// Context is a chain of calls. Equal chains are one Context.
type Context struct {
	*Routine
	Caller *Context // nil for the outermost
	Depth  int      // 0 for the outermost

	callees map[*Routine]*Context
}

// Step is an instruction that is about to run. It is valid only during the visit.
type Step struct {
	*Context
	Clock int64
	Index int  // in Instructions
	First bool // of its frame

	r     *run
	frame vm.Frame
}

// Operand spells the instruction's operand.
func (s *Step) Operand() string {
	in := s.Instructions[s.Index]
	switch in.Op.Operand() {
	case bytecode.NoOperand:
		return ""
	case bytecode.IndexOperand, bytecode.VariableOperand:
		return s.r.previewUpTo(constantsOf(s.frame)[in.Operand], briefPreview)
	}
	return s.r.preview(lisp.Int(in.Operand))
}

// Stack prints the frame's stack, bottom first: whole, or else cut short.
func (s *Step) Stack(whole bool) []string {
	stack := make([]string, len(s.frame.Stack))
	for i, v := range s.frame.Stack {
		if whole {
			stack[i] = s.r.m.Prin1(v)
		} else {
			stack[i] = s.r.previewUpTo(v, briefPreview)
		}
	}
	return stack
}

// Within reports whether the instruction is in the named function or its lambdas.
func (s *Step) Within(function string) bool { return s.r.isWithin(s.frame.Func, function) }

// Follow is Start for a session that will not pause or go back. It shows visit
// each instruction of the call, until the run halts or visit returns false.
func (s *Session) Follow(visit func(*Step) bool) error {
	if err := checkSyntax(s.config.Expr); err != nil {
		return err
	}
	s.calls, s.forgetful = []string{s.config.Expr}, true
	if err := s.reload(); err != nil {
		return err
	}
	f := follower{byCode: map[*lisp.String]*Routine{}, byName: map[string]*Routine{}, root: Context{Depth: -1}}
	g := newGoal(1, func(r *run, p *point) bool {
		if p.kind == vm.Instruction && r.active {
			return !visit(f.stepOf(r))
		}
		// An error in the call goes on to run its cleanups.
		return p.kind == vm.Failed && !r.active
	})
	g.from = 0
	s.travel(g)
	s.settle(Stepped)
	return nil
}

// Routines lists the functions of the file, with their instructions.
func (s *Session) Routines() (list []Routine) {
	for _, f := range s.fileFunctions() {
		if !f.IsForm() {
			list = append(list, Routine{f.Name, decoded(f.Code), true})
		}
	}
	return list
}

// decoded returns the instructions of code, as far as they can be read.
func decoded(code disasm.Code) []bytecode.Instruction {
	instructions, _ := bytecode.Decode(code.Bytes())
	return instructions
}

type follower struct {
	byCode map[*lisp.String]*Routine
	byName map[string]*Routine
	root   Context
	frames []followed // by index in the machine; only those of compiled frames are set
	step   Step
}

type followed struct {
	context *Context
	entered int64
}

func (f *follower) stepOf(r *run) *Step {
	top := r.m.Depth() - 1
	frame := r.m.Frame(top)
	first := frame.Entered == r.m.Clock()
	if first || top >= len(f.frames) || f.frames[top].context == nil || f.frames[top].entered != frame.Entered {
		f.enter(r, top)
	}
	f.step = Step{f.frames[top].context, r.m.Clock() - r.base, frame.Index, first, r, frame}
	return &f.step
}

// enter finds the context of a compiled frame from that of its compiled caller.
func (f *follower) enter(r *run, top int) {
	context, caller := &f.root, r.innermostCode(top)
	if caller >= 0 {
		if caller >= len(f.frames) || f.frames[caller].context == nil {
			f.enter(r, caller)
		}
		context = f.frames[caller].context
	}
	for i := caller + 1; i <= top; i++ {
		if frame := r.m.Frame(i); frame.Kind != vm.FormFrame {
			context = context.callee(f.routineOf(r, frame))
		}
	}
	f.frames = slices.Grow(f.frames, max(0, top+1-len(f.frames)))[:top+1]
	f.frames[top] = followed{context, r.m.Frame(top).Entered}
}

func (c *Context) callee(routine *Routine) *Context {
	next := c.callees[routine]
	if next == nil {
		next = &Context{Routine: routine, Depth: c.Depth + 1}
		if c.Routine != nil {
			next.Caller = c
		}
		if c.callees == nil {
			c.callees = map[*Routine]*Context{}
		}
		c.callees[routine] = next
	}
	return next
}

func (f *follower) routineOf(r *run, frame vm.Frame) *Routine {
	if frame.Kind != vm.CodeFrame {
		name := r.frameName(frame)
		if f.byName[name] == nil {
			f.byName[name] = &Routine{Name: name}
		}
		return f.byName[name]
	}
	routine := f.byCode[frame.Code.Text()]
	if routine == nil {
		routine = &Routine{r.frameName(frame), frame.Code.Instructions(), r.isOwn(frame.Func)}
		if entry := r.function(frame.Func); entry != nil {
			routine.Name = entry.Name
		}
		f.byCode[frame.Code.Text()] = routine
	}
	return routine
}
