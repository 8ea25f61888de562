package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/cmd/internal/debugger"
	"elcdbg/internal/analysis/ert"
	"elcdbg/internal/base/meter"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
	"elcdbg/vm"
)

// testRun is the work of "elcdbg test".
type testRun struct {
	flags    *cli.Flags
	debugger *debugger.Debugger

	selector             string
	against, debug, json bool
	limit                time.Duration

	cmd     *cobra.Command
	console *cli.Console
	level   problem.Level
	all     []ert.Test
}

func newTest(flags *cli.Flags) *cobra.Command {
	r := &testRun{flags: flags}
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Run ERT tests, and debug the first that fails",
		Long: `Load each FILE into a machine of its own, as "emacs -Q --batch -l FILE" would, and run
its ERT tests. List those that do not end as expected, and count the rest.

--against-emacs also runs them in real Emacs, unconfined, and lists those that end
otherwise there. --debug opens the first failure at its failing "should"; for that, real
Emacs compiles a FILE that is source.`,
		Example: `  elcdbg test test/my-tests.el
  elcdbg test test/*.el -t parse --debug
  elcdbg test my-tests.el -t '(not (tag :slow))' --against-emacs`,
		Args: cobra.MinimumNArgs(1),
		RunE: r.do,
	}
	set := cmd.Flags()
	set.StringVarP(&r.selector, "tests", "t", "t", "run the tests that `SELECTOR` picks: a name, a regexp, or any of ERT's")
	set.BoolVar(&r.against, "against-emacs", false, "list the tests that end otherwise in real Emacs")
	set.DurationVar(&r.limit, "timeout", 2*time.Minute, "give real Emacs `DURATION` for each test")
	set.BoolVar(&r.debug, "debug", false, "open the first failure in the debugger")
	set.BoolVar(&r.json, "json", false, "print a JSON object for each test")
	r.debugger = newDebugger(cmd, flags)
	for _, name := range []string{"eval", "stop-on-load", "buffer"} {
		_ = set.MarkHidden(name) // They are declared just above.
	}
	cmd.MarkFlagsMutuallyExclusive("debug", "json")
	cmd.MarkFlagsMutuallyExclusive("debug", "against-emacs")
	return cmd
}

func (r *testRun) do(cmd *cobra.Command, files []string) error {
	if r.limit <= 0 {
		return errors.New("--timeout must be more than 0")
	} else if r.selector != "" && (r.selector[0] == '(' || r.selector[0] == '"') {
		if err := cli.CheckExpressions(r.selector); err != nil {
			return err
		}
	}
	r.cmd, r.console = cmd, cli.NewConsole(cmd)
	background := cmd.Context()
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	for _, file := range files {
		suite, tests, err := r.runFile(ctx, file)
		if errors.Is(err, vm.ErrInterrupted) || ctx.Err() != nil {
			r.console.Notice("interrupted")
			return cli.Failed
		} else if err != nil {
			r.complain(err)
			continue
		}
		if last := len(tests) - 1; r.debug && last >= 0 && tests[last].Level() != problem.None {
			earlier := r.neededBefore(ctx, suite, tests)
			stop()
			cmd.SetContext(background)
			return r.debugger.Failure(cmd, suite, tests[last], earlier)
		}
		if r.all = append(r.all, tests...); len(files) > 1 {
			r.say(safetext.Line(file) + ": " + ert.Summary(tests))
		}
	}
	if len(r.all) == 0 && r.level == problem.None {
		return fmt.Errorf("there is no test that %s selects", r.selector)
	} else if len(r.all) > 0 {
		r.say(ert.Summary(r.all))
	}
	return cli.Conclude(r.level, r.console.Flush())
}

func (r *testRun) complain(err error) {
	level := problem.BadInput
	if _, ok := errors.AsType[*vm.UnsupportedError](err); ok {
		level = problem.Unsupported
	} else if _, ok := errors.AsType[*ert.LoadError](err); ok {
		level = problem.Fault
	}
	r.progress("")
	r.console.Notice(err.Error())
	r.level = max(r.level, level)
}

func (r *testRun) runFile(ctx context.Context, file string) (suite *ert.Suite, tests []ert.Test, err error) {
	suite = &ert.Suite{
		File: file, Selector: r.selector, Options: r.flags.Options(r.cmd, nil), Host: quietHost{r},
		Steps: r.flags.Steps(), LoadSteps: r.flags.LoadSteps(),
		Starting: func(name string, index, count int) { r.progress(fmt.Sprintf("%d/%d %s", index+1, count, name)) },
	}
	setup, err := suite.Setup(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer r.progress("")
	err = suite.Run(ctx, setup, func(t ert.Test) bool {
		if tests = append(tests, t); !r.against {
			r.report(t)
		}
		return !r.debug || t.Level() == problem.None
	})
	if err == nil && r.against {
		err = r.compare(ctx, suite, setup, tests)
	}
	return suite, tests, err
}

func (r *testRun) compare(ctx context.Context, suite *ert.Suite, setup *loader.Setup, tests []ert.Test) error {
	r.progress("running " + suite.File + " in Emacs")
	if err := suite.InEmacs(ctx, setup, tests, r.limit); err != nil {
		return err
	}
	for _, t := range tests {
		r.report(t)
	}
	return nil
}

// neededBefore names the tests that ran before the last, unless that also fails alone.
func (r *testRun) neededBefore(ctx context.Context, suite *ert.Suite, tests []ert.Test) (names []string) {
	last, alone := tests[len(tests)-1], *suite
	alone.Selector, alone.Starting = last.Name, nil
	for _, t := range tests[:len(tests)-1] {
		names = append(names, t.Name)
	}
	if setup, err := alone.Setup(ctx); err == nil && len(names) > 0 {
		_ = alone.Run(ctx, setup, func(t ert.Test) bool { // If it cannot be run alone, the others are needed.
			if t.Name == last.Name && t.Result == last.Result {
				names = nil
			}
			return false
		})
	}
	return names
}

func (r *testRun) report(t ert.Test) {
	if r.level = max(r.level, t.Level()); r.json {
		r.progress("")
		_ = safetext.JSON(r.cmd.OutOrStdout()).Encode(t) // A closed pipe ends the process.
	} else if t.Level() != problem.None {
		r.say(t.Describe())
	}
}

func (r *testRun) say(lines string) {
	if r.progress(""); !r.json {
		r.console.Write(vm.Stdout, []byte(lines+"\n"))
		_ = r.console.Flush() // The last Flush reports a failure.
	}
}

// progress replaces the line that says what is running, on a terminal.
func (r *testRun) progress(line string) {
	if stderr := r.cmd.ErrOrStderr(); meter.TakesEscapes(stderr) {
		fmt.Fprintf(stderr, "\r\x1b[K%.70s", safetext.Line(line))
	}
}

// quietHost passes on notices. A prompt gets no answer but those of --answer.
type quietHost struct{ *testRun }

func (quietHost) Write(vm.Stream, []byte)   {}
func (quietHost) Ask(string) (string, bool) { return "", false }

func (h quietHost) Notice(text string) {
	h.progress("")
	h.console.Notice(text)
}
