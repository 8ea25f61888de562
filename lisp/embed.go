// Package elisp holds the Emacs package, so that the program can hand it to an Emacs
// in which it is not installed.
package elisp

import _ "embed"

// Source is the text of elcdbg.el.
//
//go:embed elcdbg.el
var Source string
