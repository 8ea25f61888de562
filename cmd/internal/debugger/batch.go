package debugger

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/base/heap"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
	"elcdbg/loader"
	"elcdbg/vm"
)

// An input is a command, or else the name of a script of them.
type input struct{ line, script string }

func readInputs(inputs []input, stdin io.Reader) (commands []string, err error) {
	for _, in := range inputs {
		if in.script == "" {
			commands = append(commands, in.line)
			continue
		}
		text, err := readScript(in.script, stdin)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
				commands = append(commands, line)
			}
		}
	}
	return commands, nil
}

// readScript returns a script in UTF-8, whatever byte order mark it was saved with.
func readScript(name string, stdin io.Reader) (text []byte, err error) {
	if name != "-" {
		text, err = loader.ReadFile(name)
	} else if text, err = io.ReadAll(io.LimitReader(stdin, int64(heap.MostText())+1)); len(text) > heap.MostText() {
		err = fmt.Errorf("the script %w", heap.TooLarge())
	}
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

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

func runBatch(cmd *cobra.Command, config session.Config, commands []string) error {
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
	for _, line := range commands {
		// After Ctrl-C the commands that look still run, but the run does not go on.
		if s.Stop().Reason == view.Interrupted && command.Advances(line) {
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
