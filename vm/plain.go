package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// These are the parts of sprint that are functions of their own. Each does nothing
// unless it can do all, and none minds the journal or an observer of changes.

// runner is sprint's view of the top frame.
type runner struct {
	sources [2]lisp.Window
	frame   *frame
	// These two are set only during a call in Go.
	run  *fused
	fuel int64
}

func (r *runner) enter(m *Machine, f *frame) {
	r.frame, r.sources[onStack], r.sources[inConstants] = f, lisp.WindowOn(m.stack).From(offset(f.base)), f.fn.Constants
}

func (r *runner) get(o operand) lisp.Value { return *r.sources[o.source&1].At(o.place()) }

// slot is get for an operand that is known to be on the stack.
func (r *runner) slot(o operand) lisp.Value { return *r.sources[onStack].At(o.place()) }

func (r *runner) constant(o operand) lisp.Value { return *r.sources[inConstants].At(o.place()) }

func (r *runner) at(o lisp.Offset) *lisp.Value { return r.sources[onStack].At(o) }

// detour does a run that needs a Go call, though not one that can reach Lisp. It
// returns the next run, which is yet to be charged for, or nil to leave this one to step.
//
//go:noinline
func (m *Machine) detour(r *runner, run *fused) *fused {
	done := true
	switch run.op {
	case bytecode.Aref:
		s, i := r.get(run.a).Str(), r.get(run.b)
		if done = s != nil && i.IsNatural() && i.Int() < s.Len(); done {
			*r.at(run.dst) = lisp.Int(s.At(i.Int()))
		}
	case bytecode.Switch:
		return m.switchTarget(r.frame, run.last, r.get(run.a), r.get(run.b))
	case opSwitch:
		next := run.next
		if run = m.switchTarget(r.frame, run.last, r.get(run.a), r.get(run.b)); run != nil && run != next {
			m.clock = m.nextClock - r.fuel
			m.noteJump(run.first)
		}
		return run
	case opJumped:
		r.frame.ip, m.clock = run.first, m.nextClock-r.fuel
		m.noteJump(run.first)
		return run.next
	case opMade:
		r.frame.ip, m.clock = run.last, m.nextClock-r.fuel-int64(run.cost+run.first-run.last-1)
		m.noteResult(run.primitive, *r.at(run.dst))
	case bytecode.SaveCurrentBuffer:
		m.SaveCurrentBuffer()
	}
	if !done {
		return nil
	}
	r.fuel += int64(run.next.cost)
	return run.next
}

// isPlain reports whether the binding needs no more undoing than a store.
func (b *binding) isPlain() bool { return b.kind == LetBinding && !b.symbol.Has(lisp.Guarded) }

// operateOut runs an opcode of the top frame that stands for a primitive.
func (m *Machine) operateOut(op bytecode.Op, args, count int) error {
	v, err := m.runPrimitive(op, args, count)
	if err == nil {
		if m.stack[args] = v; m.probe != nil {
			m.noteResult(op, v)
		}
		m.topFrame().ip++
	}
	return err
}

// callPlainSubr is callFromCode for a primitive, and serves only if canCall holds.
func (m *Machine) callPlainSubr(b *body, args, count int) error {
	index, mark := len(m.frames), len(m.bindings)
	m.nextFrame(PrimitiveFrame, toCode, args, count)
	if m.events++; m.probe != nil {
		m.noteCall(nil)
	}
	v, err := b.run(m, m.padded(args, count, b.slots))
	if err != nil || index < m.leaveDepth || len(m.bindings) != mark || m.probe != nil {
		return m.leaveToCode(v, err)
	}
	m.frames = m.frames[:index]
	m.stack[args-1] = v
	m.frames[index-1].ip++
	return nil
}

// canCall reports whether a call of a primitive can neither fail to start nor be reported.
func (m *Machine) canCall(b *body, count int) bool {
	return count >= b.least && count <= b.most && !b.trapped && m.observed&Entered == 0 &&
		m.events+1 < m.eventAlarm && m.hasFrame()
}

// hasFrame reports whether one more frame is allowed, and needs no more memory.
func (m *Machine) hasFrame() bool {
	return len(m.frames) < cap(m.frames) && int64(len(m.frames)) < m.maxDepth.Int64()
}

// pushPlainCall makes the frame for a call of fn, if that is fused byte-code that
// takes the arguments as they are. Its parts are small enough for sprint to inline.
func (m *Machine) pushPlainCall(fn *lisp.Func, args, count int, l link) *frame {
	code, _ := fn.Program.(*Code)
	if code == nil || !code.takesPlainly(count, m.trapEpoch) || !m.hasRoom(args+count+code.size) {
		return nil
	}
	code.passPlainly(lisp.WindowOn(m.stack).From(offset(int32(args))), offset(int32(count)))
	f := m.nextFrame(CodeFrame, l, args, count)
	f.code, f.fn, f.base, f.ip = code, fn, int32(args+count), 0
	return f
}

func (c *Code) takesPlainly(count, epoch int) bool {
	return c.entry != nil && c.epoch == epoch && count >= c.required && count <= c.fixed
}

func (m *Machine) hasRoom(top int) bool { return top+stackSlack <= len(m.stack) && m.hasFrame() }

// passPlainly copies the arguments, which end at an offset, to the slots that follow them.
func (c *Code) passPlainly(given lisp.Window, end lisp.Offset) {
	at := lisp.Offset(0)
	for ; at < end; at += lisp.Slot {
		*given.At(end + at) = *given.At(at)
	}
	for ; at < offset(int32(c.entryDepth)); at += lisp.Slot {
		*given.At(end + at) = lisp.Value{}
	}
}

// switchTarget returns the run that follows the switch at an index, or nil
// if that takes more than a look into a table with a built-in test.
func (m *Machine) switchTarget(f *frame, at int32, key, table lisp.Value) *fused {
	t := table.HashTable()
	if t == nil || t.HasCustomTest() {
		return nil
	}
	pc, found, err := m.GetHash(t, key)
	if err != nil {
		return nil
	} else if !found {
		return f.code.runs[at+1]
	}
	target := f.code.caseAt(at, pc)
	run := f.code.runAt(target)
	if run != nil {
		f.code.switched[target]++
	}
	return run
}

// returnOut removes the top frame, which has nothing to undo, and passes on its result.
func (m *Machine) returnOut(v lisp.Value, entry int) lisp.Value {
	m.noteLeaving(v, false)
	result := m.topFrame().args - 1
	if m.frames = m.frames[:len(m.frames)-1]; len(m.frames) != entry {
		m.stack[result] = v
		m.topFrame().ip++
	}
	return v
}
