package session

import (
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
)

// comeBack ends a search or a replay that led to no motion.
func (s *Session) comeBack() {
	if !s.h.Return() {
		s.settle(view.Stepped)
	}
}

// orReturn passes on the error of a replay, after coming back from it.
func (s *Session) orReturn(err error) error {
	if err != nil {
		s.comeBack()
	}
	return err
}

// started reports whether there is anything to go back to.
func (s *Session) started() bool {
	return s.h.Here().Active && s.h.Here().Clock > s.h.Start().Clock
}

const atStart = "this is the start of the run"

// retreat is a backward motion to the moment that choose gives, if it gives
// one, else to the start.
func (s *Session) retreat(choose func() (history.Moment, bool, error)) error {
	s.prepare()
	if p := s.h.Here(); !s.started() {
		s.stop.Notes = []string{atStart + phrase.Unless(p.Active || p.Phase > 0, "; --stop-on-load lets loading be stepped")}
		return nil
	}
	start := s.h.Start()
	at, found, err := choose()
	if !found || at.Clock < start.Clock {
		at, found = start, false
	}
	if err == nil {
		err = s.h.Seek(at)
	}
	if err != nil {
		return s.orReturn(err)
	}
	s.settle(view.Stepped)
	if !found {
		s.note(atStart)
	}
	return nil
}

// Back goes back n instructions, and from there out of an autoload.
func (s *Session) Back(n int) error {
	inPreparation := s.h.Here().Preparing
	return s.retreat(func() (history.Moment, bool, error) {
		at, start := s.h.Shown(), s.h.Start()
		if at.Clock -= int64(n); at.Before(start) {
			return at, false, nil
		}
		if err := s.h.Seek(at); err != nil || inPreparation || !s.h.Here().Preparing {
			return at, true, err
		}
		return s.h.LastInstruction(start.Clock, -1, func(p *history.Point) bool { return !p.Preparing })
	})
}

// ReverseNext goes back to the previous instruction of the selected frame or,
// from its first, to the call.
func (s *Session) ReverseNext() error {
	f, ok := s.selectedFrame()
	caller := s.program().InnermostCode(s.selected)
	if !ok || caller < 0 && (f.Kind != vm.CodeFrame || f.Entered >= s.h.Shown().Clock) {
		return s.Back(1)
	}
	level, since, thread := s.selected+1, f.Entered, s.machine().Thread()
	if caller >= 0 {
		since = s.machine().Frame(caller).Entered
	}
	return s.retreat(func() (history.Moment, bool, error) {
		return s.h.LastInstruction(since, level, func(p *history.Point) bool {
			return p.Thread == thread && (p.Depth <= caller+1 || p.Depth <= level && p.Clock >= f.Entered)
		})
	})
}

// ReverseFinish goes back to the instruction that led to the selected frame.
func (s *Session) ReverseFinish() error {
	f, ok := s.selectedFrame()
	if !ok {
		return s.Back(1)
	}
	r, start := s.program(), s.h.Start()
	caller, thread := r.InnermostCode(s.selected), r.M.Thread()
	return s.retreat(func() (history.Moment, bool, error) {
		switch {
		case caller < 0:
			// Source code made the call, so the frame's own start is the nearest there is.
			return history.InstructionAt(start.Phase, min(f.Entered, s.h.Here().Clock-1)), f.Entered > start.Clock, nil
		case f.Kind != vm.CodeFrame && caller == s.selected-1 && r.InnermostCode(r.M.Depth()) == caller:
			return history.InstructionAt(start.Phase, f.Entered-1), true, nil
		}
		return s.h.LastInstruction(r.M.Frame(caller).Entered, caller+1, func(p *history.Point) bool { return p.Thread == thread && p.Depth <= caller+1 })
	})
}

// ReverseContinue goes back to the last point at which a breakpoint stops.
func (s *Session) ReverseContinue() error {
	err := s.retreat(s.h.LastStop)
	if err != nil || !s.started() && !s.h.Here().IsInstruction() {
		return err
	}
	if s.h.HitsAreStale() {
		err = s.orReturn(s.h.Refill(s.h.Here().Moment))
	}
	if err == nil && s.h.Here().Stops() {
		s.settle("")
	}
	return err
}

// Goto goes to the instruction at a clock, or as far as the run goes.
func (s *Session) Goto(clock int) error {
	at := s.h.Start()
	at.Clock += min(int64(clock), history.Never/2)
	if here := s.h.Here(); here.Moment == at {
		s.prepare()
		s.settle(view.Stepped)
		return nil
	} else if at.Before(here.Moment) {
		return s.retreat(func() (history.Moment, bool, error) { return at, true, nil })
	}
	if !s.h.AnyEnabled() {
		s.h.Calm()
		s.h.Leap(at)
	}
	arrived, err := s.move(s.h.Towards(at))
	if p := s.h.Here(); arrived && !p.Halts() {
		s.settle(view.Stepped)
	} else if err == nil && p.Clock != at.Clock && s.stop.Reason != view.Interrupted {
		s.note("the run does not get to clock %d", clock)
	}
	return err
}
