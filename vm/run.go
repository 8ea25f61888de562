package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// run executes the top frame, a CodeFrame, until that is left. Calls from byte-code
// to byte-code only add frames: they do not recurse in Go.
func (m *Machine) run() (lisp.Value, error) { return m.runAfter(nil) }

// runAfter is run for a frame whose instruction may have failed with err.
func (m *Machine) runAfter(err error) (v lisp.Value, _ error) {
	entry := len(m.frames) - 1
	for ; ; err = nil {
		if err == nil {
			if v, err = m.sprint(entry); len(m.frames) == entry {
				return v, nil
			}
		}
		var returned bool
		if err == nil {
			v, returned, err = m.step()
		}
		for returned || err != nil {
			if err != nil {
				var landed bool
				if landed, err = m.land(m.raise(err)); landed {
					break
				}
			}
			result := m.topFrame().args - 1
			if v, err = m.leave(v, err); len(m.frames) == entry {
				return v, err
			}
			if returned = false; err == nil {
				m.stack[result] = v
				m.topFrame().ip++
			}
		}
	}
}

// land unwinds the top frame as far as err takes it, and goes on at its handler, if
// err is bound for one of them.
func (m *Machine) land(err error) (bool, error) {
	for {
		e, ok := err.(*exit) //nolint:errorlint // exits are never wrapped
		if !ok {
			return false, err
		}
		f := m.topFrame()
		mark, own := f.bindings, e.handler >= int(f.handlers)
		if own {
			mark = m.handlers[e.handler].bindings
		}
		if int(mark) < len(m.bindings) {
			// One at a time, as a cleanup may start an exit to a nearer handler.
			m.top = int(f.base + f.code.depths[f.ip])
			err = m.undoLast(e)
			continue
		}
		if !own {
			return false, err
		}
		pusher := m.handlers[e.handler].pusher
		m.stack[f.base+f.code.depths[pusher]-1] = e.value
		m.jump(f, pusher)
		m.handlers, m.spareExit = m.handlers[:e.handler], e
		return true, nil
	}
}

// jump takes the jump of the instruction at an index.
func (m *Machine) jump(f *frame, from int32) {
	m.jumpTo(f, f.code.targets[from], &f.code.taken[from])
}

func (m *Machine) jumpTo(f *frame, target int32, count *int64) {
	if f.ip = target; m.Journaling() {
		lisp.Store(m.Heap, count, *count+1)
	} else {
		*count++
	}
	m.noteJump(target)
}

// beforeInstruction gives limits, interrupts and the debugger their turn.
func (m *Machine) beforeInstruction() error {
	at := Position{m.clock, BeforeInstruction}
	if m.clock%digestEvery == 0 {
		_ = m.digest(m.stack[m.topFrame().base:m.top]...) // A failure aborts the run.
	}
	if err := m.checkpoint(m.clock >= m.clockLimit, at); err != nil {
		return err
	}
	f := m.topFrame()
	if trapped := f.code.trapped(f.ip); m.hook != nil && (trapped || m.clock >= m.alarm) {
		if err := m.hook(&Event{Kind: Instruction, Position: at, Trapped: trapped}); err != nil {
			return err
		}
	}
	if m.quitIsAsked() && m.topFrame().quitsAt() {
		return m.maybeQuit()
	}
	return nil
}

// step runs one instruction of the top frame. An instruction that fails leaves its
// operands on the stack.
func (m *Machine) step() (v lisp.Value, returned bool, err error) {
	f := m.topFrame()
	m.top = int(f.base + f.code.depths[f.ip])
	if m.clock >= m.nextClock || f.code.trapped(f.ip) || m.interrupt.Load() {
		if err := m.beforeInstruction(); err != nil {
			// A forced return takes the instruction's turn, to keep positions apart.
			if !isAbort(err) {
				m.clock++
			}
			return v, false, err
		}
		f = m.topFrame()
	}
	if m.clock++; m.clock > m.nextClock {
		m.schedule()
	}
	if f.code.runs == nil {
		f.code.warm()
	}

	// Whatever can run Lisp may move the stack and the frames, so s and f are not
	// used after such a call.
	in, top := f.code.instructions[f.ip], m.top
	s, n := m.stack, int(in.Operand)
	switch in.Op {
	case bytecode.StackRef, bytecode.Dup: // x … → x … x
		s[top] = s[top-1-n]
	case bytecode.StackSet: // old … x → x …
		s[top-1-n] = s[top-1]
	case bytecode.Discard, bytecode.DiscardN: // the next instruction knows its depth
	case bytecode.DiscardNPreserveTOS: // … x → x
		s[top-1-n] = s[top-1]
	case bytecode.Constant: // → constant
		s[top] = f.constant(in.Operand)

	case bytecode.VarRef: // → value
		if v, err = m.SymbolValue(f.constant(in.Operand)); err == nil {
			s[top] = v
		}
	case bytecode.VarSet: // value →
		err = m.Set(f.constant(in.Operand), s[top-1])
	case bytecode.VarBind: // value →
		err = m.Bind(f.constant(in.Operand), s[top-1])
	case bytecode.Unbind:
		err = m.unbindTo(max(len(m.bindings)-n, int(f.bindings)))
	case bytecode.UnbindAll:
		err = m.unbindTo(int(f.bindings))
	case bytecode.SaveCurrentBuffer, bytecode.SaveCurrentBufferOld:
		m.SaveCurrentBuffer()
	case bytecode.SaveExcursion:
		m.SaveExcursion()
	case bytecode.SaveRestriction:
		m.SaveRestriction()
	case bytecode.UnwindProtect: // cleanup →
		m.protect(s[top-1])

	case bytecode.PushCatch: // tag →
		m.pushHandler(CatchHandler, s[top-1], f.ip)
	case bytecode.PushConditionCase: // conditions →
		m.pushHandler(ConditionHandler, s[top-1], f.ip)
	case bytecode.PopHandler:
		m.popHandler(f)

	case bytecode.Goto:
		m.jump(f, f.ip)
		return v, false, nil
	case bytecode.GotoIfNil, bytecode.GotoIfNilElsePop: // x → [x]
		if s[top-1].IsNil() {
			m.jump(f, f.ip)
			return v, false, nil
		}
	case bytecode.GotoIfNotNil, bytecode.GotoIfNotNilElsePop: // x → [x]
		if s[top-1].IsTrue() {
			m.jump(f, f.ip)
			return v, false, nil
		}
	case bytecode.Switch: // value table →
		return v, false, m.switchOn(s[top-2], s[top-1])
	case bytecode.Return: // value →
		return s[top-1], true, nil
	case bytecode.Call: // function arguments… → result
		return v, false, m.callFromCode(top-n, n)

	case bytecode.Invalid:
		err = lisp.Errorf("Invalid byte opcode: op=%d, ptr=%d", in.Raw, in.PC)
	default: // operands… → result
		first := top - in.Pops()
		if v, err = m.operate(in.Op, first, top-first); err == nil {
			m.stack[first] = v
			m.noteResult(in.Op, v)
		}
	}
	if err == nil {
		m.topFrame().ip++
	}
	return v, false, err
}

// unbindTo stops at a cleanup that fails, whose exit may land among the bindings left.
func (m *Machine) unbindTo(mark int) (err error) {
	for err == nil && len(m.bindings) > mark {
		err = m.undoLast(nil)
	}
	return err
}

func (m *Machine) popHandler(f *frame) { m.dropHandlers(max(len(m.handlers)-1, int(f.handlers))) }

func (m *Machine) protect(cleanup lisp.Value) {
	kind := FormsBinding
	if cleanup.Is(lisp.KindFunc) || m.IsFunction(cleanup) {
		kind = CleanupBinding
	}
	m.bindings = append(m.bindings, binding{kind: kind, value: cleanup})
}

// callFromCode leaves the caller at its call instruction until there is a result.
func (m *Machine) callFromCode(args, count int) error {
	m.top = args + count
	if m.tooDeep() {
		if err := m.nestingError(true); err != nil {
			return err
		}
	}
	m.pushFrame(CallFrame, toCode, args, count)
	v, inCode, err := m.enter()
	if inCode {
		return nil
	}
	return m.leaveToCode(v, err)
}

func (m *Machine) switchOn(key, table lisp.Value) error {
	if table.HashTable() == nil {
		return m.invalidSwitch("has no hash table")
	}
	pc, found, err := m.GetHash(table.HashTable(), key)
	if err != nil {
		return err
	}
	f := m.topFrame()
	if !found {
		f.ip++
		return nil
	}
	target := f.code.caseAt(f.ip, pc)
	if target < 0 {
		return m.invalidSwitch("has a target that the code does not allow")
	}
	m.jumpTo(f, target, &f.code.switched[target])
	return nil
}

func (m *Machine) invalidSwitch(problem string) error {
	f := m.topFrame()
	fault := &bytecode.Fault{Kind: bytecode.BadTarget, PC: int(f.code.instructions[f.ip].PC), Message: "switch " + problem}
	return &InvalidCodeError{Function: m.stack[f.args-1].Name(), Fault: fault}
}

func (f *frame) constant(index int32) lisp.Value { return *f.fn.Constants.At(offset(index)) }
