package session

import (
	"errors"
	"fmt"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
)

// forward returns a goal that is offered each instruction and obeys breakpoints.
// A short way enters the window, so that stepping back from it is instant.
func (s *Session) forward(reached func(r *run, p *point) bool) *goal {
	const shortWay = 256
	g := newGoal(s.run.here().phase, reached)
	g.from, g.heed, g.remember = 0, obey, 0
	g.patience = min(shortWay, windowSpan(s.run.here().depth))
	return g
}

// onwards returns a goal that only breakpoints and the end of the run satisfy.
func (s *Session) onwards() *goal {
	g := s.forward(func(*run, *point) bool { return false })
	g.from = never
	return g
}

// travel advances the session's own run.
func (s *Session) travel(g *goal) {
	s.machine.Store(s.run.m)
	s.run.advance(g)
}

// prepare comes before each motion.
func (s *Session) prepare() {
	s.interrupting.Store(false)
	s.previous = s.remember()
}

// move is a forward motion. It reports whether it got to its goal.
func (s *Session) move(g *goal) (arrived bool, err error) {
	s.prepare()
	if p := s.run.here(); s.run.isDeadEnd(p) {
		p.hits = nil
		s.settle("")
		if p.part == ending {
			s.note("%s", s.endHint())
		}
		return false, nil
	}
	// The window's hits are those of the breakpoints that there were.
	if s.run.window.epoch != s.epoch {
		if err := s.makeLive(); err != nil {
			return false, err
		}
	}
	reached := g.reached
	g.reached = func(r *run, p *point) bool {
		arrived = reached(r, p)
		return arrived
	}
	s.travel(g)
	s.settle("")
	return arrived, nil
}

func (s *Session) endHint() string {
	if len(s.calls) == 0 {
		return `nothing is running; start something with "call EXPR"`
	}
	return "the run is over; go back, restart, or call something"
}

// Step runs n instructions, not counting those of autoloads.
func (s *Session) Step(n int) error {
	inPreparation := s.run.here().preparing
	_, err := s.move(s.forward(func(r *run, p *point) bool {
		if p.isInstruction() && r.active && (inPreparation || !p.preparing) {
			n--
		}
		return n == 0
	}))
	return err
}

// Continue runs until something stops it.
func (s *Session) Continue() error {
	_, err := s.move(s.onwards())
	return err
}

// Next runs to the next instruction of the selected frame or, if that is left,
// of its nearest compiled caller.
func (s *Session) Next() error {
	if s.selected < 0 {
		return s.Step(1)
	}
	g, _ := s.within(s.selected+1, func(*point) bool { return true })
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
		return fmt.Errorf("no instruction of %s starts at pc %d", s.run.frameName(f), pc)
	}
	level := s.selected + 1
	var g *goal
	g, _ = s.within(level, func(p *point) bool { return p.pc == pc || g.level < level })
	arrived, err := s.move(g)
	if arrived && g.level < level {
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
	name := s.run.frameName(f)
	g, exit := s.within(s.selected, func(*point) bool { return true })
	_, err := s.move(g)
	if exit.frame >= 0 && exit.unwinding {
		s.note("%s was left by a non-local exit", name)
	} else if exit.frame >= 0 {
		s.note("%s returned %s", name, s.run.preview(exit.value))
	}
	return err
}

// within returns a goal among the instructions of the oldest level frames, and of
// no frame made later. If no compiled one is left, any instruction will do. The
// departure will be that of the frame with index level, if it is seen to end.
func (s *Session) within(level int, accept func(*point) bool) (*goal, *departure) {
	r, exit := s.run, &departure{frame: -1}
	oldest := 0
	for oldest < r.m.Depth()-1 && r.m.Frame(oldest).Kind != vm.CodeFrame {
		oldest++
	}
	anywhere := false
	g := s.forward(nil)
	g.level = level
	g.reached = func(r *run, p *point) bool {
		for _, d := range p.left {
			if d.frame == level && exit.frame < 0 {
				*exit = d
			}
			g.level, anywhere = min(g.level, d.frame), anywhere || d.frame <= oldest
		}
		if anywhere {
			g.level = -1
		}
		return p.isInstruction() && r.active && (anywhere || p.depth <= g.level) && accept(p)
	}
	return g, exit
}

// Repeat makes a motion n times, or until something else than a step or a
// breakpoint ends one.
func (s *Session) Repeat(n int, motion func(*Session) error) error {
	for range n {
		from := s.run.here().moment
		if err := motion(s); err != nil {
			return err
		}
		if p := s.run.here(); p.moment == from || p.halts() || s.stop.Reason == Interrupted {
			break
		}
	}
	return nil
}
