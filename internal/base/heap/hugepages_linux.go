package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages under the first part of the heap. A short run
// otherwise spends a tenth of its time on page faults. The block is never touched,
// and the heap reuses its addresses once it is collected.
func preferHugePages(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // only advice
	runtime.GC()
}
