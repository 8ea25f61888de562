// Elcdbg is an instruction-level debugger for Emacs Lisp byte-code.
package main

import (
	"os"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/base/crash"
	"elcdbg/internal/base/heap"
)

func main() {
	heap.TuneCollector()
	cli.ExitWhenFull()
	cleanup.OnSignals()
	status := cli.Report(os.Stderr, crash.Contain(cli.Profiled(newRoot().Execute)))
	cleanup.Run()
	os.Exit(int(status))
}
