package history

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A Goal is where a motion ends.
type Goal struct {
	// Reached is asked at each point in order, but only those points are sure to
	// be offered that the fields below ask for.
	Reached func(p *Point) bool
	// From is the clock from which instructions are offered, or Never.
	From int64
	// Level, unless negative, passes at full speed over deeper frames.
	Level int
	// Phase is that of From and Level.
	Phase int

	// Observe is the kinds of event to be offered.
	Observe vm.EventKind

	// The rest is for a survey, or for a run that will never go back.

	// Traps, if set, gives the pcs of some code that are to be offered, as Trapped.
	Traps func(f *lisp.Func, code *vm.Code) []int
	Probe *vm.Probe
	// Changing, if set, is called before each change of an object.
	Changing func(*lisp.Change)
	// Variables are those whose changes go to Changing, and afterwards to Changed.
	Variables []string
	Changed   func(e *vm.Event)

	until        *Moment  // to be offered
	survey       bool     // the run will not stay where this leads
	only         []*Break // in place of the user's breakpoints
	describeHits bool     // as if all breakpoints logged
	heed         heed
	remember     int64 // the clock from which points enter the window, or Never
	patience     int64 // how many enter before it is given up for speed; 0 for no limit
}

// heed is how much notice a motion takes of breakpoints.
type heed int

const (
	ignore heed = iota
	match       // offer their hits
	tally       // count those too
	obey        // stop for them too
)

// NewGoal returns a goal that takes no notice of breakpoints, and asks for no point.
func NewGoal(phase int, reached func(p *Point) bool) *Goal {
	return &Goal{Phase: phase, Reached: reached, From: Never, Level: -1, remember: Never}
}

// goalAt is reached at a moment or, failing that, at the first one after it.
func goalAt(at Moment) *Goal {
	g := NewGoal(at.Phase, func(p *Point) bool { return !p.Before(at) })
	g.until = &at
	return g
}

// Forward returns a goal that is offered each instruction and obeys breakpoints.
// A short way enters the window, so that stepping back from it is instant.
func (h *History) Forward(reached func(p *Point) bool) *Goal {
	const shortWay = 256
	g := NewGoal(h.Here().Phase, reached)
	g.From, g.heed, g.remember = 0, obey, 0
	g.patience = min(shortWay, windowSpan(h.Here().Depth))
	return g
}

// Onwards returns a goal that only breakpoints and the end of the run satisfy.
func (h *History) Onwards() *Goal {
	g := h.Forward(func(*Point) bool { return false })
	g.From = Never
	if at, ahead := h.Pause(); ahead {
		g.until, g.Reached = &at, goalAt(at).Reached
	}
	return g
}

// Towards returns the goal of a later moment, which breakpoints do not stop short of.
// Nor does an error that the run has been seen to get past.
func (h *History) Towards(at Moment) *Goal {
	known := !h.furthest.Before(at)
	g := h.arrival(at)
	g.heed = tally
	g.Reached = func(p *Point) bool { return !p.Before(at) || p.Part == Ending || p.Halts() && !known }
	return g
}

// arrival is goalAt that fills the window on the last of the way.
func (h *History) arrival(at Moment) *Goal {
	// The cost of remembering is kept small beside that of the replay.
	const least, share = 256, 1024
	g := goalAt(at)
	g.remember = at.Clock - min(windowSpan(h.Here().Depth), max(least, at.Clock/share))
	return g
}

// Forget keeps the way to g out of the window.
func (g *Goal) Forget() { g.remember = Never }
