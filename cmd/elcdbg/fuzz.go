package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/lab/fuzz"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/safetext"
)

func newFuzz(flags *cli.Flags) *cobra.Command {
	c := new(fuzz.Campaign)
	cmd := &cobra.Command{
		Use:   "fuzz -o DIR",
		Short: "Look for faults in the compiler with random programs",
		Long: `Make up programs, and compare each interpreted and compiled by your Emacs. Faults
are grouped by stage and rule. One of each group is reduced, confirmed in a fresh
Emacs, and saved in DIR with a bug report. The exit status is 1 if there is any.
Ctrl-C ends the search early.`,
		Example: `  elcdbg fuzz --time 60s -o faults
  elcdbg fuzz --seed 7 --compile-with my-byte-opt.el -o faults --json`,
		Args: cobra.NoArgs,
	}
	set := cmd.Flags()
	set.Uint64Var(&c.Seed, "seed", 0, "make the programs that `N` stands for (default: any)")
	set.DurationVar(&c.Time, "time", time.Minute, "search for this much `TIME`")
	set.Uint64Var(&c.Programs, "programs", 0, "stop after `N` programs (default: no limit)")
	set.BoolVar(&c.Native, "native", false, "also try the native compiler")
	set.StringVarP(&c.Dir, "output", "o", "", "save what is found in `DIR`")
	l := addLabFlags(cmd, flags, 5*time.Second, "print a JSON object for each distinct fault")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case c.Dir == "":
			return errors.New("nowhere to put what is found; give -o DIR")
		case c.Time <= 0:
			return errors.New("--time must be more than zero")
		case !set.Changed("seed"):
			c.Seed = rand.Uint64N(1e6) //nolint:gosec // any will do
		}
		if c.Native && !set.Changed("timeout") {
			l.limit = time.Minute
		}
		if c.Rig, err = l.options(""); err != nil {
			return err
		}
		return runFuzz(cmd, c, l.json)
	}
	return cmd
}

func runFuzz(cmd *cobra.Command, c *fuzz.Campaign, asJSON bool) error {
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	out, progress, start := cmd.OutOrStdout(), meter.New(cmd.ErrOrStderr()), time.Now()
	counts := func(t fuzz.Tally) string {
		return fmt.Sprintf("seed %d, %v: programs %d, miscompiled %d, distinct faults %d", c.Seed, time.Since(start).Round(time.Second), t.Programs, t.Faulty, t.Distinct)
	}
	c.Progress = func(t fuzz.Tally) { progress.Show("%s", counts(t)) }
	c.Found = func(f fuzz.Finding) {
		if progress.Clear(); asJSON {
			_ = safetext.JSON(out).Encode(f) // the files are what counts
		} else {
			fmt.Fprintln(out, safetext.Line(fmt.Sprintf("%s: %s, %s", f.File, f.Stage, f.Rule)))
		}
	}
	tally, err := c.Run(ctx)
	if progress.Clear(); err != nil && (ctx.Err() == nil || !errors.Is(err, rig.ErrInterrupted)) {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), counts(tally))
	if tally.Distinct > 0 {
		return cli.Failed
	}
	return nil
}
