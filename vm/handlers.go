package vm

import (
	"slices"

	"elcdbg/vm/lisp"
)

type handler struct {
	kind             HandlerKind
	frames, bindings int32
	// pusher is the index of the instruction that made the handler, or -1.
	pusher int32
	// hides is, in an InternalHandler, the index from which handlers take no
	// signals; or -1 for a barrier that nothing passes.
	hides    int32
	tag      lisp.Value
	function lisp.Value // of a BoundHandler
}

// exit is a throw or signal that has found its handler and is on its way there, or
// a return that the debugger forces on a frame.
type exit struct {
	handler int // -1 for a forced return
	frame   int
	value   lisp.Value
}

func (*exit) Error() string { return "non-local exit" }

// exitTo reuses the last exit that landed, as some programs throw all the time.
func (m *Machine) exitTo(handler int, v lisp.Value) *exit {
	e := m.spareExit
	if m.spareExit = nil; e == nil {
		e = new(exit)
	}
	e.handler, e.value = handler, v
	return e
}

// isAbort reports whether err, once raised, ends the whole run.
func isAbort(err error) bool {
	_, ok := err.(*exit) //nolint:errorlint // exits are never wrapped
	return err != nil && !ok
}

var symNoCatch = lisp.Known("no-catch")

func (m *Machine) pushHandler(kind HandlerKind, tag lisp.Value, pusher int32) int {
	m.handlers = slices.Grow(m.handlers, 1)
	m.nextHandler(kind, tag, pusher)
	return len(m.handlers) - 1
}

// nextHandler is pushHandler when there is room.
func (m *Machine) nextHandler(kind HandlerKind, tag lisp.Value, pusher int32) {
	index := len(m.handlers)
	m.handlers = m.handlers[:index+1]
	h := &m.handlers[index]
	h.kind, h.tag, h.pusher, h.hides = kind, tag, pusher, -1
	h.frames, h.bindings = int32(len(m.frames)), int32(len(m.bindings))
}

func (m *Machine) dropHandlers(count int) {
	if count < len(m.handlers) {
		m.handlers = m.handlers[:count]
	}
}

// guard runs body under a handler. If the handler is reached, v is what it got.
func (m *Machine) guard(kind HandlerKind, tag lisp.Value, body func() (lisp.Value, error)) (v lisp.Value, caught bool, err error) {
	mark, top := m.Mark(), m.top
	index := m.pushHandler(kind, tag, -1)
	v, err = body()
	v, err = m.Unwind(mark, v, err)
	return m.unguard(index, top, v, err)
}

func (m *Machine) unguard(index, top int, v lisp.Value, err error) (_ lisp.Value, caught bool, _ error) {
	m.dropHandlers(index)
	m.top = top
	if e, ok := err.(*exit); ok && e.handler == index { //nolint:errorlint // exits are never wrapped
		return e.value, true, nil
	}
	return v, false, err
}

// Catch runs body inside a catch for tag.
func (m *Machine) Catch(tag lisp.Value, body func() (lisp.Value, error)) (lisp.Value, error) {
	v, _, err := m.guard(CatchHandler, tag, body)
	return v, err
}

// ConditionCase runs body with a handler for a list of conditions, or t for all. If
// one is signalled, caught is true and v is (SYMBOL . DATA). This is the only way
// for a primitive to look into an error that came from Lisp.
func (m *Machine) ConditionCase(conditions lisp.Value, body func() (lisp.Value, error)) (v lisp.Value, caught bool, err error) {
	return m.guard(ConditionHandler, conditions, body)
}

// HandlerBind runs body with functions to be called on errors, before anything
// unwinds; pairs holds each list of conditions and its function.
func (m *Machine) HandlerBind(pairs []lisp.Value, body func() (lisp.Value, error)) (lisp.Value, error) {
	first := len(m.handlers)
	for i := len(pairs) - 2; i >= 0; i -= 2 {
		h := &m.handlers[m.pushHandler(BoundHandler, pairs[i], -1)]
		h.function, h.hides = pairs[i+1], int32(first)
	}
	v, err := body()
	v, err = m.Unwind(m.Mark(), v, err)
	m.dropHandlers(first)
	return v, err
}

// Run is the way into the machine: it runs body, which no throw or error leaves. An
// error that nothing handled comes back as a *lisp.Signal.
func (m *Machine) Run(body func() (lisp.Value, error)) (lisp.Value, error) {
	return m.ran(m.guard(InternalHandler, lisp.Nil, body))
}

// ran returns the outcome of Run, given that of its guard.
func (m *Machine) ran(v lisp.Value, caught bool, err error) (lisp.Value, error) {
	if len(m.handlers) == 0 && m.thread == 0 {
		if m.tellRefusals(); !caught && err == nil {
			_ = m.digest(v) // A failure aborts the run.
		}
	}
	if stop := m.aborted; stop != nil && !isAbort(err) { // The body ended before it was heeded.
		m.aborted = nil
		return lisp.Nil, stop
	}
	if caught {
		return lisp.Nil, &lisp.Signal{Symbol: v.Car(), Data: v.Cdr()}
	}
	if lacking, ok := err.(raised); ok { //nolint:errorlint // raised is never wrapped
		err = lacking.error
	}
	return v, err
}

// Throw is throw.
func (m *Machine) Throw(tag, v lisp.Value) error {
	target := -1
	for i := len(m.handlers) - 1; i >= 0 && tag.IsTrue() && !m.handlers[i].isBarrier(); i-- {
		if h := &m.handlers[i]; h.kind == CatchHandler && m.Eq(h.tag, tag) {
			target = i
			break
		}
	}
	if m.count(Thrown) {
		if err := m.counted(Event{Kind: Thrown, Symbol: tag, Value: v, Handled: target >= 0}); err != nil {
			return err
		}
	}
	if target < 0 {
		return lisp.NewSignal(symNoCatch, tag, v)
	}
	return m.exitTo(target, v)
}

func (h *handler) isBarrier() bool { return h.kind == InternalHandler && h.hides < 0 }
