package vm

import (
	"iter"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Thread is the stacks of a Lisp thread other than the main one. It runs as a coroutine
// of the main thread, so only one runs at a time and the order is up to Resume.
type Thread struct {
	id      int
	control Control // the main thread's, while this one runs
	buffer  *text.Buffer
	started bool
	outcome error
}

// A coroutine is the Go stack of a Thread.
type coroutine struct {
	resume func() (struct{}, bool)
	cancel func()
	yield  func(struct{}) bool
}

// cancelled is panicked to drop a coroutine without running any more of its Lisp.
type cancelled struct{}

// NewThread returns a thread that starts in the current buffer. Activity gives its name.
func (m *Machine) NewThread(name string) *Thread {
	lisp.Store(m.Heap, &m.lastThread, m.lastThread+1)
	t := &Thread{id: m.lastThread, buffer: m.buffer}
	t.control.stack, t.control.thread, t.control.activity = make([]lisp.Value, firstStackSize), t.id, name
	return t
}

// Resume runs t until it calls Suspend or ends. Only the main thread may call it.
// The first time it starts body, under Run, and at the end returns Run's error.
func (m *Machine) Resume(t *Thread, body func() (lisp.Value, error)) (ended bool, err error) {
	if !t.started {
		m.startCoroutine(t, body)
	}
	m.exchange(t)
	_, suspended := m.config.coroutines[t.id].resume()
	if m.exchange(t); suspended {
		return false, nil
	}
	delete(m.config.coroutines, t.id)
	m.threadStacks--
	if lacking, ok := t.outcome.(*UnsupportedError); ok { //nolint:errorlint // Run returns it bare
		return true, raised{lacking}
	}
	return true, t.outcome
}

func (m *Machine) startCoroutine(t *Thread, body func() (lisp.Value, error)) {
	if m.config.coroutines == nil {
		m.config.coroutines = map[int]*coroutine{}
	}
	c := new(coroutine)
	c.resume, c.cancel = iter.Pull(func(yield func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (cancelled{}) {
				panic(cause)
			}
		}()
		c.yield = yield
		_, t.outcome = m.Run(body)
	})
	t.started, m.config.coroutines[t.id] = true, c
	m.threadStacks++
}

// Suspend goes back to the main thread, until that resumes this one.
func (m *Machine) Suspend() {
	if !m.config.coroutines[m.thread].yield(struct{}{}) {
		panic(cancelled{})
	}
}

// exchange swaps the running thread's stacks, bindings and buffer with those in t.
func (m *Machine) exchange(t *Thread) {
	for i := range slices.Backward(m.bindings) {
		m.swapBinding(&m.bindings[i], false)
	}
	t.control.clock, t.control.events, t.control.work = m.clock, m.events, m.work
	m.Swap(&t.control)
	for i := range m.bindings {
		m.swapBinding(&m.bindings[i], true)
	}
	current := m.buffer
	if t.buffer.Live() {
		m.SetBuffer(t.buffer)
	}
	lisp.Store(m.Heap, &t.buffer, current)
}

func (m *Machine) swapBinding(b *binding, entering bool) {
	var where *text.Buffer
	switch b.kind {
	case LetBinding, DefaultBinding:
	case LocalBinding:
		if where = b.buffer; where.Locals.Find(b.symbol) == nil {
			return
		}
	default:
		return
	}
	current := m.ValueIn(b.symbol, where)
	switch own, ok := b.saved.(lisp.Value); {
	case m.Version >= since.ThreadsSwapValues:
		m.store(b.symbol, b.value, where)
		b.value = current
	case !entering: // Here a let restores what it found, whatever another thread has set.
		m.store(b.symbol, b.value, where)
		b.saved = current
	case ok:
		m.store(b.symbol, own, where)
		b.saved = nil
	}
}

// Buffer returns the buffer that is current in t, while that is suspended.
func (t *Thread) Buffer() *text.Buffer { return t.buffer }

// Thread returns the number of the thread that runs: 0 for the main one. The frames and
// bindings that the machine shows are that thread's.
func (m *Machine) Thread() int { return m.thread }

// Threaded reports whether a thread other than the main one is under way. It has a Go
// stack, so the machine's objects are not all of its state.
func (m *Machine) Threaded() bool { return m.threadStacks > 0 }

// Close drops the Go stacks of the threads that are under way. If the machine has no
// Log, it also does what Log.Close does. The main thread must not be running.
func (m *Machine) Close() {
	for _, c := range m.config.coroutines {
		c.cancel()
	}
	clear(m.config.coroutines)
	m.config.unlogged.Close()
}

// Activity says on whose behalf Lisp is running, as in "the filter of process git" or
// "thread worker". It is "" in the main line of the program.
func (m *Machine) Activity() string { return m.activity }

// During runs body as an Activity. If fatal is set, a Lisp error in it is one that
// nothing handles, though a throw may leave it; failed is then true and v is the error.
func (m *Machine) During(activity string, fatal bool, body func() (lisp.Value, error)) (v lisp.Value, failed bool, err error) {
	outer := m.activity
	if m.activity = activity; m.thread != 0 {
		m.activity += ", in " + outer
	}
	if fatal {
		v, failed, err = m.guard(ConditionHandler, lastResort, body)
	} else {
		v, err = body()
	}
	m.activity = outer
	return v, failed, err
}

// lastResort is the conditions of a handler that only reports an error.
var lastResort = lisp.List(symError)

func (h *handler) onlyReports() bool { return h.isBarrier() || h.tag == lastResort }
