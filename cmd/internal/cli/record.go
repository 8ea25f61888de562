package cli

import (
	"errors"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/recording"
	"elcdbg/loader"
	"elcdbg/vm"
)

// AddRecord declares --record.
func (f *Flags) AddRecord(set *pflag.FlagSet) {
	set.StringVar(&f.Record, "record", "", "at the end, save the run in `FILE`, for elcdbg replay")
}

// A recorder keeps what "run" needs in order to save its run. Without --record it is nil.
type recorder struct {
	log *vm.Log
	recording.Run
}

func (f *Flags) newRecorder(setup *loader.Setup) (*recorder, error) {
	if f.Record == "" {
		return nil, nil
	}
	r := &recorder{log: new(vm.Log)}
	r.log.TakeDigests()
	r.Setup, r.Unexpanded, r.MaxSteps, r.LoadSteps = setup, true, f.Steps(), f.LoadSteps()
	return r, recording.CheckPath(f.Record)
}

// note is told of the loading, as "", and then of each expression, when that has ended.
func (r *recorder) note(m *vm.Machine, expr string, err error) {
	if r == nil {
		return
	}
	if expr != "" {
		r.Calls = append(r.Calls, expr)
	}
	at := m.Position()
	r.End, r.Interrupted = recording.Moment{Phase: len(r.Calls), Clock: at.Clock, Event: at.Event}, errors.Is(err, vm.ErrInterrupted)
	if err == nil {
		r.End.Part = int(history.Ending)
	}
}

func (r *recorder) save(cmd *cobra.Command, path string) (err error) {
	if r == nil {
		return nil
	}
	defer r.log.Close()
	if r.Log, err = r.log.MarshalBinary(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	return history.Save(ctx, &r.Run, path)
}
