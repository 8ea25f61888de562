package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
)

func newReplay(flags *cli.Flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Open the debugger on a saved run; needs no Emacs",
		Long: `Open the debugger at the start of a run that --record or the command "save" wrote.
It needs none of the run's files, programs or hosts, and reads and does nothing
outside FILE. "elcdbg info FILE" lists what that holds.`,
		Example: `  elcdbg run my.elc -e '(my-main)' --record bug.elcrun
  elcdbg replay bug.elcrun
  elcdbg replay bug.elcrun --batch -c continue -c backtrace`,
		Args: cobra.ExactArgs(1),
	}
	cmd.RunE = newDebugger(cmd, flags).Replay
	return cmd
}
