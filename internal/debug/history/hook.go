package history

import (
	"time"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const (
	// progressEvery is the instructions between reports of progress.
	progressEvery = 1 << 20
	// eventsPerLook is the events between looks at the size of the window.
	eventsPerLook = 1 << 12
	// pollsToWait is how long an interrupt waits for a moment that can be replayed.
	// Where polls are far apart, timeToWait ends that sooner.
	pollsToWait = 1 << 12
	timeToWait  = 50 * time.Millisecond

	countedEvents = vm.Entered | vm.Interpreted | vm.Signalled | vm.Thrown
)

// hook hears all that the machine reports.
func (r *run) hook(e *vm.Event) error {
	switch e.Kind {
	case vm.EventAlarm:
		// The event's own report follows, and makes the point.
		r.M.Observe(r.sentry.observed | countedEvents)
	case vm.Leaving:
		r.noteDeparture(e)
	case vm.Defined:
		r.sentry.matcher.Match(e)
	case vm.Changed:
		r.noteChange(e)
	case vm.Interrupted:
		return r.interrupted(e)
	case vm.Limited:
		// The checkpoints may be what fills the memory, but they are not the program's.
		if heap.Live() > heap.Budget()/2 && r.dropCheckpoints() {
			return nil
		}
		return r.arrive(r.pointOf(e))
	default:
		if !r.delaysStart(e) {
			return r.arrive(r.pointOf(e))
		}
	}
	return nil
}

// delaysStart keeps the clock at 0 through any autoloads that come before the
// first instruction of a call, and reports whether e belongs to one.
func (r *run) delaysStart(e *vm.Event) bool {
	if r.begun || !r.active {
		return false
	}
	if !r.M.Preparing() {
		if r.begun = e.Kind == vm.Instruction; r.begun {
			r.M.SetLimit(r.limit())
		}
		return false
	}
	if e.Kind&(vm.Instruction|countedEvents) == 0 || r.h.interrupting.Load() {
		return false
	}
	if e.Kind == vm.Instruction {
		r.base = e.Clock + 1
	}
	return true
}

func (r *run) noteDeparture(e *vm.Event) {
	frame, left := r.M.Depth()-1, r.pending.Left
	if len(left) == 0 || frame < left[len(left)-1].Frame || r.M.Thread() != left[len(left)-1].Thread {
		r.pending.Left = append(left, Departure{r.M.Thread(), frame, e.Value, e.Unwinding})
	}
	expires := frame < r.kept.watched && r.M.Thread() == 0
	if expires {
		r.expire(frame)
	}
	if surfaces := r.deep && frame <= r.goal.Level; surfaces || expires {
		r.deep = r.deep && !surfaces
		r.plan()
	}
}

// noteChange lets a watch stop at the next point, which is just after the change.
func (r *run) noteChange(e *vm.Event) {
	if !r.sentry.watchesVariable(e.Symbol) {
		// A checkpoint has brought the trap back.
		r.M.TrapVariable(r.M.Symbol(e.Symbol), false)
		return
	}
	if r.goal.Changed != nil && r.inGoal() {
		r.goal.Changed(e)
	}
	const most = 100
	if r.matching() && len(r.pending.Hits) < most {
		if hits := r.sentry.hits(e); hits != nil {
			r.pending.Hits = append(r.pending.Hits, hits...)
			r.plan()
		}
	}
}

func (r *run) interrupted(e *vm.Event) error {
	if !r.h.interrupting.Load() {
		return nil // meant for a motion that is over
	}
	if r.polls == 0 {
		r.asked = time.Now()
	}
	if e.Event != vm.BeforeInstruction && r.polls < pollsToWait && time.Since(r.asked) < timeToWait {
		r.polls++
		r.M.Interrupt()
		return nil
	}
	r.polls = 0
	if e.Event == vm.BeforeInstruction {
		// The instruction's own report follows, and makes the point.
		r.M.SetAlarm(e.Clock)
		return nil
	}
	return r.arrive(r.pointOf(e))
}

// noteMutation is called before each change of an object, if that was planned.
func (r *run) noteMutation(object lisp.Value) {
	at := Moment{r.phase, r.M.Position(), Mutating}
	owner, isConstant := r.sentry.constants.Touch(r.Program, object)
	if !isConstant || !r.head.Before(at) {
		return
	}
	p := r.take(at.Position, Mutating)
	p.Value = owner.Constant()
	if r.matching() {
		p.Hits = append(p.Hits, r.sentry.mutationHits(owner)...)
	}
	// No edit that gives an error can be made at such a point.
	_ = r.arrive(p)
}

// take starts a point with what has gathered since the last one.
func (r *run) take(at vm.Position, part Part) Point {
	p := r.pending
	r.pending = Point{}
	p.Moment, p.Depth, p.Preparing = Moment{r.phase, at, part}, r.M.Depth(), r.M.Preparing()
	p.Form, p.Active, p.Thread = r.form, r.active, r.M.Thread()
	p.Hits = append(p.Hits, r.sentry.alterations()...)
	return p
}

func (r *run) pointOf(e *vm.Event) Point {
	p := r.take(e.Position, Whole)
	p.Kind, p.Value, p.Err, p.Trapped = e.Kind, e.Value, e.Err, e.Trapped
	if p.IsInstruction() {
		f := r.M.Frame(p.Depth - 1)
		p.PC, p.Index, p.Function, p.Entered = inspect.PCOf(f), f.Index, f.Func, f.Entered
	} else if e.Kind == vm.Interrupted || e.Kind == vm.Limited {
		p.Part = Inside
	}
	if r.matching() {
		p.Hits = append(p.Hits, r.sentry.hits(e)...)
	}
	return p
}

// matching reports whether breakpoints are to be tested now.
func (r *run) matching() bool { return r.active && (r.goal.heed != ignore || r.remembering()) }

// inGoal reports whether the run has come to the code that the goal is about.
func (r *run) inGoal() bool { return r.active && r.phase >= r.goal.Phase }

func (r *run) remembering() bool { return r.inGoal() && r.M.Clock() >= r.goal.remember }

// arrive makes p the head of the run, and pauses there if the goal says so.
func (r *run) arrive(p Point) error {
	r.head = p
	if p.Kind == vm.Instruction && r.active {
		if r.h.counting && r.counts == nil {
			r.counts = newCounts(r.M)
		}
		if p.Clock >= r.kept.nextLook && r.keeping() {
			r.considerCheckpoint()
		}
	}
	r.applyChanges()
	if r.remembering() {
		r.window.add(r)
		if r.goal.patience--; r.goal.patience == 0 {
			r.goal.remember = Never
		}
	}
	if r.offer(&r.head) && !r.yield(struct{}{}) {
		panic(abandoned{})
	}
	err := r.applyExit()
	r.plan()
	return err
}

// offer shows a point to the goal, and reports whether the run pauses there.
func (r *run) offer(p *Point) bool {
	h, g := r.h, r.goal
	h.notePassing(r, p)
	stops := g.heed >= tally && h.countHits(p, g.heed == obey)
	reached := g.Reached(p)
	r.deep = g.Level >= 0 && p.Phase == g.Phase && p.Clock >= g.From && p.Depth > g.Level
	interrupted := h.interrupting.Load()
	if interrupted && h.furthest == p.Moment {
		h.stopped = p.Moment
	}
	return reached || stops || interrupted ||
		g.heed == obey && p.Kind == vm.Failed && !r.h.exitsAt(p) || r.isDeadEnd(p)
}

// isDeadEnd reports whether history, as it stands, goes no further than p.
func (r *run) isDeadEnd(p *Point) bool {
	if p.Part == Ending {
		return p.Phase == len(r.h.calls) || p.Phase == 0 && p.Err != nil
	}
	return p.blocks() && !r.h.exitsAt(p)
}
