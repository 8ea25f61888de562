package loader_test

import (
	"context"
	"fmt"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// A Setup makes machines, into which it loads a compiled file.
func Example() {
	const header = ";ELC\x1e\x00\x00\x00\n;;; Compiled\n;;; in Emacs version 30.2\n"
	file, err := loader.ParseFile("square.elc", []byte(header+`(defalias 'square #[257 "\211\211_\207" [] 3])`))
	if err != nil {
		panic(err)
	}
	setup, err := loader.NewSetup(context.Background(), loader.Options{Emacs: "none", File: file})
	if err != nil {
		panic(err)
	}
	m, err := setup.Machine(nil, nil)
	if err != nil {
		panic(err)
	}
	if err := setup.Prepare(m); err != nil {
		panic(err)
	}
	v, err := m.Run(func() (lisp.Value, error) { return m.Call(m.Intern("square"), lisp.Int(7)) })
	fmt.Println(v.Int(), err)
	// Output: 49 <nil>
}
