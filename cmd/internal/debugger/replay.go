package debugger

import (
	"errors"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
)

// Replay debugs the saved run among args.
func (d *Debugger) Replay(cmd *cobra.Command, args []string) error {
	d.replay = args[0]
	return d.File(cmd, nil)
}

// replaying returns the session that repeats a saved run.
func (d *Debugger) replaying(cmd *cobra.Command) (session.Config, error) {
	if d.Flags.HasState() {
		return session.Config{}, errors.New("a saved run has its own start, so --capture, --attach and --keys cannot be given")
	}
	run, err := recording.Open(d.replay)
	if err != nil {
		return session.Config{}, err
	}
	for _, name := range []string{"allow-write", "allow-run", "allow-net", "load", "directory", "elpa", "buffer", "answer", "max-steps"} {
		if cmd.Flags().Changed(name) {
			d.Flags.Notify(cmd)("--" + name + " has no effect on a saved run")
		}
	}
	if run.Captured != nil {
		d.Flags.Notify(cmd)("what the run did not read of its capture is left out: such a value is #<left-out>, and such a text is all ?")
	}
	config := d.config(func() (*loader.Setup, error) { return run.Setup, nil })
	config.Saved, config.Source = run, d.source
	return config, nil
}

// recorded returns start's error, or that of saving the session if --record asks for it.
func (d *Debugger) recorded(config session.Config, start func(session.Config) error) error {
	if d.Flags.Record == "" {
		return start(config)
	}
	if err := recording.CheckPath(d.Flags.Record); err != nil {
		return err
	}
	unsaved := errors.New("the run was not saved, as it would not stop")
	config.Closing = func(s *session.Session) { _, unsaved = s.Save(d.Flags.Record) }
	err := start(config)
	if _, ran := errors.AsType[cli.Status](err); unsaved != nil && (err == nil || ran) {
		return unsaved
	}
	return err
}
