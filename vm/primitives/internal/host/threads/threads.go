// Package threads holds the primitives for threads, mutexes and condition variables.
// Emacs's threads are cooperative, and here they take their turns in a fixed order,
// so nothing about them needs the log.
package threads

import (
	"fmt"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Family is the primitives for threads.
var Family = vm.Family{
	Name:       "threads",
	Primitives: slices.Concat(primitives, lockPrimitives),
	Start: func(m *vm.Machine) error {
		m.SetCell(m.Symbol(symMainThread), lisp.ValueCell, Current(m))
		return nil
	},
}

var primitives = []vm.Primitive{
	vm.Def("make-thread", 1, 3, makeThread),
	vm.Def("current-thread", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) { return Current(m), nil }),
	vm.Def("all-threads", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		var list lisp.ListBuilder
		for _, t := range schedulers.Of(m).live {
			list.Add(t.Value())
		}
		return list.List(), nil
	}),
	vm.Def("thread-yield", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, schedulers.Of(m).pass(m)
	}),
	vm.Def("thread-last-error", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s := schedulers.Of(m)
		last := s.lastError
		if a[0].IsTrue() {
			m.Assign(&s.lastError, lisp.Nil)
		}
		return last, nil
	}),
	vm.Def("thread-name", 1, 1, field(symThreadp, func(t *thread) lisp.Value { return t.name })),
	vm.Def("thread--blocker", 1, 1, field(symThreadp, func(t *thread) lisp.Value { return t.blocker })),
	vm.Def("thread-live-p", 1, 1, field(symThreadp, func(t *thread) lisp.Value { return lisp.Bool(!t.ended) })),
	vm.Def("backtrace--frames-from-thread", 1, 1, on(symThreadp, func(m *vm.Machine, t *thread, _ []lisp.Value) (lisp.Value, error) {
		if t == schedulers.Of(m).current {
			return backtrace(m), nil
		}
		return t.frames, nil
	})),
	vm.Def("thread-buffer-disposition", 1, 1, field(symThreadp, func(t *thread) lisp.Value { return t.disposition })),
	vm.Def("thread-set-buffer-disposition", 2, 2, on(symThreadp, func(m *vm.Machine, t *thread, a []lisp.Value) (lisp.Value, error) {
		if t.stacks == nil && a[1].IsTrue() {
			return lisp.Nil, lisp.WrongType(m.Intern("null"), a[1])
		}
		m.Assign(&t.disposition, a[1])
		return a[1], nil
	})),
	vm.Def("insert-special-event", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if !a[0].IsCons() {
			return lisp.Nil, lisp.WrongType(m.Intern("consp"), a[0])
		}
		Post(m, a[0])
		return lisp.Nil, nil
	}),
	vm.Def("thread-join", 1, 1, on(symThreadp, join)),
	vm.Def("thread-signal", 3, 3, on(symThreadp, signal)),
}

var (
	symMainThread = lisp.Known("main-thread")
	symThread     = lisp.Known("thread")
	symThreadp    = lisp.Known("threadp")
	symEvent      = lisp.Known("thread-event")
)

type thread struct {
	lisp.Handle
	number                 int
	stacks                 *vm.Thread // nil for the main thread
	name, function, result lisp.Value
	ended                  bool
	disposition            lisp.Value // what the killing of its buffer does
	frames                 lisp.Value // as they were when it last paused

	turn    int        // those that can run do so in this order
	blocker lisp.Value // the thread, mutex or condition variable that it waits for
	blocked bool
	resting bool  // it is in a wait for the outside
	idle    *Idle // and has seen all that has happened
	// signal is the (SYMBOL . DATA) that it has been sent, and has yet to heed.
	signal lisp.Value
}

func (*thread) TypeOf() lisp.Value { return symThread }

func (t *thread) String() string {
	if t.stacks == nil {
		return "#<thread main>"
	}
	return printed("thread", t.name, t.number)
}

// printed gives an object's name or, in place of its address, its number.
func printed(kind string, name lisp.Value, number int) string {
	if name.IsString() {
		return "#<" + kind + " " + name.Str().String() + ">"
	}
	return fmt.Sprintf("#<%s %#x>", kind, number)
}

func checkName(name lisp.Value) (err error) {
	if name.IsTrue() {
		_, err = lisp.CheckString(name)
	}
	return err
}

// Current returns the thread that runs.
func Current(m *vm.Machine) lisp.Value { return schedulers.Of(m).current.Value() }

// Name returns the name of a thread or, if it has none, its number.
func Name(v lisp.Value) string {
	t, _ := lisp.As[*thread](v)
	if t.name.IsString() {
		return t.name.Str().String()
	}
	return fmt.Sprintf("%#x", t.number)
}

// IsLive reports whether v is a thread that has not ended.
func IsLive(v lisp.Value) bool {
	t, ok := lisp.As[*thread](v)
	return ok && !t.ended
}

// Check fails unless v is a thread.
func Check(v lisp.Value) error {
	if _, ok := lisp.As[*thread](v); !ok {
		return lisp.WrongType(symThreadp, v)
	}
	return nil
}

// Release tells the other threads in which b is current that it is being killed. It
// reports false if one of them forbids that.
func Release(m *vm.Machine, b *text.Buffer) bool {
	s := schedulers.Of(m)
	var holders []*thread
	for _, t := range s.live {
		if t.stacks == nil || t.stacks.Buffer() != b {
			continue
		} else if t == s.current {
			t = s.live[0] // The stacks of the running thread hold the main thread's buffer meanwhile.
		}
		if t.disposition == lisp.T || m.Version < since.ThreadsLoseBuffers {
			return false
		}
		holders = append(holders, t)
	}
	for _, t := range holders {
		if t.disposition.Name() != "silently" {
			_, _ = signal(m, t, []lisp.Value{t.Value(), m.Intern("thread-buffer-killed"), lisp.Nil}) // Only the running thread would fail.
		}
	}
	return true
}

func makeThread(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	const most = 10_000
	s := schedulers.Of(m)
	if err := checkName(a[1]); err != nil {
		return lisp.Nil, err
	} else if len(s.live) > most {
		return lisp.Nil, lisp.Errorf("Could not start a new thread")
	}
	t := &thread{number: s.next(m), name: a[1], function: a[0], disposition: a[2]}
	t.Init(t)
	t.stacks, t.turn = m.NewThread("thread "+Name(t.Value())), t.number
	lisp.Store(m.Heap, &s.live, append(slices.Clip(s.live), t))
	return t.Value(), nil
}

// backtrace lists the running thread's frames, innermost first, as backtrace-frame gives each.
func backtrace(m *vm.Machine) (list lisp.Value) {
	for i := range m.Depth() {
		if f := m.Frame(i); f.Kind == vm.FormFrame {
			list = lisp.Cons(lisp.Cons(lisp.Nil, f.Form), list)
		} else {
			list = lisp.Cons(lisp.Cons(lisp.T, lisp.Cons(f.Callee, lisp.List(f.Args...))), list)
		}
	}
	return list
}

func join(m *vm.Machine, t *thread, _ []lisp.Value) (lisp.Value, error) {
	s, sent := schedulers.Of(m), t.signal
	if t == s.current {
		return lisp.Nil, lisp.Errorf("Cannot join current thread")
	}
	for !t.ended {
		if err := s.block(m, t.Value()); err != nil {
			return lisp.Nil, err
		}
	}
	if sent.IsTrue() {
		return m.CallPrimitive("signal", sent.Car(), sent.Cdr())
	}
	return t.result, nil
}

func signal(m *vm.Machine, t *thread, a []lisp.Value) (lisp.Value, error) {
	switch s := schedulers.Of(m); {
	case t == s.current:
		return m.CallPrimitive("signal", a[1], a[2])
	case t.stacks == nil:
		Post(m, lisp.List(symEvent, s.current.Value(), a[1], a[2]))
	default:
		m.Assign(&t.signal, lisp.Cons(a[1], a[2]))
		s.wake(m, t)
	}
	return lisp.Nil, nil
}

// Post queues a special event, for the main thread to handle when it next reads input.
func Post(m *vm.Machine, event lisp.Value) {
	s := schedulers.Of(m)
	lisp.Store(m.Heap, &s.events, append(slices.Clip(s.events), event))
}

// HasEvent reports whether NextEvent has one.
func HasEvent(m *vm.Machine) bool {
	s := schedulers.Of(m)
	return len(s.events) > 0 && s.current.stacks == nil
}

// NextEvent removes the oldest event that was posted, if the main thread runs. Else it is nil.
func NextEvent(m *vm.Machine) (event lisp.Value) {
	if s := schedulers.Of(m); HasEvent(m) {
		event = s.events[0]
		lisp.Store(m.Heap, &s.events, s.events[1:])
	}
	return event
}

// on makes a primitive of a function whose first argument must be a T.
func on[T lisp.Object](predicate lisp.Value, body func(*vm.Machine, T, []lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		object, ok := lisp.As[T](a[0])
		if !ok {
			return lisp.Nil, lisp.WrongType(predicate, a[0])
		}
		return body(m, object, a)
	}
}

func field[T lisp.Object](predicate lisp.Value, get func(T) lisp.Value) vm.Func {
	return on(predicate, func(_ *vm.Machine, object T, _ []lisp.Value) (lisp.Value, error) { return get(object), nil })
}
