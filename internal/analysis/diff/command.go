package diff

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/near"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/cli"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Command is the work of "elcdbg diff".
type Command struct {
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
func (c *Command) Do(cmd *cobra.Command, args []string) error {
	if err := c.checkUsage(args); err != nil {
		return err
	}
	sides := [2]*side{{flags: *c.Flags}, {flags: *c.Flags}}
	sides[0].flags.Emacs, sides[1].flags.Emacs = cmp.Or(c.OldEmacs, c.Flags.Emacs), cmp.Or(c.NewEmacs, c.Flags.Emacs)
	sides[0].flags.NoOptimize = c.Optimizer || c.Flags.NoOptimize
	var problems cli.Problems
	for i, s := range sides {
		file, err := s.flags.OpenFile(cmd, args[min(i, len(args)-1)])
		if err != nil {
			return err
		}
		s.contents = file.Scan()
		for _, damage := range s.contents.Damage {
			// Doc strings that have moved leave the code whole.
			status := cli.BadInput
			if damage.Kind == "shifted-docs" {
				status = cli.OK
			}
			problems.Add(status, "%s: %v", file.Name, damage)
		}
	}
	result := Files(sides[0].contents, sides[1].contents)
	if err := result.keep(c.Functions); err != nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	status, err := c.report(cmd, out, sides, result)
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	return max(status, problems.Report(cmd.ErrOrStderr())).Err()
}

func (c *Command) checkUsage(args []string) error {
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
		_, err := loader.ReadExpression(lisp.NewHeap(latestVersion), c.Expr)
		return err
	}
	return nil
}

// keep narrows the result to some functions and the code in them. No names keep all.
func (r *Result) keep(names []string) error {
	if names == nil {
		return nil
	}
	var all []string
	wanted, found := map[*Pair]bool{}, map[string]bool{}
	for _, pair := range r.Pairs {
		for _, f := range []*loader.Function{pair.Old, pair.New} {
			if f != nil {
				all = append(all, f.Name)
			}
			for ; f != nil; f = f.Parent {
				for _, name := range names {
					if f.Name == name || f.Symbol.IsTrue() && f.Symbol.Name() == name {
						wanted[pair], found[name] = true, true
					}
				}
			}
		}
	}
	for _, name := range names {
		if !found[name] {
			return fmt.Errorf("neither build has a function %s%s", name, near.Suggestion(name, all))
		}
	}
	r.Pairs, r.Forms = slices.DeleteFunc(r.Pairs, func(p *Pair) bool { return !wanted[p] }), nil
	return nil
}

func (c *Command) report(cmd *cobra.Command, out *bufio.Writer, sides [2]*side, result *Result) (status cli.Status, err error) {
	var run *parting
	differs := result.differs()
	if c.Expr != "" {
		if run, status, err = c.run(cmd, sides, result); err != nil {
			return status, err
		}
		differs = run.Parted
	}
	if differs {
		status = max(status, cli.Failed)
	}
	if c.JSON {
		encoder := safetext.JSON(out)
		if run != nil {
			return status, encoder.Encode(run)
		}
		encodeResult(encoder, result, c.Context)
		return status, nil
	}
	p := printer{out, c.Context, cli.IsTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == ""}
	p.header([2]string{sides[0].title(), sides[1].title()})
	if run != nil {
		p.parting(run)
	} else {
		p.result(result)
	}
	return status, nil
}

func (c *Command) run(cmd *cobra.Command, sides [2]*side, result *Result) (*parting, cli.Status, error) {
	console, atoms := cli.NewConsole(cmd), lisp.NewHeap(latestVersion)
	var rs runners
	for i, own := range watchList(result, c.AllCalls) {
		setup, err := sides[i].flags.Setup(cmd, sides[i].contents.File)
		if err != nil {
			return nil, cli.OK, err
		}
		rs[i] = &runner{setup: setup, flags: c.Flags, own: own, everything: c.AllCalls}
		rs[i].notice = func(text string) { console.Notice([]string{"old: ", "new: "}[i] + text) }
		if err := rs[i].start(atoms); err != nil {
			return nil, cli.OK, err
		}
	}
	run := rs.race(c.Expr, c.Context)
	return run, max(rs[0].status, rs[1].status), nil
}
