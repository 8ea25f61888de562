package main

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/base/shell"
)

func newBisect(flags *cli.Flags) *cobra.Command {
	var expr string
	cmd := &cobra.Command{
		Use:   "bisect FILE.el -e EXPR",
		Short: "Name the rewrite by which the compiler breaks an expression",
		Long: `If EXPR gives another result once FILE is compiled, find the function, the stage
of the compiler and the one rewrite that are at fault. A crash of the compiler is
a fault of the stage that signals. The exit status is 1 if there is a fault.

This runs your code in real Emacs, unconfined and many times over.`,
		Example: `  elcdbg bisect my.el -e '(my-parse "1+2")'
  elcdbg bisect my.el -e '(my-main)' --compile-with my-byte-opt.el --json`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVarP(&expr, "eval", "e", "", "evaluate `EXPR`")
	l := addLabFlags(cmd, flags, 30*time.Second, "print the fault as one JSON object")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if expr == "" {
			return errors.New("nothing to bisect; give -e EXPR")
		} else if err := cli.CheckExpressions(expr); err != nil {
			return err
		}
		return l.withRig(cmd, args[0], nil, func(r *rig.Rig) error { return bisect(cmd, l, r, expr) })
	}
	return cmd
}

func bisect(cmd *cobra.Command, l *labFlags, r *rig.Rig, expr string) error {
	progress := meter.New(cmd.ErrOrStderr())
	b, err := lab.Bisect(r, expr, func(doing string) { progress.Show("%s", doing) })
	if progress.Clear(); err != nil {
		return err
	}
	out, file := cmd.OutOrStdout(), r.Options.File
	switch {
	case b.Fault == nil && l.json:
		return safetext.JSON(out).Encode(map[string]any{"agree": true, "source": b.Source})
	case b.Fault == nil:
		_, err := fmt.Fprintln(out, "The source and the compiled code agree:", safetext.Line(diff.Abridge(b.Source.String())[0]))
		return err
	case l.json:
		return errors.Join(safetext.JSON(out).Encode(b.Fault), cli.Failed)
	}
	b.Fault.Describe(out, file)
	switch f := b.Fault; {
	case f.Compiled == nil:
		fmt.Fprintf(out, "\nTo debug the compiler at that point:\n  %s\n", safetext.Line(l.Compile().DebugCommand(file)))
	case f.Stage != lab.Loading:
		words, where := append(append([]string{"elcdbg", file}, l.Compile().Flags()...), "-e", expr), "at the faulty function"
		if clock, ok := b.Parting(l.Options(cmd, nil)); ok {
			words, where = append(words, "-c", "goto "+strconv.FormatInt(clock, 10)), "where the runs part"
		} else {
			words = append(words, "-b", f.Function)
		}
		fmt.Fprintf(out, "\nTo open the debugger %s:\n  %s\n", where, safetext.Line(shell.Join(words...)))
	}
	return cli.Failed
}
