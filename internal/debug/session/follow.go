package session

import (
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// The methods here stand for Start in a Forgetful session, which runs its call with no pause.

// Step is an instruction that is about to run. It is valid only during the visit.
type Step struct {
	*Context
	Clock int64
	Index int // in Instructions

	p     *inspect.Program
	frame vm.Frame
}

// Operand spells the instruction's operand.
func (s *Step) Operand() string {
	in := s.Instructions[s.Index]
	switch in.Op.Operand() {
	case bytecode.NoOperand:
		return ""
	case bytecode.IndexOperand, bytecode.VariableOperand:
		return s.p.PreviewUpTo(inspect.ConstantsOf(s.frame)[in.Operand], inspect.BriefPreview)
	}
	return s.p.Preview(lisp.Int(in.Operand))
}

// Stack prints the frame's stack, bottom first: whole, or else cut short.
func (s *Step) Stack(whole bool) []string {
	stack := make([]string, len(s.frame.Stack))
	for i, v := range s.frame.Stack {
		if whole {
			stack[i] = s.p.M.Prin1(v)
		} else {
			stack[i] = s.p.PreviewUpTo(v, inspect.BriefPreview)
		}
	}
	return stack
}

// A Filter chooses the instructions that pass all its parts. The others run at full speed.
type Filter struct {
	Functions []string      // with their lambdas; nil for any
	Ops       []bytecode.Op // nil for any
	Own       bool
	Depth     int   // of calls; 0 for any
	From, To  int64 // clocks; a negative To is the end
}

// traps returns the pcs of some code that pass the filter.
func (f Filter) traps(h *history.History, function *lisp.Func, code *vm.Code) (pcs []int) {
	within := func(name string) bool {
		anywhere := breakpoints.Spec{Kind: breakpoints.Opcode, Name: "*", In: name}
		return h.Matcher().Covers(anywhere, function, code.Instructions()) != nil
	}
	if f.Own && !h.Program().IsOwn(function) || f.Functions != nil && !slices.ContainsFunc(f.Functions, within) {
		return nil
	}
	for _, in := range code.Instructions() {
		if f.Ops == nil || slices.Contains(f.Ops, in.Op) {
			pcs = append(pcs, int(in.PC))
		}
	}
	return pcs
}

// follow opens the file and has run take the call to its end, unless loading fails.
func (s *Session) follow(run func()) error {
	if err := inspect.CheckSyntax(s.config.Expr); err != nil {
		return err
	}
	s.h.Plan(s.config.Expr)
	if err := s.reload(); err != nil {
		return err
	}
	run()
	s.settle(view.Stepped)
	return nil
}

// runOn goes on to a goal, and reports whether it got there. An error in the call does not
// stop it, but goes on to run its cleanups.
func (s *Session) runOn(g *history.Goal) (arrived bool) {
	reached := g.Reached
	g.Phase, g.Reached = 1, func(p *history.Point) bool {
		arrived = p.Active && reached(p)
		return arrived || p.Kind == vm.Failed && !p.Active
	}
	s.h.Advance(g)
	return arrived && !s.h.Interrupted()
}

// runTo goes on to the instruction at a clock of the user's.
func (s *Session) runTo(clock int64) bool {
	g := history.NewGoal(1, (*history.Point).IsInstruction)
	if g.From = 0; !s.runOn(g) || clock == 0 {
		return s.h.Here().IsStep()
	}
	from := s.h.Start().Clock + min(clock, history.Never/2)
	g = history.NewGoal(1, func(p *history.Point) bool { return p.IsInstruction() && p.Clock >= from })
	g.From = from
	return s.runOn(g)
}

// Follow shows visit each instruction that passes a filter, until the run halts or visit returns false.
func (s *Session) Follow(f Filter, visit func(*Step) bool) error {
	return s.follow(func() {
		if f.To >= 0 && f.To < f.From {
			f.From, f.Ops = f.To, []bytecode.Op{}
		}
		if !s.runTo(f.From) {
			return
		}
		p, base, contexts := s.program(), s.h.Start().Clock, newContexts(s.program())
		g, last := history.NewGoal(1, nil), int64(history.Never)
		if f.To >= 0 {
			last = base + min(f.To, history.Never/2)
		}
		trapping := f.Own || f.Functions != nil || f.Ops != nil
		if g.From = 0; trapping {
			g.From, g.Traps = last, func(function *lisp.Func, code *vm.Code) []int { return f.traps(s.h, function, code) }
		}
		g.Reached = func(at *history.Point) bool {
			if at.Kind != vm.Instruction || trapping && !at.Trapped {
				return at.Kind == vm.Instruction && at.Clock >= last
			}
			frame := p.M.Frame(at.Depth - 1)
			step := Step{contexts.at(at.Depth - 1), at.Clock - base, at.Index, p, frame}
			if g.Level = -1; f.Depth > 0 && step.Depth >= f.Depth {
				if f.To < 0 {
					g.Level = at.Depth - 1
				}
				return at.Clock >= last
			}
			return !visit(&step) || at.Clock >= last
		}
		first := *s.h.Here()
		top := p.M.Frame(first.Depth - 1)
		if first.Trapped = slices.Contains(f.traps(s.h, top.Func, top.Code), first.PC); !g.Reached(&first) {
			s.runOn(g)
		}
	})
}

// FollowCalls runs the call under a log of calls, until the run halts, gets past a clock
// unless that is negative, or done says so.
func (s *Session) FollowCalls(log *query.CallLog, to int64, done func() bool) error {
	return s.follow(func() {
		g := log.Goal(s.h)
		note := g.Reached
		g.Reached = func(p *history.Point) bool {
			if to >= 0 {
				g.From = s.h.Start().Clock + min(to, history.Never/2)
			}
			return note(p) || done() || p.IsInstruction() && p.Clock >= g.From
		}
		s.runOn(&g)
	})
}

// Clock returns the user's clock. The functions of a CallLog may call it.
func (s *Session) Clock() int64 { return s.machine().Clock() - s.h.Start().Clock }

// Profile returns each context in which byte-code has run, with its tally.
func (s *Session) Profile() (list []*Context, err error) {
	err = s.follow(func() {
		if !s.runTo(0) {
			return
		}
		contexts := newContexts(s.program())
		counter := history.NewCounter(s.machine(), contexts.tallyOf)
		g := history.NewGoal(1, func(*history.Point) bool { return false })
		g.Probe = counter.Probe()
		s.runOn(g)
		counter.CatchUp(s.machine().Clock())
		list = contexts.counted
	})
	return list, err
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
