package session

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// settle ends a motion: it works out why the run has paused and which frame to
// show. A motion that takes no notice of breakpoints gives its own reason.
func (s *Session) settle(reason Reason) {
	interrupted := s.interrupting.Load()
	s.calm()
	p := s.run.here()
	s.stop = Stop{Reason: Stepped, Summary: "step", Loading: p.phase == 0 && p.part != ending}
	switch {
	case reason == "" && s.stopsAt(p):
		s.describeHits(p)
	case p.halts():
		s.describeHalt(p)
	case interrupted:
		s.stop.Reason, s.stop.Summary = Interrupted, "interrupted"
	}
	if r := s.run; r.here().kind&(vm.Entered|vm.Interpreted) != 0 && s.stop.Reason == AtBreak {
		s.selected = r.m.Depth() - 1
	} else {
		s.selected = r.faultingFrame()
	}
	s.chosen, s.traced = false, false
	s.updateDisplays()
}

// faultingFrame returns the index of the innermost compiled frame, or else of the
// innermost interpreted one, or else of the innermost call, or -1.
func (r *run) faultingFrame() int {
	if frame := r.innermostCode(r.m.Depth()); frame >= 0 {
		return frame
	}
	calls := r.calls()
	if i := slices.IndexFunc(calls, func(i int) bool { return r.m.Frame(i).Kind == vm.InterpretedFrame }); len(calls) > 0 {
		return calls[max(i, 0)]
	}
	return -1
}

func (s *Session) describeHits(p *point) {
	hits := slices.DeleteFunc(slices.Clone(p.hits), func(h hit) bool { return !h.stops(p.moment) })
	s.stop.Reason, s.stop.Summary = AtBreak, fmt.Sprintf("breakpoint %d (%s)", hits[0].id, hits[0].Spec)
	if hits[0].Kind == breakpoints.Watch {
		s.stop.Reason, s.stop.Summary = AtWatch, fmt.Sprintf("watch %d (%s)", hits[0].id, hits[0].Name)
	}
	for _, h := range hits {
		if h.detail != "" {
			s.note("%s", h.detail)
		}
		if h.err != nil {
			s.note("the condition of breakpoint %d failed: %v", h.id, h.err)
		}
	}
	if p.part == mutating {
		s.previewMutation(p.moment, p.value)
	}
	s.remove(func(b *breakpoint) bool {
		return b.Once && slices.ContainsFunc(hits, func(h hit) bool { return h.breakpoint == b && h.err == nil })
	})
}

// previewMutation notes what a constant will be after the change that is about
// to happen, by going on to the next point and back through the window.
func (s *Session) previewMutation(at moment, constant lisp.Value) {
	r := s.run
	if _, found := r.window.find(at); !found {
		r.window.add(r)
	}
	g := newGoal(at.phase, func(*run, *point) bool { return true })
	g.remember = 0
	s.travel(g)
	s.note("it becomes %s", r.preview(constant))
	if err := s.seek(at); err != nil {
		s.note("%v", err)
	}
}

func (s *Session) describeHalt(p *point) {
	stop := &s.stop
	stop.Reason, stop.Summary = s.run.outcome(p)
	switch {
	case stop.Loading && p.form != nil:
		s.note("in top-level form %d, at byte %d: %s", p.form.number, p.form.Offset, s.run.describeForm(p.form.Value))
		s.note(`"skip" goes on with the next form`)
	case stop.Loading:
		s.note(`while loading; "skip" goes on without the rest`)
	}
	s.explainFailure(p)
	if p.kind == vm.Lacking {
		s.note(`"return EXPR" goes on with that as the result`)
	}
}

func (r *run) describeForm(form lisp.Value) string {
	r.catchUp()
	if entry := r.byCode[form.Nth(1).Str()]; entry != nil {
		return entry.Name
	}
	return r.preview(form)
}

// outcome says what became of the run at a point where it halts.
func (r *run) outcome(p *point) (Reason, string) {
	_, lacking := errors.AsType[*vm.UnsupportedError](p.err)
	_, limited := errors.AsType[*vm.LimitError](p.err)
	exit, exited := errors.AsType[*vm.ExitError](p.err)
	condition, failed := p.condition()
	switch {
	case failed && p.part == ending:
		return Failed, "ended by the error " + r.m.Preview(condition, longPreview)
	case failed:
		return Failed, "error " + r.m.Preview(condition, longPreview)
	case lacking:
		return Unsupported, p.err.Error()
	case limited:
		return AtLimit, p.err.Error()
	case exited && exit.Status == 0:
		return Finished, "finished by " + p.err.Error()
	case p.err != nil:
		return Failed, p.err.Error()
	case p.phase == 0:
		return Ready, "loaded " + r.s.fileName()
	}
	return Finished, "finished: " + r.m.Preview(p.value, longPreview)
}

// condition returns the Lisp error, as (SYMBOL . DATA), at which the run halts.
func (p *point) condition() (lisp.Value, bool) {
	if signal, ok := errors.AsType[*lisp.Signal](p.err); ok {
		return signal.Condition(), true
	}
	return p.value, p.kind == vm.Failed
}

// Stop says why the run is paused.
func (s *Session) Stop() Stop {
	stop := s.stop
	stop.Notes = slices.Clone(stop.Notes)
	return stop
}

func (s *Session) selectedFrame() (vm.Frame, bool) {
	if s.selected < 0 {
		return vm.Frame{Kind: vm.FormFrame}, false
	}
	return s.run.m.Frame(s.selected), true
}

// calls returns the machine's indices of the frames that are calls, innermost first.
func (r *run) calls() (indices []int) {
	for i := r.m.Depth() - 1; i >= 0; i-- {
		if r.m.Frame(i).Kind != vm.FormFrame {
			indices = append(indices, i)
		}
	}
	return indices
}

// Select selects a frame; 0 is the innermost.
func (s *Session) Select(n int) error {
	calls := s.run.calls()
	if len(calls) == 0 {
		return errNoFrame
	} else if n < 0 || n >= len(calls) {
		return fmt.Errorf("there is no frame %d: the outermost is %d", n, len(calls)-1)
	}
	s.selected, s.chosen, s.traced, s.stop.Notes = calls[n], true, false, nil
	s.updateDisplays()
	return nil
}

// Up selects the frame n further out, or in if n is negative, or the last there is.
func (s *Session) Up(n int) error {
	calls := s.run.calls()
	at := slices.Index(calls, s.selected)
	return s.Select(at + max(-at, min(n, len(calls)-1-at)))
}
