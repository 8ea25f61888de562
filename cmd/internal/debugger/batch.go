package debugger

import (
	"errors"
	"iter"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
)

// console keeps the debugger's lines from running into the program's.
type console struct {
	*cli.Console
	midLine bool
}

func (c *console) Write(stream vm.Stream, text []byte) {
	if stream == vm.Stdout && len(text) > 0 {
		c.midLine = text[len(text)-1] != '\n'
	}
	c.Console.Write(stream, text)
}

func (c *console) print(lines string) {
	if c.midLine {
		lines = "\n" + lines
	}
	c.Write(vm.Stdout, []byte(lines+"\n"))
}

func runBatch(cmd *cobra.Command, config session.Config, commands iter.Seq2[string, error], converses bool) error {
	out := &console{Console: cli.NewConsole(cmd)}
	config.Host, config.Log = out, func(line string) { out.print(safetext.Line(line)) }
	config.Busy = out.Notice
	s := session.New(config)
	defer s.Close()
	defer cli.InterruptOnSignal(s)()
	if err := s.Start(); err != nil {
		return errors.Join(err, out.Flush())
	}
	out.print(command.Describe(s))
	status := cli.OK
	if err := out.Flush(); err != nil {
		return err
	}
	for line, err := range commands {
		if err != nil {
			return err
		}
		// After Ctrl-C the commands that look still run, but the run goes on only if
		// whoever asks has seen the stop.
		if s.Stop().Reason == view.Interrupted && command.Advances(line) && !converses {
			break
		}
		result, err := command.Execute(s, line)
		if result.Moved {
			out.print(command.Describe(s))
		} else if result.Text != "" {
			out.print(result.Text)
		}
		if err != nil {
			status = cli.BadInput
			out.Notice(line + ": " + err.Error())
		}
		if err := out.Flush(); err != nil {
			return err
		}
		if result.Quit {
			break
		}
	}
	return Conclude(s, out.Console, status)
}

// Conclude returns the exit status that the session's last stop calls for, or
// least if that is higher, and says why it is not 0.
func Conclude(s *session.Session, out *cli.Console, least cli.Status) error {
	status, stop := cli.OK, s.Stop()
	switch stop.Reason {
	case view.Failed, view.AtLimit, view.Interrupted:
		status = cli.Failed
	case view.Unsupported:
		status = cli.Unsupported
	}
	if status != cli.OK && stop.Loading {
		out.Notice("while loading: " + stop.Summary)
	} else if status != cli.OK {
		out.Notice(stop.Summary)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return max(status, least).Err()
}
