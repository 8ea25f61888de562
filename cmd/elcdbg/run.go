package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
)

func newRun(flags *cli.Flags) *cobra.Command {
	run := &cli.Run{Flags: flags}
	cmd := &cobra.Command{
		Use:   "run [FILE] -e EXPR...",
		Short: "Evaluate expressions with no debugger",
		Long: `Load FILE, evaluate each EXPR as "emacs -Q --batch --eval" would, and print its value.

The run ends at the first failure, unless --json is given. The program's writes
stay in memory unless --allow-write covers them, and it starts no program and opens
no socket unless --allow-run or --allow-net does.`,
		Example: `  elcdbg run dash.elc -e '(-flatten (list 1 (list 2 3)))'
  elcdbg run my-tests.elc -e '(ert-run-tests-batch-and-exit)'
  elcdbg run --json -e '(car 5)' -e '(princ "hello")'`,
		Args: cobra.MaximumNArgs(1),
		RunE: run.Do,
	}
	cmd.Flags().StringArrayVarP(&run.Expressions, "eval", "e", nil, "evaluate `EXPR` (repeatable)")
	cmd.Flags().BoolVar(&run.JSON, "json", false, "print a JSON object for each EXPR, and go on after a failure")
	flags.AddRunning(cmd.Flags())
	flags.AddState(cmd.Flags())
	flags.AddRecord(cmd.Flags())
	return cmd
}
