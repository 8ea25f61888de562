// Package printing is the primitives that print, format, read and show messages.
package printing

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "printing", Primitives: []vm.Primitive{
	vm.Def("prin1", 1, 3, prin1),
	vm.Def("princ", 1, 2, princ),
	vm.Def("print", 1, 2, printLine),
	vm.Def("terpri", 0, 2, terpri),
	vm.Def("write-char", 1, 2, writeChar),
	vm.Def("prin1-to-string", 1, 3, prin1ToString),
	vm.Def("print--preprocess", 1, 1, preprocess),
	vm.Def("error-message-string", 1, 1, errorMessageString),
	vm.Def("external-debugging-output", 1, 1, debuggingOutput),
	vm.Def("flush-standard-output", 0, 0, vm.Always(lisp.Nil)),

	vm.Def("format", 1, lisp.Many, Format),
	vm.Def("format-message", 1, lisp.Many, FormatMessage),
	vm.Def("text-quoting-style", 0, 0, textQuotingStyle),
	vm.Def("ngettext", 3, 3, ngettext),
	vm.Def("message", 1, lisp.Many, message),
	vm.Def("message-box", 1, lisp.Many, message),
	vm.Def("message-or-box", 1, lisp.Many, message),
	vm.Def("funcall-with-delayed-message", 3, 3, callWithDelayedMessage),
	vm.Def("current-message", 0, 0, vm.Always(lisp.Nil)),

	vm.Def("read", 0, 1, reading(false)),
	vm.Def("read-positioning-symbols", 0, 1, reading(true)),
	vm.Def("read-from-string", 1, 3, readFromString),
	vm.Def("lread--substitute-object-in-subtree", 3, 3, substitute),
}}
