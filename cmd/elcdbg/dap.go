package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/cmd/internal/debugger"
)

func newDAP(flags *cli.Flags) *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "dap",
		Short: "Be the debugger behind an editor, by the Debug Adapter Protocol",
		Long: `Serve the Debug Adapter Protocol to one client, on standard input and output.

Its launch request takes program, expression, keys, capture, replay, stopOnEntry, cwd,
emacs, and args for any other flag of the debugger. Its attach request takes server.`,
		Example: `  elcdbg dap
  elcdbg dap --listen localhost:4711`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return debugger.Adapt(cmd, flags, address) },
	}
	cmd.Flags().StringVar(&address, "listen", "", "wait for the client at `ADDRESS`: HOST:PORT on loopback, or the path of a socket")
	return cmd
}
