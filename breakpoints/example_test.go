package breakpoints_test

import (
	"fmt"

	"elcdbg/breakpoints"
)

// A specification is what the break command takes.
func ExampleParse() {
	spec, err := breakpoints.Parse("op:goto* in greet hit 2 if (> n 1)", func(name string) bool { return name == "greet" })
	if err != nil {
		panic(err)
	}
	fmt.Println(spec.In, spec.Hit, spec.If)
	fmt.Println(spec.MatchesOpcode("goto-if-nil"), spec.MatchesOpcode("return"))
	// Output:
	// greet 2 (> n 1)
	// true false
}
