package vm

import (
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Only a program sets quit-flag here, as with-local-quit does. While it is set,
// schedule has every instruction and form looked at; otherwise it costs nothing.

var (
	symQuitFlag     = lisp.Known("quit-flag")
	symInhibitQuit  = lisp.Known("inhibit-quit")
	symThrowOnInput = lisp.Known("throw-on-input")
)

func (m *Machine) quitIsAsked() bool { return m.quitFlag.IsTrue() && !m.quitFlag.IsMissing() }

// maybeQuit acts on quit-flag, unless that is inhibited.
func (m *Machine) maybeQuit() error {
	if !m.quitIsAsked() || m.Value(symInhibitQuit).IsTrue() || m.looking {
		return nil
	}
	flag := *m.quitFlag
	m.Assign(m.quitFlag, lisp.Nil)
	if m.schedule(); flag == m.Value(symThrowOnInput) {
		return m.Throw(flag, lisp.T)
	}
	return lisp.NewSignal(symQuit)
}

// quitsAt reports whether quit-flag is heeded before a frame's next instruction: a
// call, or a jump back.
func (f *frame) quitsAt() bool {
	op := f.code.instructions[f.ip].Op
	return op == bytecode.Call || op.Operand() == bytecode.TargetOperand && !op.PushesHandler() && f.code.targets[f.ip] <= f.ip
}
