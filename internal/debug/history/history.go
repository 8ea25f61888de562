// Package history takes a run to any of its moments, earlier or later, and searches
// its past. It knows what is needed to repeat the run: the calls, the user's edits
// and the log.
package history

import (
	"sync/atomic"

	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/recording"
	"elcdbg/vm"
)

// Config is what stays the same through restarts.
type Config struct {
	// StopOnLoad counts the file's top-level forms as the user's code.
	StopOnLoad bool
	// MaxSteps limits each call, and LoadSteps the loading; 0 is no limit.
	MaxSteps, LoadSteps int64
	// Host, if set, gets the output once, however often it is replayed, and the prompts.
	Host vm.Host
	// Log, if set, gets the lines of logging breakpoints.
	Log func(line string)
	// Forgetful promises that there will be no replay, so that nothing is kept for one.
	Forgetful bool
	// Saved, if set, is the run to repeat. Its limits hold in place of those above.
	Saved *recording.Run
}

// History is a run and its past. One goroutine at a time may use it, but any may
// call Interrupt and Progress.
type History struct {
	config Config
	file   *inspect.File
	run    *run
	away   *absence

	// What a fresh machine needs in order to repeat the run.
	calls    []string
	edits    []Edit
	omitted  []int // top-level forms that loading leaves out, by number
	omitting int   // one of them, at which history has yet to be cut
	log      *vm.Log

	delivered int64 // bytes of output
	furthest  Moment
	stopped   Moment // by the last interrupt

	breaks   []*Break
	epoch    int // changes with the breakpoints
	counting bool
	spacing  int64 // see Space

	machine      atomic.Pointer[vm.Machine] // the one that is running
	interrupting atomic.Bool
	clock        atomic.Int64
	target       atomic.Int64 // of a replay, or -1
}

// New returns a history that has yet to be opened.
func New(config Config) *History {
	if saved := config.Saved; saved != nil {
		config.StopOnLoad, config.MaxSteps, config.LoadSteps = config.StopOnLoad || saved.StopOnLoad, saved.MaxSteps, saved.LoadSteps
	}
	h := &History{config: config, spacing: Never}
	h.target.Store(-1)
	return h
}

// Open puts a fresh machine, with no past, before the loading of a file. Of the
// calls, only the last is kept. A saved run starts with all of its own past.
func (h *History) Open(file *inspect.File) error {
	log, err := h.newLog()
	if err != nil {
		return err
	}
	fresh, err := h.newRun(file, log)
	if err != nil {
		return err
	}
	h.Close()
	h.run, h.file, h.log, h.calls = fresh, file, log, h.calls[max(0, len(h.calls)-1):]
	h.edits, h.omitted, h.omitting, h.delivered, h.furthest = nil, nil, 0, 0, Moment{}
	if h.config.Saved != nil {
		h.recall(h.config.Saved)
	}
	h.forgetHitsAfter(Moment{Phase: -1})
	h.interrupting.Store(false)
	return nil
}

func (h *History) newLog() (log *vm.Log, err error) {
	if h.config.Saved != nil {
		return h.config.Saved.NewLog()
	} else if !h.config.Forgetful {
		log = new(vm.Log)
		log.TakeDigests()
	}
	return log, nil
}

// Close ends the run, and what it has started.
func (h *History) Close() {
	if h.stay(); h.run != nil {
		h.run.close()
	}
	h.log.Close()
	h.run = nil
}

// Program returns the machine as it is at the present. After a motion it may be another.
func (h *History) Program() *inspect.Program { return h.run.Program }

// Here returns the present, which may lie in the window.
func (h *History) Here() *Point { return h.run.here() }

// Calls returns the expressions of the phases after loading.
func (h *History) Calls() []string { return h.calls }

// Output returns the end of what the program has printed up to the present.
func (h *History) Output() string { return h.run.output.text() }

// Start returns the first instruction of the present phase, from which the user counts.
func (h *History) Start() Moment { return InstructionAt(h.run.phase, h.run.base) }

// Furthest returns the latest moment that the run has been seen to reach.
func (h *History) Furthest() Moment { return h.furthest }

// Shown returns the instruction that the user sees: the one about to run or, inside
// one, that one.
func (h *History) Shown() Moment {
	r, p := h.run, h.Here()
	if !p.IsInstruction() && p.Clock > r.base && r.InnermostCode(r.M.Depth()) >= 0 {
		return InstructionAt(r.phase, p.Clock-1)
	}
	return InstructionAt(r.phase, p.Clock)
}

// AtDeadEnd reports whether history, as it stands, goes no further than the present.
func (h *History) AtDeadEnd() bool { return h.run.isDeadEnd(h.Here()) }

// Advance goes forwards to a goal.
func (h *History) Advance(g *Goal) {
	h.machine.Store(h.run.M)
	for h.run.advance(g); h.run.stranded; h.run.advance(g) {
		h.getClear()
	}
}

// Interrupt makes the motion in progress end soon.
func (h *History) Interrupt() {
	h.interrupting.Store(true)
	if m := h.machine.Load(); m != nil {
		m.Interrupt()
	}
}

// Interrupted reports whether Interrupt was called since Calm.
func (h *History) Interrupted() bool { return h.interrupting.Load() }

// Calm takes back an interrupt that came too late to stop anything.
func (h *History) Calm() {
	h.interrupting.Store(false)
	_ = h.run.M.Look(1, h.run.M.Poll) // which fails if there was one
}

// Progress returns the user's clock that the motion in progress has got to, and that
// which it is bound for if it is a replay, or else -1.
func (h *History) Progress() (clock, target int64) { return h.clock.Load(), h.target.Load() }

func (h *History) notePassing(r *run, p *Point) {
	if r.active {
		h.clock.Store(p.Clock - r.base)
	}
	if h.furthest.Before(p.Moment) {
		h.furthest = p.Moment
	}
}
