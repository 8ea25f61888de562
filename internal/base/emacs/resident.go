package emacs

import (
	"context"
	"os/exec"
	"time"
)

// Resident returns the Tethered command for a batch Emacs that stays until ctx ends.
func (e *Emacs) Resident(ctx context.Context, args ...string) *exec.Cmd {
	return Tethered(exec.CommandContext(ctx, e.Path, append([]string{"-Q", "--batch"}, args...)...))
}

// Tethered has the end of a command's context kill it, with all that it has started.
// Ctrl-C does not reach it, so the caller must end the context then.
func Tethered(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr, cmd.WaitDelay = diesWithUs(), time.Second
	inOwnGroup(cmd)
	return cmd
}
