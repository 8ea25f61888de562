package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/lab/fuzz"
	"elcdbg/internal/analysis/lab/reduce"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/emacs"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/safetext"
)

type reduceCommand struct {
	*labFlags
	expr, output, test string
}

func newReduce(flags *cli.Flags) *cobra.Command {
	c := new(reduceCommand)
	cmd := &cobra.Command{
		Use:   "reduce FILE.el -e EXPR -o OUT.el",
		Short: "Shrink a file that the compiler breaks, and write the bug report",
		Long: `Shrink FILE to a small file that defines (reduced), and that shows the same fault
of the compiler as EXPR does. Print a report that is ready to send, with an ERT
test. For a crash of the compiler, EXPR may be left out. After Ctrl-C, OUT has
the smallest file so far.

With --test, shrink FILE for as long as COMMAND exits with 0. The shell runs it,
with the name of the file to judge as $1; if it has no $1, that is added to it.

This runs mangled copies of your code in real Emacs. They are kept from starting
programs and from changing files, but only against accidents.`,
		Example: `  elcdbg reduce my.el -e '(my-parse "1+2")' -o small.el
  elcdbg reduce my.el -o small.el --test 'emacs -Q --batch -f batch-byte-compile "$1" 2>&1 | grep -q Unused'`,
		Args: cobra.ExactArgs(1),
		RunE: c.do,
	}
	cmd.Flags().StringVarP(&c.expr, "eval", "e", "", "evaluate `EXPR`")
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write the reduced program to `FILE`")
	cmd.Flags().StringVar(&c.test, "test", "", "keep what makes `COMMAND` succeed, in place of a fault")
	c.labFlags = addLabFlags(cmd, flags, 30*time.Second, "print one JSON object in place of the report")
	return cmd
}

func (c *reduceCommand) do(cmd *cobra.Command, args []string) error {
	input, _ := os.Stat(args[0])
	switch output, _ := os.Stat(c.output); {
	case c.output == "":
		return errors.New("nowhere to put the result; give -o OUT.el")
	case input != nil && output != nil && os.SameFile(input, output):
		return fmt.Errorf("-o names %s itself, which would be lost", args[0])
	}
	if err := cli.CheckExpressions(cmp.Or(c.expr, "nil")); err != nil {
		return err
	}
	// The libraries become part of the program, so that they can be reduced away.
	adjust := func(o *rig.Options) { o.Confine, o.Build.Libraries = true, nil }
	return c.withRig(cmd, args[0], adjust, func(r *rig.Rig) error {
		p, err := r.Read(args[0])
		if err != nil {
			return err
		}
		p.Forms, p.Expr = slices.Concat(reduce.Loading(c.Libraries), p.Forms), c.expr
		return c.reduce(cmd, r, p)
	})
}

func (c *reduceCommand) reduce(cmd *cobra.Command, r *rig.Rig, p *rig.Program) (err error) {
	progress, notice := meter.New(cmd.ErrOrStderr()), cli.NewConsole(cmd).Notice
	reducer := &reduce.Reducer{Rig: r}
	var unsaved error
	reducer.Progress = func(p *rig.Program) {
		source := p.Source()
		if unsaved = os.WriteFile(c.output, []byte(source), 0o666); unsaved != nil {
			reducer.Deadline = time.Now()
		}
		progress.Show("reducing: %d bytes", len(source))
	}
	var result *reduce.Result
	if c.test != "" {
		result, err = reducer.ByTest(p, func(p *rig.Program) bool { return c.passes(r, p) })
	} else {
		p.Expr = cmp.Or(p.Expr, "nil")
		result, err = reducer.Fault(p)
	}
	if result != nil {
		reducer.Progress(result.Program)
	}
	switch progress.Clear(); {
	case unsaved != nil:
		return unsaved
	case result != nil && err != nil:
		return fmt.Errorf("%w; %s has the smallest file so far", err, c.output)
	case errors.Is(err, reduce.ErrAgrees) && c.expr == "":
		return errors.New("the file compiles; give -e EXPR or --test COMMAND to say what is wrong with it")
	case err != nil:
		return err
	}
	notice(fmt.Sprintf("wrote %s, %d bytes", c.output, len(result.Source())))
	if needs := reducer.Needs(result.Program); needs != nil {
		notice("it still needs " + strings.Join(needs, ", "))
	}
	if c.json {
		return safetext.JSON(cmd.OutOrStdout()).Encode(fuzz.Finding{File: c.output, Fault: result.Fault})
	} else if release, _ := r.Release(); result.Fault != nil {
		result.Report(cmd.OutOrStdout(), release, c.output, c.CompileWith)
	}
	return nil
}

// passes runs the user's command on a program.
func (c *reduceCommand) passes(r *rig.Rig, p *rig.Program) bool {
	path, line := r.Save(".el", []byte(p.Source())), c.test
	defer os.Remove(path)
	if !strings.Contains(line, "$1") && !strings.Contains(line, "${1") && !strings.Contains(line, "$@") {
		line += ` "$1"`
	}
	ctx, cancel := context.WithTimeout(r.Context(), r.Limit)
	defer cancel()
	return emacs.Tethered(exec.CommandContext(ctx, "sh", "-c", line, "sh", path)).Run() == nil
}
