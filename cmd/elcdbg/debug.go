package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/cmd/internal/debugger"
	"elcdbg/tui"
)

func newDebugger(cmd *cobra.Command, flags *cli.Flags) *debugger.Debugger {
	d := &debugger.Debugger{Flags: flags, Screen: tui.Run}
	d.AddFlags(cmd.Flags())
	return d
}

// addDebugger makes the root command open the debugger.
func addDebugger(root *cobra.Command, flags *cli.Flags) {
	root.Use = "elcdbg FILE"
	root.Long = `Load FILE, which Emacs compiled, and step its functions one instruction at a time,
forwards and backwards. Without -e, the debugger opens on the list of functions.

The program's writes stay in memory unless --allow-write covers them, and it starts
no program and opens no socket unless --allow-run or --allow-net does.`
	root.Example = `  elcdbg demo
  elcdbg dash.elc
  elcdbg dash.elc -e '(-flatten (list 1 (list 2)))' -b 'op:call in -flatten'
  elcdbg my.elc -e '(my-main)' --batch -c continue -c backtrace -c origin`
	root.Args = cobra.MaximumNArgs(1)
	root.RunE = newDebugger(root, flags).File
}
