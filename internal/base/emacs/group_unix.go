//go:build unix

package emacs

import (
	"os/exec"
	"syscall"
)

// inOwnGroup has the end of cmd's context kill all that cmd has started, too.
func inOwnGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr.Setpgid = true
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
