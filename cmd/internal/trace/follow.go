// Package trace runs an expression with no pause, and prints each instruction or
// counts them.
package trace

import (
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/debugger"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/cli"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
	"elcdbg/vm"
)

// Run is what tracing and profiling share.
type Run struct {
	Flags *cli.Flags
	Expr  string
	JSON  bool
}

// aside sends all that the program prints to standard error, out of the report.
type aside struct{ *cli.Console }

func (a aside) Write(_ vm.Stream, text []byte) { a.Console.Write(vm.Stderr, text) }

// follow shows visit each instruction, and then has report print what it will.
func (r *Run) follow(cmd *cobra.Command, args []string, out *cli.Console,
	visit func(*session.Step) bool, report func(*session.Session) error,
) error {
	if r.Expr == "" {
		return errors.New("nothing to run; give -e EXPR")
	}
	s := session.New(session.Config{
		Open: func() (*loader.Setup, error) { return r.Flags.Open(cmd, args) },
		Expr: r.Expr, MaxSteps: r.Flags.Steps(), LoadSteps: r.Flags.LoadSteps(), Host: aside{out},
	})
	defer s.Close()
	defer cli.InterruptOnSignal(s)()
	if err := s.Follow(visit); err != nil {
		return err
	}
	if !s.Stop().Loading {
		if err := report(s); err != nil {
			return err
		}
	}
	if stop := s.Stop(); stop.Reason == session.Finished {
		out.Notice(stop.Summary)
	}
	return debugger.Conclude(s, out, cli.OK)
}

// stdout is the console's standard output as a Writer.
type stdout struct{ *cli.Console }

// Write never fails: the console's Flush reports that.
func (o stdout) Write(text []byte) (int, error) {
	o.Console.Write(vm.Stdout, text)
	return len(text), nil
}

func newEncoder(out *cli.Console) *json.Encoder {
	return safetext.JSON(stdout{out})
}
