package main

import (
	"github.com/spf13/cobra"

	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/cli"
)

func newDiff(flags *cli.Flags) *cobra.Command {
	d := &diff.Command{Flags: flags}
	cmd := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Show how two builds of a file differ",
		Long: `Pair the functions of two builds and show the instructions that changed, with
their old and new pcs; then sizes and stack depths. Shifted pcs and labels, the
order of constants, doc strings and the numbers of gensyms are no differences.

With -e, run both builds and show the first call, return, signal, throw or
output at which they part. The exit status is 1 if there is a difference.` + cli.SourceHelp,
		Example: `  elcdbg diff old/my.elc my.elc
  elcdbg diff my.el --optimizer -f my-parse
  elcdbg diff my.el --old-emacs emacs-28 --new-emacs emacs-30
  elcdbg diff old/my.elc my.elc -e '(my-parse "1+2")'`,
		Args: cobra.RangeArgs(1, 2),
		RunE: d.Do,
	}
	set := cmd.Flags()
	set.StringVar(&d.OldEmacs, "old-emacs", "", "compile and run OLD with the Emacs at `PATH`")
	set.StringVar(&d.NewEmacs, "new-emacs", "", "compile and run NEW with the Emacs at `PATH`")
	set.BoolVar(&d.Optimizer, "optimizer", false, "show what the optimiser does: compile OLD without it")
	set.StringArrayVarP(&d.Functions, "function", "f", nil, "only the function `NAME` and its lambdas (repeatable)")
	set.IntVarP(&d.Context, "context", "U", 3, "show `N` unchanged lines around each change")
	set.BoolVar(&d.JSON, "json", false, "print JSON, an object a line")
	set.StringVarP(&d.Expr, "eval", "e", "", "run `EXPR` in both builds")
	set.BoolVar(&d.AllCalls, "all-calls", false, "with -e, also compare the calls of libraries, primitives and inline functions")
	flags.AddRunning(set)
	return cmd
}
