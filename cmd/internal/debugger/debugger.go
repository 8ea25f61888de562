// Package debugger starts a debugging session from the command line, on the
// screen or in a batch.
package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"elcdbg/breakpoints"
	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/check"
	"elcdbg/internal/analysis/paste"
	"elcdbg/internal/base/demo"
	"elcdbg/internal/base/near"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
)

// Screen runs a session on the terminal, with commands to execute first. It adds
// its own Host and Log to config, and shows what config.Open leaves in remarks.
type Screen func(config session.Config, commands []string, remarks io.Reader) error

// Debugger is the work of "elcdbg FILE" and "elcdbg demo".
type Debugger struct {
	Flags  *cli.Flags
	Screen Screen

	expr       string
	breaks     []string
	stopOnLoad bool
	source     bool
	batch      bool
	replay     string // a saved run
	inputs     []input
}

// AddFlags declares the debugger's flags.
func (d *Debugger) AddFlags(set *pflag.FlagSet) {
	set.StringVarP(&d.expr, "eval", "e", "", "evaluate `EXPR`, paused before its first instruction")
	set.StringArrayVarP(&d.breaks, "break", "b", nil, "set a breakpoint at `SPEC`, and run to the first hit (repeatable)")
	set.BoolVar(&d.stopOnLoad, "stop-on-load", false, "pause in the file's top-level forms, and apply breakpoints to them")
	set.BoolVar(&d.source, "source", false, "show lines and variables, by compiling in real Emacs the .el beside each file stepped into")
	set.BoolVar(&d.batch, "batch", false, "use no screen: run the commands, and exit")
	set.FuncP("command", "c", "run a debugger `COMMAND` (repeatable)", func(line string) error {
		d.inputs = append(d.inputs, input{line: line})
		return nil
	})
	set.FuncP("script", "x", "run the commands in `SCRIPT`, one a line; - is standard input", func(name string) error {
		d.inputs = append(d.inputs, input{script: name})
		return nil
	})
	d.Flags.AddRunning(set)
	d.Flags.AddState(set)
	d.Flags.AddRecord(set)
}

// File debugs the FILE among args. Without one, there must be an expression.
func (d *Debugger) File(cmd *cobra.Command, args []string) error {
	if d.isIdle(args) && !d.batch {
		return cmd.Help()
	}
	args, err := d.Flags.Resolve(cmd, args)
	if err == nil {
		err = checkNotSubcommand(cmd, args)
	}
	if err != nil {
		return err
	}
	config, err := d.configure(cmd, args)
	if err != nil {
		return err
	}
	return d.run(cmd, config)
}

// isIdle reports whether the command line gives nothing to debug.
func (d *Debugger) isIdle(args []string) bool {
	return len(args) == 0 && d.expr == "" && d.replay == "" && len(d.Flags.Libraries) == 0 && !d.Flags.HasState()
}

// configure returns the session that the flags and the FILE among args ask for.
func (d *Debugger) configure(cmd *cobra.Command, args []string) (session.Config, error) {
	args, offers, err := d.takeOperand(cmd, args)
	if d.replay != "" {
		return d.replaying(cmd)
	}
	t := &target{flags: d.Flags, cmd: cmd, args: args}
	config := d.config(t.open)
	if config.Offers = offers; offers != nil && d.batch && len(d.inputs) == 0 {
		d.inputs = []input{{line: "functions"}}
	}
	config.Stages = t.stagesOf
	config.MapOf, config.Source = t.mapOf, d.source || t.isSource()
	config.Check, config.CheckAtOnce = check.ForSession, !d.batch
	if len(args) > 0 && args[0] == "-" {
		// Standard input can be read only once, whatever restarts follow.
		config.Open = sync.OnceValues(config.Open)
	} else if len(args) > 0 && !d.batch {
		config.Store = storeFor(args[0])
	}
	return config, err
}

// checkNotSubcommand catches a misspelt subcommand, which would be taken for FILE.
func checkNotSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "-" || filepath.Ext(args[0]) != "" {
		return nil
	}
	if _, err := os.Stat(args[0]); !errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return fmt.Errorf("%q is no subcommand and no file or library%s", args[0], near.Suggestion(args[0], names))
}

// storeFor returns nil if there is nowhere to keep breakpoints.
func storeFor(file string) *breakpoints.Store {
	dir, err := os.UserConfigDir()
	if err != nil {
		return nil
	}
	store, _ := breakpoints.NewStore(filepath.Join(dir, "elcdbg", "breakpoints"), file)
	return store
}

// Demo debugs the embedded program.
func (d *Debugger) Demo(cmd *cobra.Command, _ []string) error {
	config := d.config(func() (*loader.Setup, error) {
		file, err := loader.ParseFile(demo.Name, demo.Compiled)
		if err != nil {
			return nil, err
		}
		return d.Flags.Setup(cmd, file)
	})
	config.Expr = cmp.Or(config.Expr, demo.Expr)
	return d.run(cmd, config)
}

func (d *Debugger) config(open func() (*loader.Setup, error)) session.Config {
	return session.Config{
		Open: open, Expr: firstCall(d.Flags, d.expr), Breaks: d.breaks, StopOnLoad: d.stopOnLoad, Unpaste: unpaste,
		MaxSteps: d.Flags.Steps(), LoadSteps: d.Flags.LoadSteps(),
	}
}

func (d *Debugger) run(cmd *cobra.Command, config session.Config) error {
	commands, err := commandsOf(d.inputs, cmd.InOrStdin())
	if err != nil {
		return err
	}
	converses := slices.Contains(d.inputs, input{script: "-"}) && d.batch
	if converses {
		cmd.SetIn(strings.NewReader("")) // or a prompt would take a command for its answer
	}
	return d.recorded(config, func(config session.Config) error {
		if d.batch {
			return runBatch(cmd, config, commands, converses)
		}
		return d.runScreen(cmd, config, commands)
	})
}

// unpaste is session.Config.Unpaste.
func unpaste(text string, paths []string, isCondition func(string) bool, ask func(string) (string, bool)) (string, []string, error) {
	return paste.Call{Text: text, Paths: paths, IsCondition: isCondition, Ask: ask}.Expression()
}

// firstCall returns what is to be stepped: the expression, before which any keys are
// typed, or else the keys themselves.
func firstCall(flags *cli.Flags, expr string) string {
	if expr == "" && flags.Keys != "" {
		expr, flags.Keys = loader.KeysExpression(flags.Keys), ""
	}
	return expr
}
