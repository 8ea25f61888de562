// Package demo holds a short compiled program that needs no Emacs.
package demo

import _ "embed"

//go:generate emacs -Q --batch -f batch-byte-compile demo.el

// Name is the file name that the program goes by.
const Name = "demo.elc"

// Expr runs the program.
const Expr = "(demo-all '(tea cake soup) 2)"

// Compiled is the content of the file.
//
//go:embed demo.elc
var Compiled []byte
