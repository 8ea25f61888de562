package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/cmd/internal/debugger"
	"elcdbg/internal/analysis/trace"
)

func newTrace(flags *cli.Flags) *cobra.Command {
	var t trace.Trace
	var expr string
	cmd := &cobra.Command{
		Use:   "trace [FILE] -e EXPR",
		Short: "Print every instruction that an expression executes",
		Long: `Print each instruction as it is about to run: the clock, the function and pc, and
the stack. The clock is the debugger's, so "goto CLOCK" there finds any line.

The value, and all that the program prints, go to standard error.`,
		Example: `  elcdbg trace dash.elc -e '(-sum (list 1 2))' --own
  elcdbg trace my.elc -e '(my-main)' --function my-parse --op 'goto*' --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return debugger.Follow(cmd, flags, args, expr, t.Do) },
	}
	set := cmd.Flags()
	set.StringVarP(&expr, "eval", "e", "", "evaluate `EXPR`")
	set.BoolVar(&t.JSON, "json", false, "print a JSON object for each instruction")
	set.StringArrayVarP(&t.Functions, "function", "f", nil, "only the function `NAME` and its lambdas (repeatable)")
	set.StringArrayVar(&t.Opcodes, "op", nil, "only opcodes that match `GLOB` (repeatable)")
	set.BoolVar(&t.Calls, "calls", false, "print each call, with its arguments and its result, in place of instructions")
	set.BoolVar(&t.Own, "own", false, "only the code of FILE")
	set.IntVar(&t.Depth, "depth", 0, "only the outermost `N` levels of calls")
	set.Int64Var(&t.From, "from", 0, "start printing at `CLOCK`")
	set.Int64Var(&t.To, "to", -1, "end the run at `CLOCK`; -1 is its end")
	flags.AddRunning(set)
	flags.AddState(set)
	return cmd
}
