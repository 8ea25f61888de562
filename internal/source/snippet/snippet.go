// Package snippet holds Lisp that several programs for real Emacs share. Each is one
// expression, a function, so that it defines nothing that the user's code could meet.
package snippet

import (
	_ "embed"
	"fmt"
	"strings"
)

// Describe says what a value is, so that values can be compared across runs.
//
//go:embed describe.el
var Describe string

// Furnish sets the load path, and loads libraries.
//
//go:embed furnish.el
var Furnish string

// Plainly calls a function with the compiler kept out of the interpreter.
//
//go:embed plainly.el
var Plainly string

// Names returns file names as Lisp strings of bytes, which reach the file system
// as they are, whatever the locale.
func Names(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString(` "`)
		for _, b := range []byte(name) {
			fmt.Fprintf(&text, `\%03o`, b)
		}
		text.WriteByte('"')
	}
	return text.String()
}
