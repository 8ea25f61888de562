package vm

import (
	"errors"
	"fmt"
	"math"
)

const (
	// maxFrames holds whatever max-lisp-eval-depth says, and keeps the recursion
	// of eval well inside Go's own stack.
	maxFrames      = 100_000
	maxStackSize   = 1 << 22
	firstStackSize = 1 << 10

	// checkEvery is the instructions, or units of work, between looks at the memory.
	checkEvery = 1 << 16
)

// ErrInterrupted ends a run that was interrupted while no hook was set.
var ErrInterrupted = errors.New("interrupted")

// LimitError says that a run was stopped for its steps or its memory. Nothing in
// the program can catch it.
type LimitError struct{ Reason string }

// Error returns the reason.
func (e *LimitError) Error() string { return e.Reason }

// ExitError ends a run because the program called kill-emacs.
type ExitError struct{ Status int }

// Error gives the status.
func (e *ExitError) Error() string { return fmt.Sprintf("kill-emacs with status %d", e.Status) }

// Interrupt makes the running machine stop soon. Any goroutine may call it.
func (m *Machine) Interrupt() {
	m.asked.Store(true)
	m.interrupt.Store(true)
}

// Abort ends the run with err as soon as it can, for code that cannot return one.
func (m *Machine) Abort(err error) {
	m.aborted = err
	m.interrupt.Store(true)
}

// SetLimit stops the run after that many more instructions, or as many more forms
// and rounds of long primitives. Zero lifts the limit.
func (m *Machine) SetLimit(steps int64) {
	m.steps, m.clockLimit, m.workLimit = steps, math.MaxInt64, math.MaxInt64
	if steps > 0 && steps < math.MaxInt64/2 {
		m.clockLimit, m.workLimit = m.clock+steps, m.work+steps
	}
	m.schedule()
}

// schedule works out when the loop and Poll must next look up from their work. The loop
// does so at each multiple of checkEvery, where a digest may be due.
func (m *Machine) schedule() {
	m.nextClock = min((m.clock+checkEvery-1)&^(checkEvery-1), m.clockLimit, m.alarm)
	m.nextWork = min(m.work+checkEvery, m.workLimit)
	if m.quitIsAsked() {
		m.nextClock, m.nextWork = m.clock, m.work
	}
}

// Poll lets a long primitive be interrupted. It must return the error, if any.
func (m *Machine) Poll() error { return m.Spend(1) }

// Spend is Poll for a primitive that has done n rounds of work since it last asked.
func (m *Machine) Spend(n int) error {
	if m.work += int64(n); m.work > m.nextWork || m.interrupt.Load() {
		return m.checkpoint(m.work > m.workLimit, m.position())
	}
	return nil
}

// checkpoint deals with whatever asked for attention.
func (m *Machine) checkpoint(overLimit bool, at Position) error {
	defer m.schedule()
	alerted := m.interrupt.Swap(false)
	if err := m.aborted; err != nil {
		m.aborted = nil
		return err
	}
	if alerted && m.asked.Swap(false) {
		alerted = false
		if err := m.halt(Interrupted, ErrInterrupted, at); err != nil {
			return err
		}
	}
	if overLimit {
		return m.halt(Limited, &LimitError{fmt.Sprintf("stopped at the limit of %d steps", m.steps)}, at)
	}
	if progress := m.clock + m.work; alerted || progress-m.memory.checked >= checkEvery {
		m.memory.checked = progress
		if err := m.checkMemory(0); err != nil {
			return m.halt(Limited, err, at)
		}
	}
	return nil
}

// halt lets the hook decide whether the run goes on. With no hook it ends.
func (m *Machine) halt(kind EventKind, reason error, at Position) error {
	if m.hook == nil {
		return reason
	}
	return m.hook(&Event{Kind: kind, Position: at, Err: reason})
}
