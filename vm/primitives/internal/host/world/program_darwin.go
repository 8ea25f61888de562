package world

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const getModes, setModes, noKey = unix.TIOCGETA, unix.TIOCSETA, 0xFF

func tiedToUs() *syscall.SysProcAttr { return new(syscall.SysProcAttr) }

func allProcesses() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // Without them, only groups are found.
	for i := range all {
		pids = append(pids, int(all[i].Proc.P_pid))
	}
	return pids
}

func otherSignals(names []string) []string { return names }
