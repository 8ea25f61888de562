// Elcdbg is an instruction-level debugger for Emacs Lisp byte-code.
package main

import (
	"os"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/base/crash"
	"elcdbg/internal/base/heap"
)

func main() {
	heap.TuneCollector()
	cli.ExitWhenFull()
	os.Exit(int(cli.Report(os.Stderr, crash.Contain(cli.Profiled(newRoot().Execute)))))
}
