package history

import (
	"errors"
	"fmt"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// ErrInterrupted ends a replay that the user did not wait for.
var ErrInterrupted = errors.New("the replay was interrupted")

// An absence is the present, while a replay has taken the run elsewhere.
type absence struct {
	home   Moment
	base   int64
	parked *run // that is still there, if any
}

func (h *History) leave() {
	if h.away == nil {
		h.away = &absence{home: h.Here().Moment, base: h.run.base, parked: h.run}
	}
}

// replay takes the run from an earlier moment to a goal. Afterwards the caller must
// either stay or Return.
func (h *History) replay(g *Goal) error {
	until := Moment{g.Phase, vm.Position{Clock: Never}, Ending}
	if g.until != nil {
		until = *g.until
	}
	before := InstructionAt(until.Phase, min(g.remember, until.Clock))
	if _, _, err := h.Rewind(before, until); err != nil {
		return err
	}
	return h.retrace(g)
}

// retrace advances along a way that is known.
func (h *History) retrace(g *Goal) error {
	if g.until != nil && g.until.Clock != Never {
		h.target.Store(max(0, g.until.Clock-h.away.base))
		defer h.target.Store(-1)
	}
	if !h.Interrupted() {
		h.Advance(g)
	}
	switch head := &h.run.head; {
	case h.Interrupted():
		return ErrInterrupted
	case g.until != nil && g.until.Clock != Never && head.Before(*g.until) && head.Err != nil:
		return fmt.Errorf("the replay did not get there: %w", head.Err)
	}
	return nil
}

// startAfresh puts a new machine before the loading.
func (h *History) startAfresh() error {
	fresh, err := h.newRun(h.file, h.log)
	if err != nil {
		return err
	}
	// A run at a limit may hold all the memory there is.
	if h.away != nil && h.run.head.Kind == vm.Limited && h.run == h.away.parked {
		h.away.parked = nil
	}
	if h.away == nil || h.run != h.away.parked {
		h.run.close()
	}
	h.run = fresh
	return nil
}

// getClear brings a stranded run back to its last point, by a way from which it can go on.
func (h *History) getClear() {
	r := h.run
	last, wall := r.head.Moment, r.from.until
	if c := r.kept.best(last, wall); c != nil {
		r.restore(c)
	} else if err := h.startAfresh(); err != nil {
		r.stranded, r.head = false, r.end(lisp.Nil, err)
		return
	}
	h.machine.Store(h.run.M)
	h.run.advance(goalAt(last))
}

// Leap goes to the latest checkpoint that lies on the way to a later moment, if one does.
func (h *History) Leap(to Moment) {
	c := h.run.kept.best(InstructionAt(to.Phase, h.arrival(to).remember), to)
	if c != nil && h.run.head.Before(c.at) && c.at.Phase == h.run.phase {
		h.run.restore(c)
	}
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

// Seek goes to a moment that the run has been at. If it fails, call Return.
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

// Peek takes the run to a moment as a search does, unless it is there.
func (h *History) Peek(at Moment) error {
	if h.Here().Moment == at {
		return nil
	}
	return h.replay(surveying(goalAt(at)))
}
