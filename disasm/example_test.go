package disasm_test

import (
	"fmt"

	"elcdbg/disasm"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// A listing knows the depth of the stack at each instruction, and where jumps land.
func ExampleList() {
	abs, err := loader.ReadExpression(lisp.NewHeap(30), `#[257 "\211\300W\203\7\0[\207" [0] 3]`)
	if err != nil {
		panic(err)
	}
	code, _ := disasm.CodeOf(abs)
	for _, line := range disasm.List(code, 30).Lines {
		fmt.Println(line.PC, line.Op, line.Depth, line.Sources)
	}
	// Output:
	// 0 dup 1 []
	// 1 constant 2 []
	// 2 lss 3 []
	// 3 goto-if-nil 2 []
	// 6 negate 1 []
	// 7 return 1 [3]
}
