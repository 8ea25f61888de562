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
	// These two are set only during a detour.
	run  *fused
	fuel int64
}

func (r *runner) enter(m *Machine, f *frame) {
	r.frame, r.sources[onStack], r.sources[inConstants] = f, lisp.WindowOn(m.stack).From(offset(f.base)), f.fn.Constants
}

func (r *runner) get(o operand) lisp.Value { return *r.sources[o.source&1].At(lisp.Offset(o.offset)) }

func (r *runner) at(o lisp.Offset) *lisp.Value { return r.sources[onStack].At(o) }

// conclude does what follows from the outcome of a test, and returns the next run.
func (r *runner) conclude(run *fused, holds bool) *fused {
	if run.keeps {
		*r.at(run.dst) = lisp.Bool(holds)
	}
	if run.loops {
		r.frame.code.taken[run.first]++
	}
	if holds == run.sense && run.target != nil {
		*run.taken++
		return run.target
	}
	return run.next
}

// detour does a run that needs a Go call, though not one that can reach Lisp. It
// returns the next run, or nil to leave this one to step.
//
//go:noinline
func (m *Machine) detour(r *runner, run *fused) *fused {
	done := true
	switch run.op {
	case bytecode.Cons:
		*r.at(run.dst) = lisp.Cons(r.get(run.a), r.get(run.b))
	case bytecode.List1:
		*r.at(run.dst) = lisp.Cons(r.get(run.a), lisp.Nil)
	case bytecode.Aref:
		s, i := r.get(run.a).Str(), r.get(run.b)
		if done = s != nil && i.IsNatural() && i.Int() < s.Len(); done {
			*r.at(run.dst) = lisp.Int(s.At(i.Int()))
		}
	case bytecode.UnwindProtect:
		m.protect(r.get(run.a))
	case bytecode.PushCatch:
		m.pushHandler(CatchHandler, r.get(run.a), run.last)
	case bytecode.PushConditionCase:
		m.pushHandler(ConditionHandler, r.get(run.a), run.last)
	case bytecode.PopHandler:
		m.popHandler(r.frame)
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
	case opMade:
		r.frame.ip, m.clock = run.last, m.nextClock-r.fuel-int64(run.first-run.last-1)
		m.noteResult(run.primitive, *r.at(run.dst))
	case bytecode.SaveCurrentBuffer:
		m.SaveCurrentBuffer()
	}
	if !done {
		return nil
	}
	return run.next
}

// isPlain reports whether the binding needs no more undoing than a store.
func (b *binding) isPlain() bool { return b.kind == LetBinding && !b.symbol.Has(lisp.Guarded) }

// callPlainSubr is callFromCode for a primitive, and serves only if canCall holds.
func (m *Machine) callPlainSubr(b *body, args, count int) error {
	index, mark := len(m.frames), len(m.bindings)
	m.nextFrame(PrimitiveFrame, toCode, args, count)
	if m.events++; m.probe != nil {
		m.noteCall(nil)
	}
	v, err := b.run(m, m.padded(args, count, b.slots))
	if err == nil && index >= m.leaveDepth && len(m.bindings) == mark && m.probe == nil {
		m.frames = m.frames[:index]
	} else if v, err = m.leave(v, err); err != nil {
		return err
	}
	m.stack[args-1] = v
	m.frames[index-1].ip++
	return nil
}

// canCall reports whether a call of a primitive can neither fail to start nor be reported.
func (m *Machine) canCall(b *body, count int) bool {
	return count >= b.least && count <= b.most && !b.trapped && m.observed&Entered == 0 &&
		m.events+1 < m.eventAlarm && len(m.frames) < cap(m.frames) && !m.tooDeep()
}

// pushPlainCall makes the frame for a call of fn, if that is fused byte-code that
// takes the arguments as they are.
func (m *Machine) pushPlainCall(fn *lisp.Func, args, count int, l link) *frame {
	code, _ := fn.Program.(*Code)
	base := args + count
	if code == nil || code.entry == nil || code.epoch != m.trapEpoch || count < code.required || count > code.fixed ||
		base+code.size+stackSlack > len(m.stack) || len(m.frames) == cap(m.frames) || m.tooDeep() {
		return nil
	}
	given := lisp.WindowOn(m.stack).From(offset(int32(args)))
	slots, at := given.From(offset(int32(count))), lisp.Offset(0)
	for end := offset(int32(count)); at < end; at += lisp.Slot {
		*slots.At(at) = *given.At(at)
	}
	for end := offset(int32(code.entryDepth)); at < end; at += lisp.Slot {
		*slots.At(at) = lisp.Value{}
	}
	f := m.nextFrame(CodeFrame, l, args, count)
	f.code, f.fn, f.base, f.ip = code, fn, int32(base), 0
	return f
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

// returnProbed removes the top frame, which has nothing to undo, and leaves its result
// in the place of its callee.
func (m *Machine) returnProbed(v lisp.Value) {
	m.noteLeaving(v, false)
	m.stack[m.topFrame().args-1] = v
	m.frames = m.frames[:len(m.frames)-1]
}
