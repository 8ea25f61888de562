package session

import (
	"cmp"
	"math"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const never = math.MaxInt64

// A moment is a place in history. It means the same in every replay.
type moment struct {
	phase int // 0 while loading, then the number of the call
	vm.Position
	part part
}

// A part tells apart the moments that share a position of the machine.
type part int

const (
	whole    part = iota // an instruction, or an event that the machine counts
	mutating             // a constant is about to change
	inside               // somewhere in a long primitive; no replay can find it again
	ending               // the phase is over
)

func instructionAt(phase int, clock int64) moment {
	return moment{phase: phase, Position: vm.Position{Clock: clock, Event: vm.BeforeInstruction}}
}

func (a moment) compare(b moment) int {
	return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.Clock, b.Clock),
		cmp.Compare(a.Event, b.Event), cmp.Compare(a.part, b.part))
}

func (a moment) before(b moment) bool { return a.compare(b) < 0 }

func (a moment) isInstruction() bool { return a.Event == vm.BeforeInstruction }

// A point is a moment at which a run can pause, with all that a motion needs
// to know in order to choose.
type point struct {
	moment
	kind  vm.EventKind // 0 at a mutation and at the end of a phase
	value lisp.Value   // an error's data, or the phase's result
	err   error        // why the run cannot simply go on

	form  *topLevel // that is loading
	depth int       // of frames
	// Of an instruction: its place, and the clock at which its frame began.
	pc, index int
	function  *lisp.Func
	entered   int64

	preparing bool
	left      []departure // since the point before, innermost first
	hits      []hit       // likewise
}

// A departure is the end of a frame.
type departure struct {
	frame     int
	value     lisp.Value
	unwinding bool
}

// halts reports whether a run pauses here whatever the user asked for.
func (p *point) halts() bool { return p.kind == vm.Failed || p.blocks() }

// blocks reports whether nothing follows, unless the user changes the run.
func (p *point) blocks() bool {
	return p.kind == vm.Lacking || p.kind == vm.Limited || p.part == ending
}

// A goal is where a motion ends.
type goal struct {
	// reached is asked at each point in order, but only those points are sure to
	// be offered that the fields below ask for.
	reached func(r *run, p *point) bool
	// until is a moment to be offered.
	until *moment
	// from is the clock from which instructions are offered, or never.
	from int64
	// level, unless negative, passes at full speed over deeper frames.
	level int
	// observe is the kinds of event to be offered.
	observe vm.EventKind
	// phase is that of from and level.
	phase int

	heed     heed
	remember int64 // the clock from which points enter the window, or never
	patience int64 // how many enter before it is given up for speed; 0 for no limit
	// variable, if set, is one whose changes go to changed.
	variable string
	changed  func(r *run, e *vm.Event)
}

// heed is how much notice a motion takes of breakpoints.
type heed int

const (
	ignore heed = iota
	tally       // count their hits
	obey        // stop for them too
)

func newGoal(phase int, reached func(r *run, p *point) bool) *goal {
	return &goal{phase: phase, reached: reached, from: never, level: -1, remember: never}
}

// goalAt is reached at a moment or, failing that, at the first one after it.
func goalAt(at moment) *goal {
	g := newGoal(at.phase, func(_ *run, p *point) bool { return !p.before(at) })
	g.until = &at
	return g
}

func goalAtEnd(phase int) *goal {
	return newGoal(phase, func(_ *run, p *point) bool { return p.phase == phase && p.part == ending })
}
