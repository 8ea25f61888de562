package heap

import (
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages under the first part of the heap. A short run
// otherwise spends a tenth of its time on page faults. The block is never touched,
// and the heap reuses its addresses once it is collected.
func preferHugePages(size int) {
	block := make([]byte, size)
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // only advice
	start := uintptr(unsafe.Pointer(&block[0]))
	runtime.GC()
	if runtime.NumCPU() > 1 {
		go faultAhead(start, uintptr(size))
	}
}

// faultAhead has a spare core clear the pages that a growing heap is about to touch.
// It changes no content, and ends when the heap has stopped growing.
func faultAhead(start, size uintptr) {
	const page, ahead, patience = 2 << 20, 12 << 20, 50
	var done uintptr
	before := Taken()
	time.Sleep(20 * time.Millisecond) // A run that ends at once should not pay for this.
	for idle := 0; done < size && idle < patience; idle++ {
		time.Sleep(4 * time.Millisecond)
		used := uintptr(Taken() - min(before, Taken()))
		for ; done < min(used+ahead, size); done, idle = done+page, 0 {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start+done, page, unix.MADV_POPULATE_WRITE)
		}
	}
}
