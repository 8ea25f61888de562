package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

func newDiff(flags *cli.Flags) *cobra.Command {
	d := &diffCommand{Flags: flags}
	cmd := &cobra.Command{
		Use:   "diff OLD [NEW]",
		Short: "Show how two builds of a file or a tree differ",
		Long: `Pair the functions of two builds and show the instructions that changed, with
their old and new pcs; then sizes and stack depths. Shifted pcs and labels, the
order of constants, doc strings and the numbers of gensyms are no differences.

Given two folders, compare the compiled files under them, and sum up by kind of change.

With -e, run both builds and show the first call, return, signal, throw or
output at which they part. The exit status is 1 if there is a difference.` + cli.SourceHelp,
		Example: `  elcdbg diff old/my.elc my.elc
  elcdbg diff old/lisp new/lisp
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
	flags.AddState(set)
	return cmd
}

// diffCommand is the work of "elcdbg diff".
type diffCommand struct {
	Flags *cli.Flags
	// OldEmacs and NewEmacs, if set, compile and run one side in place of --emacs.
	OldEmacs, NewEmacs string
	// Optimizer has the old side compiled without the optimiser.
	Optimizer bool
	Functions []string
	Context   int
	JSON      bool

	Expr     string
	AllCalls bool
}

// side is a build, with the flags that made it and that will run it.
type side struct {
	flags    cli.Flags
	contents *loader.Contents
}

func (s *side) title() string {
	notes := "Emacs " + cmp.Or(s.contents.Release, "unknown")
	if s.flags.NoOptimize && compile.IsSource(s.contents.Name) {
		notes += ", not optimised"
	}
	return fmt.Sprintf("%s (%s)", s.contents.Name, notes)
}

// Do compares the operands: OLD and NEW, or one source file to be built in two ways.
func (c *diffCommand) Do(cmd *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, isFolder) {
		return c.trees(cmd, args)
	}
	if err := c.checkUsage(args); err != nil {
		return err
	}
	sides := [2]*side{{flags: *c.Flags}, {flags: *c.Flags}}
	sides[0].flags.Emacs, sides[1].flags.Emacs = cmp.Or(c.OldEmacs, c.Flags.Emacs), cmp.Or(c.NewEmacs, c.Flags.Emacs)
	sides[0].flags.NoOptimize = c.Optimizer || c.Flags.NoOptimize
	var problems problem.List
	for i, s := range sides {
		file, err := s.flags.OpenFile(cmd, args[min(i, len(args)-1)])
		if err != nil {
			return err
		}
		s.contents = file.Scan()
		diff.NoteDamage(s.contents, &problems)
	}
	result := diff.Files(sides[0].contents, sides[1].contents)
	if err := result.Keep(c.Functions); err != nil {
		return err
	}
	level, err := c.report(cmd, sides, result)
	if err != nil {
		return err
	}
	return cli.Conclude(max(level, problems.Report(cmd.ErrOrStderr())), nil)
}

func (c *diffCommand) checkUsage(args []string) error {
	twoWays := c.Optimizer || c.OldEmacs != "" || c.NewEmacs != ""
	switch {
	case len(args) == 1 && !twoWays:
		return errors.New("give OLD and NEW, or one .el file with --optimizer, --old-emacs or --new-emacs")
	case c.Optimizer && !compile.IsSource(args[0]):
		return fmt.Errorf("--optimizer compiles OLD, so that must be a .el file, not %s", args[0])
	case c.Optimizer && c.Flags.NoOptimize:
		return errors.New("--optimizer and --no-optimize exclude each other")
	case len(args) == 1 && c.Expr == "" && !compile.IsSource(args[0]):
		return fmt.Errorf("%s is compiled already; give its .el file to build it with two Emacsen, or -e EXPR to run it with them", args[0])
	case filepath.Ext(args[0]) == ".eln" || filepath.Ext(args[len(args)-1]) == ".eln":
		// Two builds of one source would both stand for the same .elc, and seem alike.
		return errors.New("an .eln is machine code, which cannot be compared; give the .elc or .el files, which 'elcdbg info' names")
	case args[0] == "-" && args[len(args)-1] == "-":
		return errors.New("only one of OLD and NEW can be standard input")
	case c.Context < 0:
		return errors.New("--context cannot be negative")
	case c.AllCalls && c.Expr == "":
		return errors.New("--all-calls needs -e EXPR")
	case c.Expr != "":
		return cli.CheckExpressions(c.Expr)
	}
	return nil
}

func (c *diffCommand) report(cmd *cobra.Command, sides [2]*side, result *diff.Result) (level problem.Level, err error) {
	out, report := cmd.OutOrStdout(), c.newReport(cmd, sides[0].title(), sides[1].title())
	if c.Expr == "" {
		if result.Differs() {
			level = problem.Fault
		}
		return level, report.Code(out, result)
	}
	var setups [2]*loader.Setup
	for i, s := range sides {
		if setups[i], err = s.flags.Setup(cmd, s.contents.File); err != nil {
			return level, err
		}
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	race := diff.Race{
		Expr: c.Expr, AllCalls: c.AllCalls, Context: c.Context,
		Steps: c.Flags.Steps(), LoadSteps: c.Flags.LoadSteps(), Notice: cli.NewConsole(cmd).Notice,
	}
	run, err := race.Run(ctx, setups, result)
	if err != nil {
		return level, err
	}
	if run.Parted {
		level = problem.Fault
	}
	return max(level, run.Level), report.Runs(out, run)
}

func (c *diffCommand) newReport(cmd *cobra.Command, oldTitle, newTitle string) diff.Report {
	colour := meter.TakesEscapes(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == ""
	return diff.Report{Titles: [2]string{oldTitle, newTitle}, Context: c.Context, JSON: c.JSON, Colour: colour}
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (c *diffCommand) trees(cmd *cobra.Command, args []string) error {
	if len(args) != 2 || !isFolder(args[0]) || !isFolder(args[1]) {
		return errors.New("a folder can be compared only with another folder")
	}
	if c.Expr != "" || c.Functions != nil || c.Optimizer || c.OldEmacs != "" || c.NewEmacs != "" {
		return errors.New("folders are compared as they are; -e, -f, --optimizer, --old-emacs and --new-emacs are for files")
	}
	progress := meter.New(cmd.ErrOrStderr())
	return cli.Conclude(c.newReport(cmd, args[0], args[1]).Trees(cmd.OutOrStdout(), cmd.ErrOrStderr(), func(done, total int) {
		if done == total {
			progress.Clear()
		} else {
			progress.Show("comparing: %d of %d files", done, total)
		}
	}))
}
