package history

import (
	"math"

	"elcdbg/breakpoints"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// plan tells the machine what to report next.
func (r *run) plan() {
	g, m := r.goal, r.M
	w := wishes{clock: m.Clock() + progressEvery, event: Never}
	leaves := 0
	if r.inGoal() {
		w.clock = min(w.clock, g.remember)
		if !r.deep {
			w.clock = min(w.clock, g.From)
		}
		if m.Clock() >= g.From {
			leaves = g.Level + 1
		}
	}
	if r.remembering() {
		w.event, leaves = m.Position().Event+eventsPerLook, math.MaxInt
	} else {
		r.window.drop(m)
	}
	if r.keeping() {
		w.clock, leaves = min(w.clock, r.kept.nextLook), max(leaves, r.kept.watched)
	}
	if len(r.pending.Hits) > 0 || r.sentry.anyStale() {
		w.clock, w.event = 0, 0
	}
	if r.active && !r.begun {
		w.clock = 0
	}
	if g.until != nil {
		w.add(r, *g.until)
	}
	if r.nextEdit < len(r.h.edits) {
		w.add(r, r.h.edits[r.nextEdit].At)
	}
	m.SetAlarm(w.clock)
	m.SetEventAlarm(w.event)
	m.WatchLeave(leaves)
	r.planObservers(w.mutations)
}

func (r *run) planObservers(mutations bool) {
	g, m := r.goal, r.M
	if !r.inGoal() {
		g = NewGoal(g.Phase, nil)
	}
	switch {
	case !r.matching():
		r.sentry.arm(nil, -1, g.Variables)
	case r.goal.only != nil:
		r.sentry.arm(r.goal.only, -2, g.Variables)
	default:
		r.sentry.arm(r.h.breaks, r.h.epoch, g.Variables)
	}
	r.sentry.describes = g.describeHits
	if g.Traps != nil && r.traps != g {
		r.traps = g
		m.SetTraps(func(f *lisp.Func, code *vm.Code) []int {
			r.Sighted(f)
			return g.Traps(f, code)
		})
	}
	var onMutate func(lisp.Value)
	if mutations || r.sentry.waitsFor(breakpoints.Mutation) {
		onMutate = r.onMutate
	}
	var onChange func(*lisp.Change)
	if g.Changing != nil || len(r.sentry.watches) > 0 {
		onChange = r.onChange
	}
	probe := g.Probe
	if !r.h.counting {
		r.counts = nil
	} else if probe == nil && r.counts != nil && r.active {
		probe = r.counts.Probe()
	}
	m.OnMutate(onMutate)
	m.OnChange(onChange)
	m.SetProbe(probe)
	m.Observe(r.sentry.observed | g.Observe)
}

// wishes is the first things that a machine must report.
type wishes struct {
	clock, event int64
	mutations    bool
}

func (w *wishes) add(r *run, at Moment) {
	switch {
	case at.Phase != r.phase || at.Part == Ending:
	case at.IsInstruction():
		w.clock = min(w.clock, at.Clock)
	case at.Part == Whole:
		w.event = min(w.event, at.Event)
	default:
		// Whatever comes next will do, should the moment itself be missed.
		w.clock, w.event = min(w.clock, at.Clock), min(w.event, at.Event+1)
		w.mutations = w.mutations || at.Part == Mutating
	}
}
