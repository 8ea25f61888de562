package world

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const getModes, setModes, noKey = unix.TCGETS, unix.TCSETS, 0

// tiedToUs has a child killed even if we are, with no chance to clean up.
func tiedToUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

func allProcesses() (pids []int) {
	entries, _ := os.ReadDir("/proc") // Without it, only groups are found.
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// otherSignals adds the real-time signals, and the C library's name for SIGIO.
func otherSignals(names []string) []string {
	names[unix.SIGIO] = "POLL"
	names = append(names, "", "", "RTMIN")
	for n := 1; n <= 15; n++ {
		names = append(names, "RTMIN+"+strconv.Itoa(n))
	}
	for n := 14; n >= 1; n-- {
		names = append(names, "RTMAX-"+strconv.Itoa(n))
	}
	return append(names, "RTMAX")
}
