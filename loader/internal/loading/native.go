package loading

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// never answers the questions about native code. The machine compiles none, and
// has byte-code wherever Emacs has a native function.
func never(*vm.Machine, []lisp.Value) (lisp.Value, error) { return lisp.Nil, nil }
