package session

import (
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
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

	h     *history.History
	r     *inspect.Program
	frame vm.Frame
}

// Operand spells the instruction's operand.
func (s *Step) Operand() string {
	in := s.Instructions[s.Index]
	switch in.Op.Operand() {
	case bytecode.NoOperand:
		return ""
	case bytecode.IndexOperand, bytecode.VariableOperand:
		return s.r.PreviewUpTo(inspect.ConstantsOf(s.frame)[in.Operand], inspect.BriefPreview)
	}
	return s.r.Preview(lisp.Int(in.Operand))
}

// Stack prints the frame's stack, bottom first: whole, or else cut short.
func (s *Step) Stack(whole bool) []string {
	stack := make([]string, len(s.frame.Stack))
	for i, v := range s.frame.Stack {
		if whole {
			stack[i] = s.r.M.Prin1(v)
		} else {
			stack[i] = s.r.PreviewUpTo(v, inspect.BriefPreview)
		}
	}
	return stack
}

// Within reports whether the instruction is in the named function or its lambdas.
func (s *Step) Within(function string) bool {
	anywhere := breakpoints.Spec{Kind: breakpoints.Opcode, Name: "*", In: function}
	return s.h.Matcher().Covers(anywhere, s.frame.Func, s.Instructions[:1]) != nil
}

// Follow is Start for a session that will not pause or go back. It shows visit
// each instruction of the call, until the run halts or visit returns false.
func (s *Session) Follow(visit func(*Step) bool) error {
	if err := inspect.CheckSyntax(s.config.Expr); err != nil {
		return err
	}
	s.h.Plan(s.config.Expr)
	if err := s.reload(); err != nil {
		return err
	}
	f := follower{byCode: map[*lisp.String]*Routine{}, byName: map[string]*Routine{}, root: Context{Depth: -1}}
	g := history.NewGoal(1, func(p *history.Point) bool {
		if p.Kind == vm.Instruction && p.Active {
			return !visit(f.stepOf(s.h))
		}
		// An error in the call goes on to run its cleanups.
		return p.Kind == vm.Failed && !p.Active
	})
	g.From = 0
	s.h.Advance(g)
	s.settle(view.Stepped)
	return nil
}

// Routines lists the functions of the file, with their instructions.
func (s *Session) Routines() (list []Routine) {
	for _, f := range s.program().FileFunctions() {
		if !f.IsForm() {
			list = append(list, Routine{f.Name, inspect.Decoded(f.Code), true})
		}
	}
	return list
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

func (f *follower) stepOf(h *history.History) *Step {
	r := h.Program()
	top := r.M.Depth() - 1
	frame := r.M.Frame(top)
	first := frame.Entered == r.M.Clock()
	if first || top >= len(f.frames) || f.frames[top].context == nil || f.frames[top].entered != frame.Entered {
		f.enter(r, top)
	}
	f.step = Step{f.frames[top].context, r.M.Clock() - h.Start().Clock, frame.Index, first, h, r, frame}
	return &f.step
}

// enter finds the context of a compiled frame from that of its compiled caller.
func (f *follower) enter(r *inspect.Program, top int) {
	context, caller := &f.root, r.InnermostCode(top)
	if caller >= 0 {
		if caller >= len(f.frames) || f.frames[caller].context == nil {
			f.enter(r, caller)
		}
		context = f.frames[caller].context
	}
	for i := caller + 1; i <= top; i++ {
		if frame := r.M.Frame(i); frame.Kind != vm.FormFrame {
			context = context.callee(f.routineOf(r, frame))
		}
	}
	f.frames = slices.Grow(f.frames, max(0, top+1-len(f.frames)))[:top+1]
	f.frames[top] = followed{context, r.M.Frame(top).Entered}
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

func (f *follower) routineOf(r *inspect.Program, frame vm.Frame) *Routine {
	if frame.Kind != vm.CodeFrame {
		name := r.FrameName(frame)
		if f.byName[name] == nil {
			f.byName[name] = &Routine{Name: name}
		}
		return f.byName[name]
	}
	routine := f.byCode[frame.Code.Text()]
	if routine == nil {
		routine = &Routine{r.FrameName(frame), frame.Code.Instructions(), r.IsOwn(frame.Func)}
		if entry := r.Function(frame.Func); entry != nil {
			routine.Name = entry.Name
		}
		f.byCode[frame.Code.Text()] = routine
	}
	return routine
}
