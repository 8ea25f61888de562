package vm

import (
	"math"
	"strings"

	"elcdbg/vm/lisp"
)

// leaves are the primitives that never call Lisp, poll, use the log or look at the frames.
// Nothing can tell that such a one has no frame, so it gets one only if it fails.
var leaves = func() map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(`
		eq eql null atom consp listp nlistp symbolp keywordp stringp vectorp recordp arrayp sequencep
		integerp natnump floatp numberp markerp bufferp characterp number-or-marker-p integer-or-marker-p
		char-table-p hash-table-p subrp closurep byte-code-function-p interpreted-function-p functionp
		symbol-with-pos-p bare-symbol-p bare-symbol type-of cl-type-of identity car cdr car-safe cdr-safe cons
		fboundp boundp symbol-name special-variable-p indirect-function make-closure`) {
		set[name] = true
	}
	return set
}()

// A leaf says when a primitive is one.
type leaf struct {
	leafUpTo int // arguments; 0 if it never is
	table    int // the index of the argument that must have a built-in test, or 0
}

func leafOf(name string) leaf {
	switch {
	case name == "gethash":
		return leaf{3, 1}
	case name == "puthash":
		return leaf{3, 2}
	case name == "plist-get":
		return leaf{leafUpTo: 2}
	case leaves[name]:
		return leaf{leafUpTo: math.MaxInt}
	}
	return leaf{}
}

// callOut makes a call that sprint cannot, from the top frame. If it is done, the result is
// in place and nothing else has changed, not even the frame's index.
func (m *Machine) callOut(def lisp.Value, args, count int) (done bool, err error) {
	b := bodyOf(def)
	switch {
	case b == nil || !m.canCall(b, count):
		if fn := def.Func(); fn != nil && m.probe != nil && m.pushPlainCall(fn, args, count, toCode) != nil {
			m.noteCall(m.topFrame().code)
			return false, nil
		}
		return false, m.callFromCode(args, count)
	case count > b.leafUpTo || count == 0 || m.probe != nil || m.Noting() || len(m.frames) < m.leaveDepth:
		return false, m.callPlainSubr(b, args, count)
	}
	a := m.padded(args, count, b.slots)
	if t := a[b.table].HashTable(); t != nil && t.HasCustomTest() {
		return false, m.callPlainSubr(b, args, count)
	}
	m.events++
	v, err := b.run(m, a)
	if err == nil && !m.interrupt.Load() {
		m.stack[args-1] = v
		return true, nil
	}
	m.nextFrame(PrimitiveFrame, toCode, args, count)
	return false, m.leaveToCode(v, err)
}

// leaveToCode removes the top frame, and has the code that called it go on with its result.
func (m *Machine) leaveToCode(v lisp.Value, err error) error {
	result := m.topFrame().args - 1
	if v, err = m.leave(v, err); err == nil {
		m.stack[result] = v
		m.topFrame().ip++
	}
	return err
}
