package system

import (
	"slices"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symTimerList    = lisp.Known("timer-list")
	symTimerHandler = lisp.Known("timer-event-handler")
	symInhibitQuit  = lisp.Known("inhibit-quit")
)

// A timer is a vector with these slots, and HIGH, LOW and MICRO after the first.
const (
	timerHasRun   = 0
	timerFunction = 5
)

// HasTimers reports whether any timer is set.
func HasTimers(m *vm.Machine) bool { return m.Value(symTimerList).IsTrue() }

func dueTime(timer lisp.Value) (due time.Time, ok bool) {
	slots := timer.Slots()
	if len(slots) <= timerFunction || slots[timerHasRun].IsTrue() {
		return due, false
	}
	s, err := parseStamp(lisp.List(slots[1:4]...))
	if err == nil {
		due, err = s.time()
	}
	return due, err == nil
}

// RunTimers runs the timers that are due at now. It returns when the next is due, which
// is the zero time for never. A batch is never idle, so idle timers do not run.
func RunTimers(m *vm.Machine, now time.Time) (next time.Time, err error) {
	for _, timer := range slices.Collect(m.Value(symTimerList).Items) {
		if due, ok := dueTime(timer); !ok || due.After(now) {
			continue
		}
		m.SetSlot(timer, timerHasRun, lisp.T)
		activity := "a timer"
		if f := timer.Slots()[timerFunction]; f.IsSymbol() {
			activity = "the timer " + f.Name()
		}
		_, _, err := m.During(activity, false, func() (lisp.Value, error) {
			return m.With(func() (lisp.Value, error) { return m.Call(symTimerHandler, timer) }, symInhibitQuit, lisp.T)
		})
		if err != nil {
			return next, err
		}
	}
	for timer := range m.Value(symTimerList).Items {
		if due, ok := dueTime(timer); ok && (next.IsZero() || due.Before(next)) {
			next = due
		}
	}
	return next, nil
}
