package session

import (
	"errors"
	"fmt"

	"elcdbg/vm"
)

var errReplayInterrupted = errors.New("the replay was interrupted")

// scan takes a fresh machine to a goal. The session's own run is not touched.
func (s *Session) scan(g *goal) (*run, error) {
	r, err := s.newRun()
	if err != nil {
		return nil, err
	}
	if err := s.retrace(r, g, s.run.base); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// retrace advances a fresh run along a way that is known, and shows progress
// from the clock base.
func (s *Session) retrace(r *run, g *goal, base int64) error {
	if g.until != nil {
		s.target.Store(max(0, g.until.Clock-base))
		defer s.target.Store(-1)
	}
	s.machine.Store(r.m)
	r.advance(g)
	s.machine.Store(s.run.m)
	switch {
	case s.interrupting.Load():
		return errReplayInterrupted
	case g.until != nil && r.head.before(*g.until) && r.head.err != nil:
		return fmt.Errorf("the replay did not get there: %w", r.head.err)
	}
	return nil
}

// survey is scan for a goal that only gathers facts on its way to the present.
func (s *Session) survey(g *goal) error {
	r, err := s.scan(g)
	if err == nil {
		r.close()
	}
	return err
}

// surveyor returns a goal that shows visit the points of this phase before the present.
func (s *Session) surveyor(visit func(r *run, p *point)) *goal {
	now := s.run.here().moment
	g := goalAt(now)
	g.reached = func(r *run, p *point) bool {
		if p.phase == now.phase && p.before(now) {
			visit(r, p)
		}
		return !p.before(now)
	}
	return g
}

// replay replaces the session's run with a fresh one that has reached a goal.
func (s *Session) replay(g *goal) error {
	if s.run.head.kind == vm.Limited {
		return s.replayInPlace(g)
	}
	r, err := s.scan(g)
	if err == nil {
		s.adopt(r)
	}
	return err
}

// replayInPlace lets go of the old run first, as that may hold all the memory
// there is. If it fails, the session stays wherever the replay got to.
func (s *Session) replayInPlace(g *goal) error {
	r, err := s.newRun()
	if err != nil {
		return err
	}
	base := s.run.base
	s.adopt(r)
	if err = s.retrace(r, g, base); err != nil {
		s.settle(Stepped)
	}
	return err
}

// refill replays to a moment, and fills the window on the last of the way.
func (s *Session) refill(at moment) error {
	g := goalAt(at)
	g.remember = at.Clock - min(windowSpan(s.run.here().depth), affordableSpan(at))
	return s.replay(g)
}

// affordableSpan keeps the cost of remembering small beside that of the replay.
func affordableSpan(at moment) int64 {
	const least, share = 256, 1024
	return max(least, at.Clock/share)
}

// seek goes to an earlier moment.
func (s *Session) seek(at moment) error {
	if i, found := s.run.window.find(at); found {
		s.run.window.seek(s.run, i)
		return nil
	}
	return s.refill(at)
}

// makeLive brings the machine itself to the point that it shows.
func (s *Session) makeLive() error {
	if !s.run.window.rewound() {
		return nil
	}
	return s.refill(s.run.here().moment)
}
