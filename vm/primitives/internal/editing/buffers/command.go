package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// BeginCommand notes point as the place to which undoing the command goes back.
func BeginCommand(m *vm.Machine) {
	lisp.Store(m.Heap, &states.Of(m).boundary, boundary{m.Buffer(), m.Buffer().Point()})
}
