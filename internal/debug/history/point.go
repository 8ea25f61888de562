package history

import (
	"cmp"
	"errors"
	"math"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Never is the clock that no run gets to.
const Never = math.MaxInt64

// A Moment is a place in history. It means the same in every replay.
type Moment struct {
	Phase int // 0 while loading, then the number of the call
	vm.Position
	Part Part
}

// A Part tells apart the moments that share a position of the machine.
type Part int

// The parts of a position, in their order.
const (
	Whole    Part = iota // an instruction, or an event that the machine counts
	Mutating             // a constant is about to change
	Inside               // somewhere in a long primitive; no replay can find it again
	Ending               // the phase is over
)

// InstructionAt returns the moment before the instruction at a clock of the machine.
func InstructionAt(phase int, clock int64) Moment {
	return Moment{Phase: phase, Position: vm.Position{Clock: clock, Event: vm.BeforeInstruction}}
}

func (a Moment) compare(b Moment) int {
	return cmp.Or(cmp.Compare(a.Phase, b.Phase), cmp.Compare(a.Clock, b.Clock),
		cmp.Compare(a.Event, b.Event), cmp.Compare(a.Part, b.Part))
}

// Before reports whether a comes first.
func (a Moment) Before(b Moment) bool { return a.compare(b) < 0 }

// IsInstruction reports whether an instruction is about to run.
func (a Moment) IsInstruction() bool { return a.Event == vm.BeforeInstruction }

// A Point is a moment at which a run can pause, with all that a motion needs
// to know in order to choose.
type Point struct {
	Moment
	Kind  vm.EventKind // 0 at a mutation and at the end of a phase
	Value lisp.Value   // an error's data, or the phase's result
	Err   error        // why the run cannot simply go on

	Form   *TopLevel // that is loading
	Depth  int       // of frames
	Thread int       // whose frames those are
	// Of an instruction: its place, and the clock at which its frame began.
	PC, Index int
	Function  *lisp.Func
	Entered   int64
	Trapped   bool

	Active    bool        // the user's code is running, not what prepares for it
	Preparing bool        // see vm.Machine.Preparing
	Left      []Departure // since the point before, innermost first
	Hits      []Hit       // likewise
}

// TopLevel is a form of the file being debugged.
type TopLevel struct {
	loader.LoadedForm
	Number int
}

// A Departure is the end of a frame.
type Departure struct {
	Thread, Frame int
	Value         lisp.Value
	Unwinding     bool
}

// IsStep reports whether p is an instruction that the user can step to.
func (p *Point) IsStep() bool { return p.IsInstruction() && p.Active }

// Halts reports whether a run pauses here whatever the user asked for.
func (p *Point) Halts() bool { return p.Kind == vm.Failed || p.blocks() }

// blocks reports whether nothing follows, unless the user changes the run.
func (p *Point) blocks() bool {
	return p.Kind == vm.Lacking || p.Kind == vm.Limited || p.Part == Ending
}

// Condition returns the Lisp error, as (SYMBOL . DATA), at which the run halts.
func (p *Point) Condition() (lisp.Value, bool) {
	if signal, ok := errors.AsType[*lisp.Signal](p.Err); ok {
		return signal.Condition(), true
	}
	return p.Value, p.Kind == vm.Failed
}
