package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
)

func newDemo(flags *cli.Flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Open the debugger on a small built-in program; needs no Emacs",
		Example: `  elcdbg demo
  elcdbg demo -b op:mult
  elcdbg demo --batch -c 'watch demo-factor' -c continue -c state`,
		Args: cobra.NoArgs,
	}
	cmd.RunE = newDebugger(cmd, flags).Demo
	return cmd
}
