// Elcdbg is an instruction-level debugger for Emacs Lisp byte-code.
package main

import (
	"os"

	"elcdbg/internal/cli"
)

func main() {
	cli.TuneCollector()
	os.Exit(int(cli.Report(os.Stderr, newRoot().Execute())))
}
