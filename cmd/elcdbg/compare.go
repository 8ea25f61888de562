package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/compare"
)

func newCompare(flags *cli.Flags) *cobra.Command {
	c := &compare.Job{}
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
		RunE: func(cmd *cobra.Command, args []string) error { return runCompare(cmd, flags, c, args[0]) },
	}
	set := cmd.Flags()
	set.StringVarP(&c.Expr, "eval", "e", "", "evaluate `EXPR`")
	set.StringVar(&c.Before, "before", "", "evaluate `EXPR` before anything is loaded")
	set.DurationVar(&c.Limit, "timeout", 30*time.Second, "give each run this much `TIME`")
	set.BoolVar(&c.JSON, "json", false, "print one JSON object")
	flags.AddRunning(set)
	return cmd
}

func runCompare(cmd *cobra.Command, flags *cli.Flags, job *compare.Job, path string) error {
	switch {
	case job.Expr == "":
		return errors.New("nothing to compare; give -e EXPR")
	case path == "-":
		return errors.New("compare needs the name of a file, to find its source by")
	case job.Limit <= 0:
		return errors.New("--timeout must be more than zero")
	}
	if err := cli.CheckExpressions(job.Expr, cmp.Or(job.Before, "nil")); err != nil {
		return err
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	if _, err := compare.FindEmacs(flags.Emacs); err != nil {
		return err
	}
	file, err := flags.OpenFile(cmd, path)
	if err != nil {
		return err
	}
	job.Run, job.Build, job.Notice = flags.Options(cmd, file), flags.Compile(), cli.NewConsole(cmd).Notice
	job.Steps, job.LoadSteps = flags.Steps(), flags.LoadSteps()
	return cli.Conclude(job.Do(ctx, cmd.OutOrStdout()))
}
