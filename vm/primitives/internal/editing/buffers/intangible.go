package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symInhibitMotionHooks = lisp.Known("inhibit-point-motion-hooks")
	symIntangible         = lisp.Known("intangible")
	symPointLeft          = lisp.Known("point-left")
	symPointEntered       = lisp.Known("point-entered")
)

// watchesPoint reports whether properties may act when point moves. By default they do not.
func watchesPoint(m *vm.Machine) bool {
	b := m.Buffer()
	return (b.HasProperties() || b.HasOverlays()) && m.Value(symInhibitMotionHooks).IsNil()
}

// MovePoint goes to an accessible position, past any intangible text there, and
// calls the hooks of the text that point leaves and enters.
func MovePoint(m *vm.Machine, pos int) error {
	b := m.Buffer()
	old := b.Point()
	if pos == old || !watchesPoint(m) {
		b.SetPoint(m.Heap, pos)
		return nil
	}
	step := 1
	if pos < old {
		step = -1
	}
	for pos > b.Min() && pos < b.Max() {
		if v := CharProperty(m, b, pos, symIntangible); v.IsNil() || v != CharProperty(m, b, pos-1, symIntangible) {
			break
		}
		pos += step
	}
	b.SetPoint(m.Heap, pos)
	return runMotionHooks(m, old, pos)
}

func runMotionHooks(m *vm.Machine, old, now int) error {
	b := m.Buffer()
	around := func(pos int) (plists [2]lisp.Value) {
		if pos > b.Min() {
			plists[0] = b.SpanAt(pos - 1).Plist
		}
		if pos < b.Max() {
			plists[1] = b.SpanAt(pos).Plist
		}
		return plists
	}
	from, to := around(old), around(now)
	if SameProperties(m, from[0], to[0]) && SameProperties(m, from[1], to[1]) {
		return nil
	}
	var hooks [4]lisp.Value
	for side := range 2 {
		if left, entered := Property(m, from[side], symPointLeft), Property(m, to[side], symPointEntered); left != entered {
			hooks[side], hooks[2+side] = left, entered
		}
	}
	for _, hook := range hooks {
		if hook.IsTrue() {
			if _, err := m.Call(hook, lisp.Int(old), lisp.Int(now)); err != nil {
				return err
			}
		}
	}
	return nil
}
