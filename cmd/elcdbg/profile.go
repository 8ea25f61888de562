package main

import (
	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/cmd/internal/debugger"
	"elcdbg/internal/analysis/trace"
)

func newProfile(flags *cli.Flags) *cobra.Command {
	var p trace.Profile
	var expr string
	cmd := &cobra.Command{
		Use:   "profile [FILE] -e EXPR",
		Short: "Count the instructions that an expression executes, and measure coverage",
		Long: `Count instructions by function and by opcode, and say how much of FILE ran. The
counts are exact, not sampled; time inside primitives is not counted.

The value, and all that the program prints, go to standard error.`,
		Example: `  elcdbg profile my.elc -e '(my-main)' --coverage
  elcdbg profile my.elc -e '(my-main)' --pprof my.pprof && go tool pprof -top my.pprof`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return debugger.Follow(cmd, flags, args, expr, p.Do) },
	}
	set := cmd.Flags()
	set.StringVarP(&expr, "eval", "e", "", "evaluate `EXPR`")
	set.BoolVar(&p.JSON, "json", false, "print the whole profile as one JSON object")
	set.IntVar(&p.Top, "top", 20, "show `N` rows in each table; 0 shows all")
	set.BoolVar(&p.Coverage, "coverage", false, "list the code of FILE that never ran")
	set.StringVar(&p.Pprof, "pprof", "", "write a profile for \"go tool pprof\" to `FILE`")
	flags.AddRunning(set)
	flags.AddState(set)
	return cmd
}
