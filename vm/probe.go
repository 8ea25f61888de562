package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A Probe follows a run without taking it off the fast path. Each of its functions may
// be nil. They may read the clock, values and frames, but for the stack of the top one,
// and must not pause the machine, run Lisp or change a setting.
type Probe struct {
	// Called is told of the top frame as its function begins. The code is nil unless
	// that is byte-code.
	Called func(callee lisp.Value, code *Code, args []lisp.Value)
	// Left is told of any top frame that is about to go, whether or not it was Called.
	Left func(v lisp.Value, unwinding bool)
	// Jumped is told of the index at which the top frame goes on, if that is not the next.
	Jumped func(to int)
	// Made is told the result of an instruction of the top frame that stands for a
	// function, other than a test or one that only reads an element.
	Made func(op bytecode.Op, v lisp.Value)
	// Read is told of a dynamic variable that interpreted code is about to read.
	Read func(variable lisp.Value)
}

// SetProbe sets the probe, which may be nil.
func (m *Machine) SetProbe(p *Probe) {
	if m.probe != p {
		m.probe = p
		m.SetTraps(m.traps)
	}
}

// notes says which runs of fused code must be followed by a note to the probe.
type notes struct{ jumps, results bool }

func (m *Machine) wantedNotes() notes {
	if m.probe == nil {
		return notes{}
	}
	return notes{m.probe.Jumped != nil, m.probe.Made != nil}
}

func (m *Machine) noteCall(code *Code) {
	if f := m.topFrame(); m.probing() && m.probe.Called != nil {
		m.probe.Called(m.stack[f.args-1], code, m.stack[f.args:f.args+f.count])
	}
}

func (m *Machine) noteLeaving(v lisp.Value, unwinding bool) {
	if m.probing() && m.probe.Left != nil {
		m.probe.Left(v, unwinding)
	}
}

func (m *Machine) noteJump(to int32) {
	if m.probing() && m.probe.Jumped != nil {
		m.probe.Jumped(int(to))
	}
}

func (m *Machine) noteResult(op bytecode.Op, v lisp.Value) {
	if m.probing() && m.probe.Made != nil && makes(op) {
		m.probe.Made(op, v)
	}
}

func (m *Machine) probing() bool { return m.probe != nil && !m.aside }

func makes(op bytecode.Op) bool {
	switch op {
	case bytecode.Car, bytecode.Cdr, bytecode.CarSafe, bytecode.CdrSafe, bytecode.Nth, bytecode.Nthcdr, bytecode.Elt,
		bytecode.Aref, bytecode.Memq, bytecode.Member, bytecode.Assq, bytecode.Get, bytecode.SymbolValue, bytecode.SymbolFunction,
		bytecode.Aset, bytecode.Setcar, bytecode.Setcdr, bytecode.Set, bytecode.Fset:
		return false
	}
	return !isTest(op) && op.Function() != ""
}

// addNotes puts a run that tells the probe on each way that it wants to know of.
func (c *Code) addNotes(made []fused) {
	for i := range made {
		switch run := &made[i]; {
		case c.notes.jumps && run.target != nil:
			run.target = &fused{op: opJumped, first: run.target.first, next: run.target}
		case c.notes.jumps && run.op == bytecode.Switch:
			run.op = opSwitch
		case c.notes.results && run.next != nil && makes(run.op):
			run.next = &fused{op: opMade, primitive: run.op, first: run.end(), last: run.last, dst: run.dst, cost: run.next.cost, next: run.next}
		}
	}
}
