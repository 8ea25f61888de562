package vm

import (
	"math"
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Position is a moment of a run. Positions are in the order of Clock, then Event,
// and do not depend on what the debugger observes.
type Position struct {
	// Clock counts the instructions begun. It ticks as one starts, so an event
	// inside the instruction that was about to run at clock 7 has clock 8.
	Clock int64
	// Event counts, over the whole run, calls of anything but byte-code, signals,
	// throws and unsupported stops. Other events share the position of the last
	// of those. Before an instruction it is BeforeInstruction.
	Event int64
}

// BeforeInstruction is the Event of the last Position at each clock.
const BeforeInstruction = math.MaxInt64

// EventKind is the reason for which the hook is called.
type EventKind uint16

// The kinds of event. The last five are reported only if asked for with Observe.
const (
	Instruction EventKind = 1 << iota // one is about to run: trapped, or the alarm is due
	EventAlarm                        // the count of events has reached its alarm
	Failed                            // nothing handles the signal of Value; nothing is unwound yet
	Lacking                           // Err is an UnsupportedError; nothing is unwound yet
	Interrupted                       // Interrupt was called; nil goes on
	Limited                           // Err is a LimitError; return it, or lift the limit
	Changed                           // the trapped variable Symbol went from Old to Value
	Leaving                           // the top frame returns Value, or is Unwinding: see WatchLeave

	Entered     // a primitive is about to run in the top frame; see also TrapPrimitive
	Interpreted // an interpreted function is about to run in the top frame
	Signalled   // Value is (SYMBOL . DATA)
	Thrown      // Value goes to the tag Symbol
	Defined     // the function of Symbol is now Value
)

// Event is what the hook is told. It is valid only during the call.
type Event struct {
	Kind EventKind
	Position
	Symbol, Value, Old lisp.Value
	Operation          lisp.Value   // of Changed: set, let, unlet or makunbound
	Buffer             *text.Buffer // of Changed, if the value is local
	Trapped            bool         // of Instruction
	Handled            bool         // of Signalled and Thrown: something will catch it
	Unwinding          bool         // of Leaving
	Err                error
}

// Hook is called on the machine's goroutine, and may block there to pause it. An
// error from Return leaves a frame. Any other ends the run, with no cleanups.
type Hook func(*Event) error

// debugging is the debugger's settings, none of which a run can tell.
type debugging struct {
	hook         Hook
	observed     EventKind
	alarm        int64
	eventAlarm   int64
	leaveDepth   int // frames at lower indices report Leaving
	traps        func(f *lisp.Func, code *Code) []int
	trapEpoch    int
	trappedSubrs map[string]bool
	probe        *Probe
	aside        bool // what runs is no part of the run

	nextClock, nextWork int64
}

// limits is how much further a run may go.
type limits struct {
	steps, clockLimit, workLimit int64
	roomUntil                    int // frames that are allowed whatever the limits on depth say
	aborted                      error
}

var (
	noDebugging = debugging{alarm: math.MaxInt64, eventAlarm: math.MaxInt64}
	noLimits    = limits{clockLimit: math.MaxInt64, workLimit: math.MaxInt64}
)

// SetHook sets the function that events are reported to.
func (m *Machine) SetHook(hook Hook) { m.hook = hook }

// Observe chooses among the events that are reported only on request.
func (m *Machine) Observe(kinds EventKind) { m.observed = kinds }

// SetAlarm reports every instruction from that clock on. math.MaxInt64 turns it off.
func (m *Machine) SetAlarm(clock int64) {
	m.alarm = clock
	m.schedule()
}

// SetEventAlarm reports EventAlarm for every counted event from that one on, just
// before its own report, if any. math.MaxInt64 turns it off.
func (m *Machine) SetEventAlarm(event int64) { m.eventAlarm = event }

// WatchLeave reports Leaving for the frames with an index below depth.
func (m *Machine) WatchLeave(depth int) { m.leaveDepth = depth }

// SetTraps sets the function that gives the pcs at which some code is to report an
// Instruction. It is asked when the code next runs; set it again to be asked again.
func (m *Machine) SetTraps(traps func(f *lisp.Func, code *Code) []int) {
	m.traps = traps
	m.trapEpoch++
	for i := range m.frames {
		if f := &m.frames[i]; f.kind == CodeFrame && f.code.epoch != m.trapEpoch {
			m.placeTraps(f.fn, f.code)
		}
	}
}

// TrapPrimitive reports each call of one primitive, as if observed.
func (m *Machine) TrapPrimitive(name string, on bool) {
	if m.trappedSubrs == nil {
		m.trappedSubrs = map[string]bool{}
	}
	m.trappedSubrs[name] = on
	if s := m.subrs[name]; s != nil {
		s.Body.(*body).trapped = on
	}
}

// TrapVariable reports each change of a variable.
func (m *Machine) TrapVariable(s *lisp.Symbol, on bool) {
	m.Quietly(func() { m.SetFlags(s.Base(), lisp.Trapped, on) })
}

// Clock returns the number of instructions begun.
func (m *Machine) Clock() int64 { return m.clock }

// Position returns the position of the last event.
func (m *Machine) Position() Position { return m.position() }

func (m *Machine) position() Position { return Position{m.clock, m.events} }

// Preparing reports whether Emacs's own Lisp is getting a function ready: loading its
// file, or making a closure of its source.
func (m *Machine) Preparing() bool { return m.preparing > 0 }

// Return gives the error with which a hook makes the frame at an index return v.
// Cleanups of that frame and newer ones run.
func (m *Machine) Return(frame int, v lisp.Value) error {
	return &exit{handler: -1, frame: frame, value: v}
}

// count gives an event its position. If it returns true, the event must go to counted.
func (m *Machine) count(kind EventKind) bool {
	m.events++
	return m.events >= m.eventAlarm || m.observed&kind != 0
}

// counted reports an event that has been counted, as far as that was asked for.
func (m *Machine) counted(e Event) error {
	if m.events >= m.eventAlarm {
		if err := m.report(Event{Kind: EventAlarm}); err != nil {
			return err
		}
	}
	if e.Kind < Entered || m.observed&e.Kind != 0 || e.Trapped {
		return m.report(e)
	}
	return nil
}

func (m *Machine) report(e Event) error {
	if m.hook == nil {
		return nil
	}
	reported := e
	reported.Position = m.position()
	return m.hook(&reported)
}

// Save returns a copy of the frames, stacks and counters, for Swap.
func (m *Machine) Save() *Control {
	c := m.Control
	c.frames, c.bindings, c.handlers = slices.Clone(c.frames), slices.Clone(c.bindings), slices.Clone(c.handlers)
	c.stack = slices.Clone(c.stack[:c.top])
	return &c
}

// Swap exchanges the machine's Control with a saved one. With the journal at the
// same moment, the machine can then be inspected and Look works as it did then.
// Swap again before it runs on.
func (m *Machine) Swap(c *Control) { m.Control, *c = *c, m.Control }

// Look runs f off the clock, for at most that many steps, and then undoes all that
// it did. Output is dropped and nothing is reported. f must be done with its
// values, by printing them, before it returns.
func (m *Machine) Look(steps int64, f func() error) (err error) {
	looking, onMutate, onChange := m.looking, m.OnMutate(nil), m.OnChange(nil)
	m.looking = true
	m.Try(func() { err = m.Aside(steps, f) })
	m.looking = looking
	m.OnMutate(onMutate)
	m.OnChange(onChange)
	return err
}

// Aside is Look without the undoing, for a change that the user asks for. It must be
// repeated at the same position in a replay.
func (m *Machine) Aside(steps int64, f func() error) error {
	settings, limits, clock, events, work := m.debugging, m.limits, m.clock, m.events, m.work
	m.hook, m.alarm, m.eventAlarm, m.leaveDepth = nil, math.MaxInt64, math.MaxInt64, 0
	m.aside = true
	m.SetLimit(steps)
	// The run may have stopped at the very limit of its depth.
	const room = 200
	if depth := len(m.frames); depth > 0 {
		m.roomUntil = depth + room
	}
	_, err := m.Run(func() (lisp.Value, error) { return lisp.Nil, f() })
	m.debugging, m.limits, m.clock, m.events, m.work = settings, limits, clock, events, work
	return err
}
