package heap

import (
	"fmt"
	"os"
	"sync"
	"syscall"
)

// room returns the most memory that the process can hope to get: the least of the
// computer's, the container's, and what ulimit leaves.
var room = sync.OnceValue(func() uint64 {
	var system syscall.Sysinfo_t
	_ = syscall.Sysinfo(&system)                          // It fails only on a bad address.
	most := uint64(system.Totalram) * uint64(system.Unit) //nolint:unconvert // narrower on 32 bits
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		if limit, ok := firstNumber(path); ok {
			most = min(most, limit)
		}
	}
	// Go has set aside much address space before it holds any data.
	pages, _ := firstNumber("/proc/self/statm")
	for resource, used := range map[int]uint64{syscall.RLIMIT_AS: pages * uint64(os.Getpagesize()), syscall.RLIMIT_DATA: 0} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			most = min(most, limit.Cur-min(used, limit.Cur))
		}
	}
	return max(most, leastRoom)
})

// leastRoom is what Go's first arena gives, which is set aside already.
const leastRoom = 64 << 20

func firstNumber(path string) (n uint64, ok bool) {
	text, _ := os.ReadFile(path)
	_, err := fmt.Sscan(string(text), &n)
	return n, err == nil
}
