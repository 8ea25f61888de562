package session

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
)

// settle ends a motion: it works out why the run has paused and which frame to
// show. A motion that takes no notice of breakpoints gives its own reason.
func (s *Session) settle(reason view.Reason) {
	interrupted := s.h.Interrupted()
	s.h.Calm()
	p := s.h.Here()
	s.stop = view.Stop{Reason: view.Stepped, Summary: "step", Loading: p.Phase == 0 && p.Part != history.Ending}
	s.stop.Within = s.machine().Activity()
	switch {
	case reason == "" && p.Stops():
		s.describeHits(p)
	case p.Halts():
		s.describeHalt(p)
	case interrupted:
		s.stop.Reason, s.stop.Summary = view.Interrupted, "interrupted"
	}
	if r := s.program(); p.Kind&(vm.Entered|vm.Interpreted) != 0 && s.stop.Reason == view.AtBreak {
		s.selected = r.M.Depth() - 1
	} else {
		s.selected = r.FaultingFrame()
	}
	if s.chosen, s.trail = false, (trail{}); !s.hurrying {
		s.updateDisplays()
	}
}

func (s *Session) describeHits(p *history.Point) {
	hits := slices.DeleteFunc(slices.Clone(p.Hits), func(h history.Hit) bool { return !h.Stops(p.Moment) })
	s.stop.Reason, s.stop.Summary = view.AtBreak, fmt.Sprintf("breakpoint %d (%s)", hits[0].ID, hits[0].Spec)
	if hits[0].Kind == breakpoints.Watch || hits[0].Kind == breakpoints.Change {
		s.stop.Reason, s.stop.Summary = view.AtWatch, fmt.Sprintf("watch %d (%s)", hits[0].ID, hits[0].Name)
	}
	for _, h := range hits {
		s.stop.Breaks = append(s.stop.Breaks, h.ID)
		if h.Detail != "" {
			s.note("%s", h.Detail)
		}
		if h.Err != nil {
			s.note("the condition of breakpoint %d failed: %v", h.ID, h.Err)
		}
	}
	if p.Part == history.Mutating {
		constant, before := p.Value, s.program().Spell(p.Value)
		if err := s.h.Glimpse(func() { s.noteMutation(before, s.program().Spell(constant)) }); err != nil {
			s.note("%v", err)
		}
	}
	s.breakList.remove(func(b *history.Break) bool {
		return b.Once && slices.ContainsFunc(hits, func(h history.Hit) bool { return h.Break == b && h.Err == nil })
	})
}

// noteMutation says what a constant becomes and, if it is long, which part that is.
func (s *Session) noteMutation(before, after string) {
	if was, is := inspect.Contrast(before, after); is != after {
		s.note("the part %s becomes %s", was, is)
	} else {
		s.note("it becomes %s", after)
	}
}

func (s *Session) describeHalt(p *history.Point) {
	stop := &s.stop
	stop.Reason, stop.Summary = outcome(s.program(), p)
	switch {
	case stop.Loading && p.Form != nil:
		s.note("in top-level form %d, at byte %d: %s", p.Form.Number, p.Form.Offset, s.program().DescribeForm(p.Form.Value))
		s.note(`"skip" goes on with the next form`)
	case stop.Loading:
		s.note(`while loading; "skip" goes on without the rest`)
	}
	if why := s.checkup.explain(s.program(), p); why != "" {
		s.note("why: %s", why)
	}
	if p.Kind == vm.Lacking {
		s.note(`"return EXPR" goes on with that as the result`)
	}
}

// outcome says what became of the run at a point where it halts.
func outcome(r *inspect.Program, p *history.Point) (view.Reason, string) {
	_, lacking := errors.AsType[*vm.UnsupportedError](p.Err)
	_, limited := errors.AsType[*vm.LimitError](p.Err)
	exit, exited := errors.AsType[*vm.ExitError](p.Err)
	condition, failed := p.Condition()
	switch {
	case failed && p.Part == history.Ending:
		return view.Failed, "ended by the error " + r.M.Preview(condition, inspect.LongPreview)
	case failed:
		return view.Failed, "error " + r.M.Preview(condition, inspect.LongPreview)
	case lacking:
		return view.Unsupported, p.Err.Error()
	case limited:
		return view.AtLimit, p.Err.Error()
	case exited && exit.Status == 0:
		return view.Finished, "finished by " + p.Err.Error()
	case p.Err != nil:
		return view.Failed, p.Err.Error()
	case p.Phase == 0:
		return view.Ready, "loaded " + r.FileName()
	}
	return view.Finished, "finished: " + r.M.Preview(p.Value, inspect.LongPreview)
}

// Stop says why the run is paused.
func (s *Session) Stop() view.Stop {
	stop := s.stop
	stop.Notes = slices.Clone(stop.Notes)
	return stop
}

func (s *Session) selectedFrame() (vm.Frame, bool) {
	if s.selected < 0 {
		return vm.Frame{Kind: vm.FormFrame}, false
	}
	return s.machine().Frame(s.selected), true
}

// Select selects a frame; 0 is the innermost.
func (s *Session) Select(n int) error {
	calls := s.program().Calls()
	if len(calls) == 0 {
		return errNoFrame
	} else if n < 0 || n >= len(calls) {
		return fmt.Errorf("there is no frame %d: the outermost is %d", n, len(calls)-1)
	}
	s.selected, s.chosen, s.trail, s.stop.Notes, s.stop.Form = calls[n], true, trail{}, nil, view.Span{}
	s.updateDisplays()
	return nil
}

// Up selects the frame n further out, or in if n is negative, or the last there is.
func (s *Session) Up(n int) error {
	calls := s.program().Calls()
	at := slices.Index(calls, s.selected)
	return s.Select(at + max(-at, min(n, len(calls)-1-at)))
}
