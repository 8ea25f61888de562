package history

import (
	"errors"
	"fmt"

	"elcdbg/vm"
)

// ErrInterrupted ends a replay that the user did not wait for.
var ErrInterrupted = errors.New("the replay was interrupted")

// An absence is the present, while a replay has taken the run elsewhere.
type absence struct {
	home   Moment
	base   int64
	parked *run // that is still there, if any
}

// replay takes the run from an earlier moment to a goal. Afterwards the caller must
// either stay or Return.
func (h *History) replay(g *Goal) error {
	if h.away == nil {
		h.away = &absence{home: h.Here().Moment, base: h.run.base, parked: h.run}
	}
	if err := h.rewind(); err != nil {
		return err
	}
	if g.until != nil {
		h.target.Store(max(0, g.until.Clock-h.away.base))
		defer h.target.Store(-1)
	}
	h.Advance(g)
	switch head := &h.run.head; {
	case h.Interrupted():
		return ErrInterrupted
	case g.until != nil && head.Before(*g.until) && head.Err != nil:
		return fmt.Errorf("the replay did not get there: %w", head.Err)
	}
	return nil
}

// rewind puts the run at its beginning.
func (h *History) rewind() error {
	fresh, err := h.newRun(h.file, h.log)
	if err != nil {
		return err
	}
	// A run at a limit may hold all the memory there is.
	if h.run.head.Kind == vm.Limited && h.run == h.away.parked {
		h.away.parked = nil
	}
	if h.run != h.away.parked {
		h.run.close()
	}
	h.run = fresh
	return nil
}

// stay makes wherever a replay has got to the present.
func (h *History) stay() {
	if h.away != nil && h.away.parked != nil && h.away.parked != h.run {
		h.away.parked.close()
	}
	h.away = nil
}

// Return brings the run back from a search that led to no motion. It reports whether
// it got there, which a second interrupt prevents.
func (h *History) Return() bool {
	away := h.away
	switch {
	case away == nil:
		return true
	case away.parked == nil:
		interrupted := h.Interrupted()
		h.Calm()
		_ = h.replay(h.arrival(away.home)) // The moment tells.
		h.interrupting.Store(interrupted)
	case away.parked != h.run:
		h.run.close()
		h.run = away.parked
		h.machine.Store(h.run.M)
	}
	h.stay()
	return h.Here().Moment == away.home
}

// moveBy replays to a goal, and stays there if that goes well.
func (h *History) moveBy(g *Goal) error {
	err := h.replay(g)
	if err == nil {
		h.stay()
	}
	return err
}

// Refill replays to a moment, and fills the window on the last of the way.
func (h *History) Refill(at Moment) error { return h.moveBy(h.arrival(at)) }

// Seek goes to an earlier moment. If it fails, call Return.
func (h *History) Seek(at Moment) error {
	if i, found := h.run.window.find(at); found && h.away == nil {
		h.run.window.seek(h.run, i)
		return nil
	}
	return h.Refill(at)
}

// MakeLive brings the machine itself to the point that it shows.
func (h *History) MakeLive() error {
	if !h.run.window.rewound() {
		return nil
	}
	return h.Refill(h.Here().Moment)
}

// HitsAreStale reports whether the window's hits are those of other breakpoints.
func (h *History) HitsAreStale() bool { return h.run.window.epoch != h.epoch }

// Glimpse calls look as things will be at the next point, and comes back through the window.
func (h *History) Glimpse(look func()) error {
	r, at := h.run, h.Here().Moment
	if _, found := r.window.find(at); !found {
		r.window.add(r)
	}
	g := NewGoal(at.Phase, func(*Point) bool { return true })
	g.remember = 0
	h.Advance(g)
	look()
	return h.Seek(at)
}
