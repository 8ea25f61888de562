package session

import (
	"errors"
	"fmt"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
)

// prepare comes before each motion.
func (s *Session) prepare() {
	s.h.Calm()
	if !s.hurrying {
		s.previous = s.viewer().Remember()
	}
}

// move is a forward motion. It reports whether it got to its goal.
func (s *Session) move(g *history.Goal) (arrived bool, err error) {
	s.prepare()
	if p := s.h.Here(); s.h.AtDeadEnd() {
		p.Hits = nil
		s.settle("")
		if p.Part == history.Ending {
			s.note("%s", s.endHint())
		}
		return false, nil
	}
	if s.h.HitsAreStale() {
		if err := s.orReturn(s.h.MakeLive()); err != nil {
			return false, err
		}
	}
	if s.hurrying {
		g.Forget()
	}
	reached := g.Reached
	g.Reached = func(p *history.Point) bool {
		arrived = reached(p)
		return arrived
	}
	s.h.Advance(g)
	s.settle("")
	return arrived, nil
}

func (s *Session) endHint() string {
	if len(s.h.Calls()) == 0 {
		return `nothing is running; start something with "call EXPR"`
	}
	return "the run is over; go back, restart, or call something"
}

// Step runs n instructions, not counting those of autoloads.
func (s *Session) Step(n int) error {
	inPreparation := s.h.Here().Preparing
	_, err := s.move(s.h.Forward(func(p *history.Point) bool {
		if p.IsStep() && (inPreparation || !p.Preparing) {
			n--
		}
		return n == 0
	}))
	return err
}

// Continue runs until something stops it.
func (s *Session) Continue() error {
	arrived, err := s.move(s.h.Onwards())
	if arrived && s.stop.Reason == view.Stepped {
		s.stop.Reason, s.stop.Summary = view.Interrupted, "interrupted here when the run was saved"
	}
	return err
}

// Next runs to the next instruction of the selected frame or, if that is left,
// of its nearest compiled caller.
func (s *Session) Next() error {
	if s.selected < 0 {
		return s.Step(1)
	}
	g, _ := s.within(s.selected+1, func(*history.Point) bool { return true })
	_, err := s.move(g)
	return err
}

// Until runs to the instruction at pc in the selected frame, unless the frame is left.
func (s *Session) Until(pc int) error {
	f, ok := s.selectedFrame()
	if !ok || f.Kind != vm.CodeFrame {
		return errNoCode
	}
	if _, found := bytecode.IndexOf(f.Code.Instructions(), pc); !found {
		return fmt.Errorf("no instruction of %s starts at pc %d", s.program().FrameName(f), pc)
	}
	level := s.selected + 1
	var g *history.Goal
	g, _ = s.within(level, func(p *history.Point) bool { return p.PC == pc || g.Level < level })
	arrived, err := s.move(g)
	if arrived && g.Level < level {
		s.note("the frame was left before pc %d", pc)
	}
	return err
}

var (
	errNoCode  = errors.New("no byte-code is running in this frame")
	errNoFrame = errors.New("there is no frame: nothing is running")
)

// Finish runs until the selected frame is left.
func (s *Session) Finish() error {
	f, ok := s.selectedFrame()
	if !ok {
		return s.Continue()
	}
	name := s.program().FrameName(f)
	g, exit := s.within(s.selected, func(*history.Point) bool { return true })
	_, err := s.move(g)
	if exit.Frame >= 0 && exit.Unwinding {
		s.note("%s was left by a non-local exit", name)
	} else if exit.Frame >= 0 {
		s.note("%s returned %s", name, s.program().Preview(exit.Value))
	}
	return err
}

// within returns a goal among the instructions of the oldest level frames, and of
// no frame made later. If no compiled one is left, any instruction will do. The
// departure will be that of the frame with index level, if it is seen to end.
func (s *Session) within(level int, accept func(*history.Point) bool) (*history.Goal, *history.Departure) {
	r, exit := s.program(), &history.Departure{Frame: -1}
	oldest := 0
	for oldest < r.M.Depth()-1 && r.M.Frame(oldest).Kind != vm.CodeFrame {
		oldest++
	}
	anywhere, thread := false, r.M.Thread()
	g := s.h.Forward(nil)
	g.Level = level
	g.Reached = func(p *history.Point) bool {
		for _, d := range p.Left {
			if d.Thread != thread {
				continue
			}
			if d.Frame == level && exit.Frame < 0 {
				*exit = d
			}
			g.Level, anywhere = min(g.Level, d.Frame), anywhere || d.Frame <= oldest
		}
		if anywhere {
			g.Level = -1
		}
		return p.IsStep() && (anywhere || p.Thread == thread && p.Depth <= g.Level) && accept(p)
	}
	return g, exit
}

// Repeat makes a motion n times, or until something else than a step or a
// breakpoint ends one.
func (s *Session) Repeat(n int, motion func(*Session) error) error {
	for i := range n {
		// What is kept for going back, and for marking changes, costs as much as the stack is deep.
		const unhurried = 3
		from, form := s.h.Here().Moment, s.trail.form
		s.hurrying = i < n-unhurried
		err, hurried := motion(s), s.hurrying
		s.hurrying = false
		if p := s.h.Here(); err != nil || p.Moment == from && s.trail.form == form || p.Halts() || s.stop.Reason == view.Interrupted || s.h.Interrupted() {
			if hurried {
				s.updateDisplays()
			}
			return err
		}
	}
	return nil
}
