package primitives

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/processes"
	"elcdbg/vm/primitives/internal/interaction/display"
)

// Restore serves the loader with the objects of a captured Emacs that no primitive
// can make. Given the type "window" or "process" and a name, it returns a dead one.
// Given "frame" and the description that a capture has, it sets up the frame and its
// windows. It returns nil for any other type.
func Restore(m *vm.Machine, typ string, description lisp.Value) (lisp.Value, error) {
	switch typ {
	case "window":
		return display.DeadWindow(m, description), nil
	case "process":
		return processes.Dead(m, m.Princ(description)), nil
	case "frame":
		return display.Restore(m, []lisp.Value{description})
	}
	return lisp.Nil, nil
}
