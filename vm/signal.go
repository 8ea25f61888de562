package vm

import (
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

var (
	symError           = lisp.Known("error")
	symQuit            = lisp.Known("quit")
	symDebug           = lisp.Known("debug")
	symCurve           = lisp.Known("curve")
	symGrave           = lisp.Known("grave")
	symErrorConditions = lisp.Known("error-conditions")
	symSignalHook      = lisp.Known("signal-hook-function")
	symDebugger        = lisp.Known("debugger")
	symDebugOnError    = lisp.Known("debug-on-error")
	symDebugOnQuit     = lisp.Known("debug-on-quit")
	symDebugOnSignal   = lisp.Known("debug-on-signal")
	symDebugIgnored    = lisp.Known("debug-ignored-errors")
	symInhibitDebugger = lisp.Known("inhibit-debugger")
	symEnteredDebugger = lisp.Known("internal-when-entered-debugger")
	symInputEvents     = lisp.Known("num-nonmacro-input-events")
)

// raised is an UnsupportedError that the hook has seen.
type raised struct{ error }

func (r raised) Unwrap() error { return r.error }

// raise settles where an error goes. It is called as soon as the machine sees the
// error, while the faulting frame is still whole, and passes one that is settled.
func (m *Machine) raise(err error) error {
	if !isAbort(err) {
		return err
	}
	return m.settle(err)
}

func (m *Machine) settle(err error) error {
	switch e := err.(type) { //nolint:errorlint // primitives return these bare
	case *lisp.Signal:
		return m.raise(m.signal(e))
	case *UnsupportedError:
		m.tellRefusals()
		m.count(Lacking)
		if stop := m.counted(Event{Kind: Lacking, Err: e}); stop != nil && stop != err { //nolint:errorlint // the hook's own error
			return stop
		}
		return raised{e}
	}
	return err
}

// signal finds the handler of an error, calling handler-bind's on the way.
func (m *Machine) signal(s *lisp.Signal) error {
	if s.Curved {
		s = m.requote(s)
	}
	failure := s.Condition()
	switch {
	case s.Symbol.IsTrue():
	case s.Data.IsCons():
		failure = s.Data
	case s.Data.IsNil() || m.Version >= since.NilSignalIsError:
		failure = lisp.Cons(symError, s.Data)
	default:
		return lisp.NotList(s.Data)
	}
	if hook := m.Value(symSignalHook); hook.IsTrue() && s.Symbol.IsTrue() {
		if err := m.callWithRoom(hook, s.Symbol, s.Data); err != nil {
			return err
		}
	}
	if _, err := m.CheckSymbol(failure.Car()); err != nil {
		return err
	}
	conditions := m.Get(failure.Car(), symErrorConditions)
	i := m.findHandler(len(m.handlers), conditions)
	var err error
	if m.count(Signalled) {
		err = m.counted(Event{Kind: Signalled, Value: failure, Handled: i >= 0 && !m.handlers[i].onlyReports()})
	}
	for ; err == nil && i >= 0 && m.handlers[i].kind == BoundHandler; i = m.findHandler(i, conditions) {
		err = m.callBoundHandler(i, failure)
	}
	if err != nil {
		return err
	}
	if i < 0 {
		return raised{s}
	}
	if err := m.consultDebugger(&m.handlers[i], failure, conditions); err != nil {
		return err
	}
	if m.handlers[i].onlyReports() {
		m.tellRefusals()
		m.count(Failed)
		if err := m.counted(Event{Kind: Failed, Value: failure}); err != nil {
			return err
		}
	}
	return m.exitTo(i, failure)
}

// findHandler returns the newest handler below an index that takes the conditions,
// or the barrier. With neither, as outside Run, it returns -1.
func (m *Machine) findHandler(below int, conditions lisp.Value) int {
	for i := min(below, len(m.handlers)) - 1; i >= 0; i-- {
		switch h := &m.handlers[i]; {
		case h.isBarrier():
			return i
		case h.kind == InternalHandler:
			i = int(h.hides)
		case h.kind != CatchHandler && m.handles(h.tag, conditions):
			return i
		}
	}
	return -1
}

// handles reports whether a handler's condition, or list of them, takes an error.
func (m *Machine) handles(wanted, conditions lisp.Value) bool {
	if !wanted.IsCons() {
		return wanted == lisp.T || m.Memq(wanted, conditions).IsTrue()
	}
	for name := range wanted.Items {
		if name == lisp.T || m.Memq(name, conditions).IsTrue() {
			return true
		}
	}
	return false
}

// callBoundHandler runs a handler-bind function, out of reach of the handlers that
// are as new as its own.
func (m *Machine) callBoundHandler(index int, failure lisp.Value) error {
	h := m.handlers[index]
	screen := m.pushHandler(InternalHandler, lisp.Nil, -1)
	m.handlers[screen].hides = h.hides
	err := m.callWithRoom(h.function, failure)
	m.dropHandlers(screen)
	return err
}

// callWithRoom calls a function that must be able to run after too deep a recursion.
func (m *Machine) callWithRoom(f lisp.Value, args ...lisp.Value) error {
	const room, most = 100, maxFrames - 1000
	if len(m.frames) >= most {
		return nil
	}
	mark := m.Mark()
	for _, limit := range []struct {
		cell *lisp.Value
		used int
	}{{m.maxDepth, len(m.frames)}, {m.maxBindings, len(m.frames) + len(m.bindings)}} {
		if old := *limit.cell; old.Int64() < int64(limit.used+room) {
			m.Assign(limit.cell, lisp.Int(limit.used+room))
			m.Defer(func() error { m.Assign(limit.cell, old); return nil })
		}
	}
	_, err := m.Call(f, args...)
	_, err = m.Unwind(mark, lisp.Nil, err)
	return err
}

// consultDebugger calls the function in the variable debugger if the program asked
// for that, as test runners do.
func (m *Machine) consultDebugger(h *handler, failure, conditions lisp.Value) error {
	wanted := m.Value(symDebugOnError)
	if failure.Car() == symQuit {
		wanted = m.Value(symDebugOnQuit)
	}
	switch {
	case wanted.IsNil() || wanted.IsCons() && !m.handles(wanted, conditions):
		return nil
	case !h.isBarrier() && m.Memq(symDebug, h.tag).IsNil() && m.Value(symDebugOnSignal).IsNil():
		return nil
	case m.Value(symInhibitDebugger).IsTrue():
		return nil
	case h.isBarrier() && m.Value(symDebugger) == symDebug:
		// Emacs's own debugger would print a backtrace and exit; ours stops instead.
		return nil
	}
	entered, events := m.Value(symEnteredDebugger), m.Value(symInputEvents)
	if entered.IsFixnum() && entered.Int64() >= events.Int64() {
		return nil
	}
	if ignored, err := m.debuggerIgnores(failure, conditions); ignored || err != nil {
		return err
	}
	if entered.IsFixnum() {
		m.store(m.Symbol(symEnteredDebugger), events, nil)
	}
	_, err := m.With(func() (lisp.Value, error) {
		return lisp.Nil, m.callWithRoom(m.Value(symDebugger), symError, failure)
	}, symInhibitDebugger, lisp.T)
	return err
}

func (m *Machine) debuggerIgnores(failure, conditions lisp.Value) (bool, error) {
	for item := range m.Value(symDebugIgnored).Items {
		found := m.Memq(item, conditions)
		if item.IsString() {
			message, err := m.CallPrimitive("error-message-string", failure)
			if err == nil {
				found, err = m.Call(symStringMatchP, item, message)
			}
			if err != nil {
				return false, err
			}
		}
		if found.IsTrue() {
			return true, nil
		}
	}
	return false, nil
}

var symStringMatchP = lisp.Known("string-match-p")

// requote gives a message the quotes that text-quoting-style asks for.
func (m *Machine) requote(s *lisp.Signal) *lisp.Signal {
	message := s.Data.Car().Str().String()
	if !strings.ContainsAny(message, "‘’") {
		return s
	}
	style, err := m.CallPrimitive("text-quoting-style")
	if err != nil || style == symCurve {
		return s
	}
	left := "'"
	if style == symGrave {
		left = "`"
	}
	message = strings.NewReplacer("‘", left, "’", "'").Replace(message)
	return &lisp.Signal{Symbol: s.Symbol, Data: lisp.List(lisp.Str(message))}
}
