package printing

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A delayedMessage is shown if a call lasts past a moment. Nothing interrupts the
// machine, so it appears before the next message, or when the call returns.
type delayedMessage struct {
	due  float64 // in seconds since the epoch
	text lisp.Value
}

func seconds(m *vm.Machine) (float64, error) {
	now, err := m.CallPrimitive("float-time")
	if err != nil {
		return 0, err
	}
	return now.Float(), nil
}

func callWithDelayedMessage(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	delay, err := m.CallPrimitive("float", a[0])
	if err == nil {
		_, err = lisp.CheckString(a[1])
	}
	if err != nil {
		return lisp.Nil, err
	}
	now, err := seconds(m)
	if err != nil {
		return lisp.Nil, err
	}
	s, mark, mine := states.Of(m), m.Mark(), &delayedMessage{now + delay.Float(), a[1]}
	lisp.Store(m.Heap, &s.delayed, append(slices.Clip(s.delayed), mine))
	m.Defer(func() error {
		defer s.forget(m, mine)
		return showDelayed(m)
	})
	v, err := m.Call(a[2])
	return m.Unwind(mark, v, err)
}

func (s *state) forget(m *vm.Machine, done *delayedMessage) {
	lisp.Store(m.Heap, &s.delayed, slices.DeleteFunc(slices.Clone(s.delayed), func(d *delayedMessage) bool { return d == done }))
}

func showDelayed(m *vm.Machine) error {
	s := states.Of(m)
	if len(s.delayed) == 0 {
		return nil
	}
	now, err := seconds(m)
	for _, d := range s.delayed {
		if err == nil && d.due <= now {
			s.forget(m, d)
			err = logAndShow(m, d.text.Str())
		}
	}
	return err
}
