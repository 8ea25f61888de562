package heap

import "runtime/debug"

// ballast is never touched, so it takes no memory. It makes the collector wait for
// tens of megabytes of garbage when little is live, as is usual in Lisp.
var ballast []byte //nolint:unused // being held is its use

// TuneCollector suits Go's collector to running Lisp, within the memory that there is.
func TuneCollector() {
	budget := Budget()
	debug.SetMemoryLimit(int64(budget))
	debug.SetGCPercent(-1) // or the ballast itself would start a collection
	ballast = make([]byte, min(16<<20, budget/16))
	preferHugePages(int(min(128<<20, budget/8)))
	debug.SetGCPercent(200)
}
