package debugger

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
)

func (d *Debugger) runScreen(cmd *cobra.Command, config session.Config, inputs iter.Seq2[string, error]) error {
	var commands []string
	for line, err := range inputs {
		if err != nil {
			return err
		}
		commands = append(commands, line)
	}
	// Progress, and what can go wrong with the file or with Emacs, is best said before
	// the screen opens. That hides any warnings, so they are said there too.
	var remarks bytes.Buffer
	d.Flags.Progress = cmd.ErrOrStderr()
	cmd.SetErr(io.MultiWriter(cmd.ErrOrStderr(), &remarks))
	first, err := config.Open()
	if err != nil {
		return err
	}
	if !cli.IsTerminal(os.Stdout) {
		return errors.New("the debugger's screen needs a terminal; without one, use --batch -c COMMAND")
	} else if os.Getenv("TERM") == "dumb" {
		return errors.New("this terminal cannot draw the debugger's screen (TERM is dumb); use another, or --batch -c COMMAND")
	}
	d.Flags.Progress = nil
	cmd.SetErr(&remarks)
	reopen := config.Open
	config.Open = func() (setup *loader.Setup, err error) {
		if setup, first = first, nil; setup == nil {
			return reopen()
		}
		return setup, nil
	}
	return d.Screen(config, commands, &remarks)
}
