package history

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/recording"
	"elcdbg/loader"
	"elcdbg/vm"
)

func (a Moment) saved() recording.Moment {
	return recording.Moment{Phase: a.Phase, Clock: a.Clock, Event: a.Event, Part: int(a.Part)}
}

func momentOf(a recording.Moment) Moment {
	return Moment{a.Phase, vm.Position{Clock: a.Clock, Event: a.Event}, Part(a.Part)}
}

// Account returns the run so far, to be saved.
func (h *History) Account() (_ *recording.Run, err error) {
	c := h.config
	r := &recording.Run{Setup: h.file.Setup, Maps: h.file.BuiltMaps(), Manifest: recording.Manifest{
		Calls: h.calls, Unexpanded: c.Saved != nil && c.Saved.Unexpanded, StopOnLoad: c.StopOnLoad, MaxSteps: c.MaxSteps, LoadSteps: c.LoadSteps,
		Omitted: h.omitted, Source: h.file.Maps.On, End: h.furthest.saved(), Interrupted: h.stopped == h.furthest && h.furthest.Phase > 0,
	}}
	for _, e := range h.edits {
		r.Edits = append(r.Edits, recording.Edit{
			At: e.At.saved(), Kind: recording.EditKinds[e.Kind], Frame: e.Frame, Target: e.Target, Expr: e.Expr, Mapped: e.Mapped,
		})
	}
	for _, b := range h.breaks {
		r.Breakpoints = append(r.Breakpoints, b.Breakpoint)
	}
	r.Log, err = h.log.MarshalBinary()
	return r, err
}

// recall gives a history that has just been opened the past of a saved run.
func (h *History) recall(r *recording.Run) {
	h.calls, h.omitted, h.furthest = slices.Clone(r.Calls), slices.Clone(r.Omitted), momentOf(r.End)
	if r.Interrupted {
		h.stopped = h.furthest
	}
	for _, e := range r.Edits {
		h.edits = append(h.edits, Edit{momentOf(e.At), EditKind(slices.Index(recording.EditKinds, e.Kind)), e.Frame, e.Target, e.Expr, e.Mapped})
	}
}

// Pause returns the moment at which the user stopped a saved run, if that is still ahead.
func (h *History) Pause() (Moment, bool) {
	saved := h.config.Saved
	return h.stopped, saved != nil && h.stopped == momentOf(saved.End) && h.stopped == h.furthest && h.Here().Before(h.stopped)
}

// Save writes a run. Of a capture it keeps only what the run reads, which takes replays.
func Save(ctx context.Context, r *recording.Run, path string) error {
	if err := recording.CheckPath(path); err != nil {
		return err
	}
	if r.Setup.Captured() {
		if err := narrow(ctx, r); err != nil {
			return fmt.Errorf("the run was not saved: %w", err)
		}
	}
	return r.Write(path)
}

func narrow(ctx context.Context, r *recording.Run) error {
	whole, end, err := rehearse(ctx, *r, r.Setup)
	if err != nil {
		return err
	}
	defer whole.Close()
	var environment []string
	for kind, key := range whole.log.Inputs {
		if kind == "variable" {
			environment = append(environment, key)
		}
	}
	// Who reads a buffer's own variables from another buffer is not known, so it is tried.
	for _, narrowed := range r.Setup.Narrow(whole.run.M, environment) {
		h, same, err := rehearse(ctx, *r, narrowed.Setup)
		if h != nil {
			h.Close()
		}
		if err == nil && same == end {
			r.Setup, r.Captured = narrowed.Setup, &recording.Captured{Variables: narrowed.Variables, Buffers: narrowed.Buffers}
			return nil
		} else if ctx.Err() != nil {
			return err
		}
	}
	return errors.New("it does not replay without the rest of the capture")
}

// rehearse replays a run and, as that does nothing outside, goes on for a while past its
// end. It describes where that has led.
func rehearse(ctx context.Context, r recording.Run, setup *loader.Setup) (h *History, end string, err error) {
	const further = 1 << 26
	h = New(Config{Saved: &r, Forgetful: true})
	if err := h.Open(inspect.NewFile(setup, &inspect.Maps{On: r.Source, Saved: r.Maps})); err != nil {
		return nil, "", err
	}
	defer context.AfterFunc(ctx, h.Interrupt)()
	h.Advance(goalAt(InstructionAt(len(r.Calls), r.End.Clock+further)))
	switch p := h.Here(); {
	case ctx.Err() != nil:
		err = ErrInterrupted
	case p.Before(momentOf(r.End)):
		err = fmt.Errorf("its replay ends early: %w", p.Err)
	default:
		return h, fmt.Sprint(p.Moment, p.Err, h.run.M.Preview(p.Value, inspect.LongPreview), h.Output()), nil
	}
	h.Close()
	return nil, "", err
}
