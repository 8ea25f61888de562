package cli

import "runtime/debug"

// ballast is never touched, so it takes no memory. It makes the collector wait for
// tens of megabytes of garbage when little is live, as is usual in Lisp.
var ballast []byte

// TuneCollector suits Go's collector to running Lisp.
func TuneCollector() {
	debug.SetGCPercent(-1) // or the ballast itself would start a collection
	ballast = make([]byte, 24<<20)
	debug.SetGCPercent(200)
}
