package cli

import (
	"fmt"
	"os"
	"runtime/debug"

	"elcdbg/internal/base/heap"
)

// ballast is never touched, so it takes no memory. It makes the collector wait for
// tens of megabytes of garbage when little is live, as is usual in Lisp.
var ballast []byte //nolint:unused // being held is its use

// TuneCollector suits Go's collector to running Lisp, within the memory that there is.
func TuneCollector() {
	budget := heap.Budget()
	debug.SetMemoryLimit(int64(budget))
	debug.SetGCPercent(-1) // or the ballast itself would start a collection
	ballast = make([]byte, min(8<<20, budget/16))
	preferHugePages(int(min(128<<20, budget/8)))
	debug.SetGCPercent(200)
}

// ExitWhenFull ends the process with a message shortly before Go would end it with
// a trace. A machine stops well short of that, but reading a file cannot.
func ExitWhenFull() {
	budget := heap.Budget()
	heap.AfterCollections(func() bool {
		if heap.Live() > budget+budget/4 {
			fmt.Fprintf(os.Stderr, "elcdbg: this input needs more than the %d MiB of memory allowed; $GOMEMLIMIT sets that, as in GOMEMLIMIT=8GiB\n", budget>>20)
			os.Exit(int(BadInput))
		}
		return true
	})
}
