package cli

import (
	"fmt"
	"os"

	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/base/heap"
)

// ExitWhenFull ends the process with a message shortly before Go would end it with
// a trace. A machine stops well short of that, but reading a file cannot.
func ExitWhenFull() {
	budget := heap.Budget()
	heap.AfterCollections(func() bool {
		if heap.Live() > budget+budget/4 {
			fmt.Fprintf(os.Stderr, "elcdbg: this input needs more than the %d MiB of memory allowed; $GOMEMLIMIT sets that, as in GOMEMLIMIT=8GiB\n", budget>>20)
			cleanup.Run()
			os.Exit(int(BadInput))
		}
		return true
	})
}
