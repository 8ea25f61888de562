package session

import "elcdbg/vm"

// shownClock is the machine's clock at the instruction that the user sees: the
// one about to run or, inside one, that one.
func (r *run) shownClock() int64 {
	p := r.here()
	if !p.isInstruction() && p.Clock > r.base && r.innermostCode(r.m.Depth()) >= 0 {
		return p.Clock - 1
	}
	return p.Clock
}

// started reports whether there is anything to go back to.
func (s *Session) started() bool {
	return s.run.active && s.run.here().Clock > s.run.base
}

const atStart = "this is the start of the run"

// retreat is a backward motion to the moment that choose gives, if it gives
// one, else to the start.
func (s *Session) retreat(choose func() (moment, bool, error)) error {
	s.prepare()
	if !s.started() {
		s.stop.Notes = []string{atStart + unless(s.run.active || s.run.phase > 0, "; --stop-on-load lets loading be stepped")}
		return nil
	}
	at, found, err := choose()
	if err != nil {
		return err
	}
	if start := instructionAt(s.run.phase, s.run.base); !found || at.Clock < start.Clock {
		at, found = start, false
	}
	if err := s.seek(at); err != nil {
		return err
	}
	s.settle(Stepped)
	if !found {
		s.note(atStart)
	}
	return nil
}

// Back goes back n instructions, and from there out of an autoload.
func (s *Session) Back(n int) error {
	inPreparation := s.run.here().preparing
	return s.retreat(func() (moment, bool, error) {
		at := instructionAt(s.run.phase, s.run.shownClock()-int64(n))
		if at.Clock < s.run.base {
			return at, false, nil
		}
		if err := s.seek(at); err != nil || inPreparation || !s.run.here().preparing {
			return at, true, err
		}
		return s.lastInstruction(s.run.base, -1, func(p *point) bool { return !p.preparing })
	})
}

// ReverseNext goes back to the previous instruction of the selected frame or,
// from its first, to the call.
func (s *Session) ReverseNext() error {
	f, ok := s.selectedFrame()
	caller := s.run.innermostCode(s.selected)
	if !ok || caller < 0 && (f.Kind != vm.CodeFrame || f.Entered >= s.run.shownClock()) {
		return s.Back(1)
	}
	level, since := s.selected+1, f.Entered
	if caller >= 0 {
		since = s.run.m.Frame(caller).Entered
	}
	return s.retreat(func() (moment, bool, error) {
		return s.lastInstruction(since, level, func(p *point) bool {
			return p.depth <= caller+1 || p.depth <= level && p.Clock >= f.Entered
		})
	})
}

// ReverseFinish goes back to the instruction that led to the selected frame.
func (s *Session) ReverseFinish() error {
	f, ok := s.selectedFrame()
	if !ok {
		return s.Back(1)
	}
	caller := s.run.innermostCode(s.selected)
	return s.retreat(func() (moment, bool, error) {
		switch {
		case caller < 0:
			// Source code made the call, so the frame's own start is the nearest there is.
			return instructionAt(s.run.phase, min(f.Entered, s.run.here().Clock-1)), f.Entered > s.run.base, nil
		case f.Kind != vm.CodeFrame && caller == s.selected-1 && s.run.innermostCode(s.run.m.Depth()) == caller:
			return instructionAt(s.run.phase, f.Entered-1), true, nil
		}
		return s.lastInstruction(s.run.m.Frame(caller).Entered, caller+1, func(p *point) bool { return p.depth <= caller+1 })
	})
}

// lastInstruction finds the latest instruction before the one shown that passes
// a test. None lies before the clock since, or deeper than level frames.
func (s *Session) lastInstruction(since int64, level int, test func(*point) bool) (at moment, found bool, err error) {
	now := instructionAt(s.run.phase, s.run.shownClock())
	passes := func(p *point) bool { return p.isInstruction() && p.phase == now.phase && p.before(now) && test(p) }
	if at, found = s.run.window.last(now, passes); found {
		return at, true, nil
	}
	g := s.surveyor(func(_ *run, p *point) {
		if passes(p) {
			at, found = p.moment, true
		}
	})
	// Most searches end close by, so the long one is tried only second.
	const closeBy = 1 << 14
	for _, from := range []int64{max(since, now.Clock-closeBy), since} {
		g.from, g.level = from, level
		if err := s.survey(g); err != nil || found || from == since {
			return at, found, err
		}
	}
	return at, false, nil
}

// ReverseContinue goes back to the last point at which a breakpoint stops.
func (s *Session) ReverseContinue() error {
	err := s.retreat(s.lastStop)
	if err != nil || !s.started() && !s.run.here().isInstruction() {
		return err
	}
	if s.run.window.epoch != s.epoch {
		err = s.refill(s.run.here().moment)
	}
	if err == nil && s.stopsAt(s.run.here()) {
		s.settle("")
	}
	return err
}

func (s *Session) lastStop() (at moment, found bool, err error) {
	if !s.anyEnabled() {
		return at, false, nil
	}
	now := s.run.here().moment
	// Whether a hit is the Nth is known only by counting from the start.
	if s.run.window.epoch == s.epoch && !s.anyCounted() {
		if at, found = s.run.window.last(now, func(p *point) bool { return p.phase == now.phase && s.stopsAt(p) }); found {
			return at, true, nil
		}
	}
	g := s.surveyor(func(_ *run, p *point) {
		if s.stopsAt(p) {
			at, found = p.moment, true
		}
	})
	g.heed = tally
	err = s.survey(g)
	return at, found, err
}

// Goto goes to the instruction at a clock, or as far as the run goes.
func (s *Session) Goto(clock int) error {
	r := s.run
	at := instructionAt(r.phase, r.base+min(int64(clock), never/2))
	if here := r.here(); !here.before(at) {
		if here.moment == at {
			s.prepare()
			s.settle(Stepped)
			return nil
		}
		return s.retreat(func() (moment, bool, error) { return at, true, nil })
	}
	known := !s.furthest.before(at)
	g := goalAt(at)
	g.heed, g.remember = tally, at.Clock-min(windowSpan(r.here().depth), affordableSpan(at))
	g.reached = func(_ *run, p *point) bool { return !p.before(at) || p.part == ending || p.halts() && !known }
	arrived, err := s.move(g)
	if p := s.run.here(); arrived && !p.halts() {
		s.settle(Stepped)
	} else if err == nil && p.Clock != at.Clock && s.stop.Reason != Interrupted {
		s.note("the run does not get to clock %d", clock)
	}
	return err
}
