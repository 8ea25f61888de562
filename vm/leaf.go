package vm

import (
	"strings"

	"elcdbg/vm/lisp"
)

// A leaf is a primitive that does not call Lisp, poll, use the log or look at the frames,
// given arguments that pass its test. Nothing can tell that it has no frame, so it gets one
// only if it fails.
type leaf uint8

const (
	noLeaf leaf = iota
	always
	ofFixnums
	ofBuiltInTest // of any hash table
	ofTwo
)

var leaves = func() map[string]leaf {
	byName := map[string]leaf{}
	for kind, names := range map[leaf]string{
		always: `eq eql null atom consp listp nlistp symbolp keywordp stringp vectorp recordp arrayp sequencep
			integerp natnump floatp numberp markerp bufferp characterp number-or-marker-p integer-or-marker-p
			char-table-p hash-table-p subrp closurep byte-code-function-p interpreted-function-p functionp
			symbol-with-pos-p bare-symbol-p bare-symbol type-of cl-type-of identity car cdr car-safe cdr-safe cons
			fboundp boundp symbol-name special-variable-p indirect-function make-closure`,
		ofFixnums:     "logand logior logxor lognot abs mod + - = < > <= >= 1+ 1- max min",
		ofBuiltInTest: "gethash puthash",
		ofTwo:         "plist-get",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = kind
		}
	}
	return byName
}()

func (l leaf) holdsFor(args []lisp.Value) bool {
	switch l {
	case ofFixnums:
		for _, v := range args {
			if !v.IsFixnum() {
				return false
			}
		}
	case ofBuiltInTest:
		for _, v := range args {
			if t := v.HashTable(); t != nil && t.HasCustomTest() {
				return false
			}
		}
	}
	return l != ofTwo || len(args) == 2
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
	case b.leaf == noLeaf || m.probe != nil || m.Noting() || len(m.frames) < m.leaveDepth ||
		b.leaf != always && !b.leaf.holdsFor(m.stack[args:args+count]):
		return false, m.callPlainSubr(b, args, count)
	}
	m.events++
	v, err := b.run(m, m.padded(args, count, b.slots))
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
