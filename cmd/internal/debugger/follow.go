package debugger

import (
	"errors"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/trace"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
	"elcdbg/loader"
	"elcdbg/vm"
)

// aside sends all that the program prints to standard error, out of the report.
type aside struct{ *cli.Console }

func (a aside) Write(_ vm.Stream, text []byte) { a.Console.Write(vm.Stderr, text) }

// stdout is the console's standard output as a Writer.
type stdout struct{ *cli.Console }

// Write never fails: the console's Flush reports that.
func (o stdout) Write(text []byte) (int, error) {
	o.Console.Write(vm.Stdout, text)
	return len(text), nil
}

// Follow has work run an expression with no pause, and print what it sees.
func Follow(cmd *cobra.Command, flags *cli.Flags, args []string, expr string, work func(*session.Session, trace.Output) error) error {
	if expr = firstCall(flags, expr); expr == "" {
		return errors.New("nothing to run; give -e EXPR or --keys KEYS")
	}
	out := cli.NewConsole(cmd)
	s := session.New(session.Config{
		Forgetful: true,
		Open:      func() (*loader.Setup, error) { return flags.Open(cmd, args) },
		Expr:      expr, MaxSteps: flags.Steps(), LoadSteps: flags.LoadSteps(), Host: aside{out},
	})
	defer s.Close()
	defer cli.InterruptOnSignal(s)()
	if err := work(s, stdout{out}); err != nil {
		return err
	}
	if stop := s.Stop(); stop.Reason == view.Finished {
		out.Notice(stop.Summary)
	}
	return Conclude(s, out, cli.OK)
}
