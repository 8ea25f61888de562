package main

import (
	"time"

	"github.com/spf13/cobra"

	"elcdbg/internal/analysis/compare"
	"elcdbg/internal/cli"
)

func newCompare(flags *cli.Flags) *cobra.Command {
	c := &compare.Command{Flags: flags}
	cmd := &cobra.Command{
		Use:   "compare FILE -e EXPR",
		Short: "Tell whether compiling changes what an expression does",
		Long: `Evaluate EXPR three ways: with the source of FILE in real Emacs, with FILE
compiled in real Emacs, and with FILE compiled here. If the values, errors or
output differ, say who differs, the compiler or elcdbg, and look for the cause
by building the source in other ways. The exit status is then 1.

FILE is an .elc with its source beside it, or an .el to be compiled afresh.

This runs your code in real Emacs, unconfined and several times over. There its
writes and processes are real, whatever --allow-write says.`,
		Example: `  elcdbg compare my.elc -e '(my-parse "1+2")'
  elcdbg compare my.el --emacs emacs-28 -e '(my-parse "1+2")' --json
  elcdbg compare my.elc --before '(setq my-option t)' -e '(my-main)'`,
		Args: cobra.ExactArgs(1),
		RunE: c.Do,
	}
	set := cmd.Flags()
	set.StringVarP(&c.Expr, "eval", "e", "", "evaluate `EXPR`")
	set.StringVar(&c.Before, "before", "", "evaluate `EXPR` before anything is loaded")
	set.DurationVar(&c.Limit, "timeout", 30*time.Second, "give each run this much `TIME`")
	set.BoolVar(&c.JSON, "json", false, "print one JSON object")
	flags.AddRunning(set)
	return cmd
}
