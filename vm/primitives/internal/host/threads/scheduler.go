package threads

import (
	"errors"
	"slices"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

type scheduler struct {
	live      []*thread // oldest first; the first is the main thread
	current   *thread
	counter   int
	lastError lisp.Value
	events    []lisp.Value
}

var schedulers = vm.NewState(func(*vm.Machine) *scheduler {
	main := new(thread)
	main.Init(main)
	return &scheduler{live: []*thread{main}, current: main}
})

func (s *scheduler) next(m *vm.Machine) int {
	lisp.Store(m.Heap, &s.counter, s.counter+1)
	return s.counter
}

// pass gives each thread that can run a turn, and returns when it is this one's again.
func (s *scheduler) pass(m *vm.Machine) error {
	me := s.current
	if len(s.live) == 1 && !me.blocked {
		return nil
	}
	if m.Looking() {
		if me.blocked {
			return vm.Unsupported("waiting for another thread", "only the run itself can do that")
		}
		return nil
	}
	lisp.Store(m.Heap, &me.turn, s.next(m))
	m.Assign(&me.frames, backtrace(m))
	matched, err := m.CallPrimitive("match-data", lisp.T)
	if err != nil {
		return err
	}
	if me.stacks != nil {
		m.Suspend()
	} else if err := s.runOthers(m); err != nil {
		return err
	}
	if _, err := m.CallPrimitive("set-match-data", matched); err != nil {
		return err
	}
	return me.heed(m)
}

// heed signals the error that another thread has sent, if any.
func (t *thread) heed(m *vm.Machine) (err error) {
	if sent := t.signal; sent.IsTrue() {
		m.Assign(&t.signal, lisp.Nil)
		_, err = m.CallPrimitive("signal", sent.Car(), sent.Cdr())
	}
	return err
}

// runOthers is the main thread's pass.
func (s *scheduler) runOthers(m *vm.Machine) error {
	for main := s.live[0]; ; {
		var first *thread
		for _, t := range s.live {
			if !t.blocked && (first == nil || t.turn < first.turn) {
				first = t
			}
		}
		switch first {
		case nil:
			return vm.Unsupported("a deadlock", "each thread waits for another, and Emacs would hang")
		case main:
			return nil
		}
		t := first
		lisp.Store(m.Heap, &s.current, t)
		ended, err := m.Resume(t.stacks, func() (lisp.Value, error) { return lisp.Nil, t.run(m) })
		if lisp.Store(m.Heap, &s.current, main); ended {
			s.bury(m, t)
		}
		if failure, ok := errors.AsType[*lisp.Signal](err); ok {
			m.Assign(&s.lastError, failure.Condition())
		} else if err != nil {
			return err
		}
		if err := m.Spend(len(s.live)); err != nil {
			return err
		}
	}
}

func (t *thread) run(m *vm.Machine) error {
	if _, err := m.CallPrimitive("set-match-data", lisp.Nil); err != nil {
		return err
	}
	// As in Emacs, a signal that comes before the start is heeded at the first pause.
	v, err := m.Call(t.function)
	if err == nil {
		m.Assign(&t.result, v)
	}
	return err
}

func (s *scheduler) bury(m *vm.Machine, t *thread) {
	lisp.Store(m.Heap, &t.ended, true)
	m.Assign(&t.frames, lisp.Nil)
	lisp.Store(m.Heap, &s.live, slices.DeleteFunc(slices.Clone(s.live), func(other *thread) bool { return other == t }))
	s.release(m, t.Value(), true)
	Stir(m)
}

// block waits until another thread releases blocker, or sends a signal.
func (s *scheduler) block(m *vm.Machine, blocker lisp.Value) error {
	me := s.current
	if err := me.heed(m); err != nil {
		return err
	}
	m.Assign(&me.blocker, blocker)
	lisp.Store(m.Heap, &me.blocked, true)
	err := s.pass(m)
	m.Assign(&me.blocker, lisp.Nil)
	lisp.Store(m.Heap, &me.blocked, false)
	return err
}

func (s *scheduler) wake(m *vm.Machine, t *thread) {
	lisp.Store(m.Heap, &t.blocked, false)
	lisp.Store(m.Heap, &t.idle, nil)
}

// release wakes the threads that blocker holds up, or only the one that came first.
func (s *scheduler) release(m *vm.Machine, blocker lisp.Value, all bool) {
	waiting := slices.DeleteFunc(slices.Clone(s.live), func(t *thread) bool { return !t.blocked || t.blocker != blocker })
	if !all && len(waiting) > 1 {
		waiting = []*thread{slices.MinFunc(waiting, func(a, b *thread) int { return a.turn - b.turn })}
	}
	for _, t := range waiting {
		s.wake(m, t)
	}
}

// Idle is what a thread waits for when it has nothing to do but wait for the outside.
type Idle struct {
	Until    time.Time
	Channels []int
}

// Alone reports whether no other thread is live.
func Alone(m *vm.Machine) bool { return len(schedulers.Of(m).live) == 1 }

// Rest lets the other threads run, and tells them that this one is idle.
func Rest(m *vm.Machine, idle Idle) error {
	s := schedulers.Of(m)
	me := s.current
	lisp.Store(m.Heap, &me.idle, &idle)
	lisp.Store(m.Heap, &me.resting, true)
	err := s.pass(m)
	lisp.Store(m.Heap, &me.idle, nil)
	lisp.Store(m.Heap, &me.resting, false)
	return err
}

// IsResting reports whether v is a thread that is in Rest.
func IsResting(v lisp.Value) bool {
	t, ok := lisp.As[*thread](v)
	return ok && t.resting
}

// Others returns all that the other threads wait for outside. Its Until is at most
// until. It reports whether one of them has work to do.
func Others(m *vm.Machine, until time.Time) (all Idle, busy bool) {
	s := schedulers.Of(m)
	all.Until = until
	for _, t := range s.live {
		switch {
		case t == s.current || t.blocked || m.Looking():
		case t.idle == nil:
			busy = true
		default:
			if all.Channels = append(all.Channels, t.idle.Channels...); t.idle.Until.Before(all.Until) {
				all.Until = t.idle.Until
			}
		}
	}
	return all, busy
}

// Stir has the idle threads look again at what they wait for.
func Stir(m *vm.Machine) {
	for _, t := range schedulers.Of(m).live {
		lisp.Store(m.Heap, &t.idle, nil)
	}
}
