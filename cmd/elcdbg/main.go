// Elcdbg is an instruction-level debugger for Emacs Lisp byte-code.
package main

import (
	"os"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/cli"
)

func main() {
	cli.TuneCollector()
	cli.ExitWhenFull()
	os.Exit(int(cli.Report(os.Stderr, crash.Contain(cli.Profiled(newRoot().Execute)))))
}
