package vm_test

import (
	"fmt"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
)

// A hook can watch each instruction of a call.
func Example() {
	m := vm.New(vm.Config{Version: 30, Table: vm.NewTable(primitives.Families()...)})
	m.DefineAll()
	square, err := loader.ReadExpression(m.Heap, `#[257 "\211\211_\207" [] 3]`)
	if err != nil {
		panic(err)
	}
	m.SetHook(func(e *vm.Event) error {
		frame := m.Frame(m.Depth() - 1)
		fmt.Println(e.Clock, frame.Code.Instructions()[frame.Index].Op)
		return nil
	})
	m.SetAlarm(0)
	v, err := m.Run(func() (lisp.Value, error) { return m.Call(square, lisp.Int(7)) })
	fmt.Println(v.Int(), err)
	// Output:
	// 0 dup
	// 1 dup
	// 2 mult
	// 3 return
	// 49 <nil>
}
