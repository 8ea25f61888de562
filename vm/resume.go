package vm

import (
	"errors"

	"elcdbg/vm/lisp"
)

// A link says what waits for the result of a frame, where that can be done without
// the Go code that made the frame.
type link uint8

const (
	unlinked link = iota // only that Go code knows
	toCode               // the call instruction of the frame below
	toTail               // the frame below, whose result it is
	toBody               // the rest of the forms below, which are in the slot under the frame
	toTest               // the while below
	toLoop               // likewise, once the rest of its forms have run
	toMap                // the mapping below, whose state is in the slots under the frame
	toRun                // nothing: it is the form of the outermost Eval
)

// ErrStranded ends GoOn where it would need the Go stack.
var ErrStranded = errors.New("the run cannot go on from its checkpoint")

// Floor returns the index of the newest frame that GoOn cannot get out of, or -1.
func (m *Machine) Floor() int {
	i := len(m.frames) - 1
	for i >= 0 && m.frames[i].link != unlinked {
		i--
	}
	return i
}

// GoOn continues a machine whose objects have been put back as they were before an
// instruction, though the Go stack of that moment is gone. It ends as the Run that was
// under way would have, if an Eval was the last thing that this did, or else with
// ErrStranded as the frame at Floor is left.
func (m *Machine) GoOn() (lisp.Value, error) {
	v, err := m.run()
	for {
		left := m.frames[:len(m.frames)+1][len(m.frames)]
		m.top = int(left.args) - 1
		switch left.link {
		case unlinked:
			return lisp.Nil, ErrStranded
		case toRun:
			v, err = m.Unwind(int(m.handlers[0].bindings), v, err)
			return m.ran(m.unguard(0, 0, v, err))
		case toCode:
			if err == nil {
				m.stack[m.top] = v
				m.topFrame().ip++
			}
			v, err = m.runAfter(err)
			continue
		case toMap:
			if err == nil {
				v, err = m.mapAfter(m.top-mapSlots, v)
			}
		case toBody, toLoop:
			m.top -= 2
			if rest := m.stack[m.top].Cdr(); err == nil && rest.IsCons() {
				v, err = m.evalBody(rest, left.link)
			}
		}
		if err == nil && (left.link == toTest || left.link == toLoop) {
			v, err = m.loop(m.stack[m.topFrame().args-2].Cdr(), v, left.link)
		}
		v, err = m.leave(v, err)
	}
}

// linkFor returns l for a primitive that was given a and has a frame of its own, as it
// has not under CallPrimitive.
func (m *Machine) linkFor(a []lisp.Value, l link) link {
	if n := len(m.frames); n > 0 && m.frames[n-1].kind == PrimitiveFrame && &m.stack[m.frames[n-1].args] == &a[0] {
		return l
	}
	return unlinked
}
