package session

import (
	"math"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const (
	// progressEvery is the instructions between reports of progress.
	progressEvery = 1 << 20
	// eventsPerLook is the events between looks at the size of the window.
	eventsPerLook = 1 << 12
	// pollsToWait is how long an interrupt waits for a moment that can be replayed.
	pollsToWait = 1 << 12

	countedEvents = vm.Entered | vm.Interpreted | vm.Signalled | vm.Thrown
)

// hook hears all that the machine reports.
func (r *run) hook(e *vm.Event) error {
	switch e.Kind {
	case vm.EventAlarm:
		// The event's own report follows, and makes the point.
		r.m.Observe(r.matcher.observed | countedEvents)
	case vm.Leaving:
		r.noteDeparture(e)
	case vm.Defined:
		r.matcher.defined(e.Symbol)
	case vm.Changed:
		r.noteChange(e)
	case vm.Interrupted:
		return r.interrupted(e)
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
	if !r.m.Preparing() {
		if r.begun = e.Kind == vm.Instruction; r.begun {
			r.m.SetLimit(r.limit())
		}
		return false
	}
	if e.Kind&(vm.Instruction|countedEvents) == 0 || r.s.interrupting.Load() {
		return false
	}
	if e.Kind == vm.Instruction {
		r.base = e.Clock + 1
	}
	return true
}

func (r *run) noteDeparture(e *vm.Event) {
	frame, left := r.m.Depth()-1, r.pending.left
	if len(left) == 0 || frame < left[len(left)-1].frame {
		r.pending.left = append(left, departure{frame, e.Value, e.Unwinding})
	}
	if r.deep && frame <= r.goal.level {
		r.deep = false
		r.plan()
	}
}

// noteChange lets a watch stop at the next point, which is just after the change.
func (r *run) noteChange(e *vm.Event) {
	if r.goal.changed != nil && r.active {
		r.goal.changed(r, e)
	}
	const most = 100
	if r.matching() && len(r.pending.hits) < most {
		r.pending.hits = append(r.pending.hits, r.matcher.change(e)...)
		r.plan()
	}
}

func (r *run) interrupted(e *vm.Event) error {
	if !r.s.interrupting.Load() {
		return nil // meant for a motion that is over
	}
	if e.Event != vm.BeforeInstruction && r.polls < pollsToWait {
		r.polls++
		r.m.Interrupt()
		return nil
	}
	r.polls = 0
	if e.Event == vm.BeforeInstruction {
		// The instruction's own report follows, and makes the point.
		r.m.SetAlarm(e.Clock)
		return nil
	}
	return r.arrive(r.pointOf(e))
}

// noteMutation is called before each change of an object, if that was planned.
func (r *run) noteMutation(object lisp.Value) {
	at := moment{r.phase, r.m.Position(), mutating}
	owner, isConstant := r.matcher.constants.touch(&r.names, object)
	if !isConstant || !r.head.before(at) {
		return
	}
	p := r.take(at.Position, mutating)
	p.value = owner.constant()
	if r.matching() {
		p.hits = append(p.hits, r.matcher.mutation(owner)...)
	}
	// No edit that gives an error can be made at such a point.
	_ = r.arrive(p)
}

// take starts a point with what has gathered since the last one.
func (r *run) take(at vm.Position, part part) point {
	p := r.pending
	r.pending = point{}
	p.moment, p.depth, p.preparing = moment{r.phase, at, part}, r.m.Depth(), r.m.Preparing()
	p.form = r.form
	return p
}

func (r *run) pointOf(e *vm.Event) point {
	p := r.take(e.Position, whole)
	p.kind, p.value, p.err = e.Kind, e.Value, e.Err
	if p.isInstruction() {
		f := r.m.Frame(p.depth - 1)
		p.pc, p.index, p.function, p.entered = pcOf(f), f.Index, f.Func, f.Entered
	} else if e.Kind == vm.Interrupted || e.Kind == vm.Limited {
		p.part = inside
	}
	if r.matching() {
		p.hits = append(p.hits, r.matcher.event(e)...)
	}
	return p
}

// matching reports whether breakpoints are to be tested now.
func (r *run) matching() bool { return r.active && (r.goal.heed != ignore || r.remembering()) }

func (r *run) remembering() bool {
	return r.active && r.phase >= r.goal.phase && r.m.Clock() >= r.goal.remember
}

// arrive makes p the head of the run, and pauses there if the goal says so.
func (r *run) arrive(p point) error {
	r.head = p
	r.applyChanges()
	if r.remembering() {
		r.window.add(r)
		if r.goal.patience--; r.goal.patience == 0 {
			r.goal.remember = never
		}
	}
	if r.offer(&r.head) && !r.yield(struct{}{}) {
		panic(abandoned{})
	}
	if r.s.counting && r.active && p.kind == vm.Instruction {
		r.countInstruction()
	}
	err := r.applyExit()
	r.plan()
	return err
}

// offer shows a point to the goal, and reports whether the run pauses there.
func (r *run) offer(p *point) bool {
	s, g := r.s, r.goal
	s.notePassing(r, p)
	stops := g.heed != ignore && s.countHits(r, p, g.heed == obey)
	reached := g.reached(r, p)
	r.deep = g.level >= 0 && p.phase == g.phase && p.Clock >= g.from && p.depth > g.level
	return reached || stops || s.interrupting.Load() ||
		g.heed == obey && p.kind == vm.Failed && !r.exitsAt(p) || r.isDeadEnd(p)
}

// isDeadEnd reports whether history, as it stands, goes no further than p.
func (r *run) isDeadEnd(p *point) bool {
	if p.part == ending {
		return p.phase == len(r.s.calls) || p.phase == 0 && p.err != nil
	}
	return p.blocks() && !r.exitsAt(p)
}

// plan tells the machine what to report next.
func (r *run) plan() {
	g, m := r.goal, r.m
	w := wishes{clock: m.Clock() + progressEvery, event: never}
	leaves := 0
	if r.active && r.phase >= g.phase {
		w.clock = min(w.clock, g.remember)
		if !r.deep {
			w.clock = min(w.clock, g.from)
		}
		if m.Clock() >= g.from {
			leaves = g.level + 1
		}
	}
	if r.remembering() {
		w.event, leaves = m.Position().Event+eventsPerLook, math.MaxInt
	} else {
		r.window.drop(m)
	}
	if len(r.pending.hits) > 0 {
		w.clock, w.event = 0, 0
	}
	if r.active && (r.s.counting || !r.begun) {
		w.clock = 0
	}
	if g.until != nil {
		w.add(r, *g.until)
	}
	if r.nextEdit < len(r.s.edits) {
		w.add(r, r.s.edits[r.nextEdit].at)
	}
	m.SetAlarm(w.clock)
	m.SetEventAlarm(w.event)
	m.WatchLeave(leaves)
	r.matcher.arm(r.matching(), w.mutations)
	m.Observe(r.matcher.observed | g.observe)
}

// wishes is the first things that a machine must report.
type wishes struct {
	clock, event int64
	mutations    bool
}

func (w *wishes) add(r *run, at moment) {
	switch {
	case at.phase != r.phase || at.part == ending:
	case at.isInstruction():
		w.clock = min(w.clock, at.Clock)
	case at.part == whole:
		w.event = min(w.event, at.Event)
	default:
		// Whatever comes next will do, should the moment itself be missed.
		w.clock, w.event = min(w.clock, at.Clock), min(w.event, at.Event+1)
		w.mutations = w.mutations || at.part == mutating
	}
}

// countInstruction goes through the journal, so that the window takes counts back.
func (r *run) countInstruction() {
	f := r.m.Frame(r.m.Depth() - 1)
	counts := r.counts[f.Code]
	if counts == nil {
		counts = make([]int64, len(f.Code.Instructions()))
		r.counts[f.Code] = counts
	}
	lisp.Store(r.m.Heap, &counts[f.Index], counts[f.Index]+1)
}
