package history

import (
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A sentry keeps one machine's traps in step with the breakpoints, and makes hits
// of what they catch.
type sentry struct {
	*inspect.Program
	matcher *breakpoints.Matcher

	armed    []*Break
	epoch    int    // of armed; -1 if nothing is
	variable string // that a search watches
	observed vm.EventKind

	constants inspect.Constants
}

func newSentry(p *inspect.Program) *sentry {
	return &sentry{Program: p, matcher: breakpoints.NewMatcher(p.M, p), epoch: -1}
}

// Matcher returns that of the present machine, to be asked what a breakpoint covers.
func (h *History) Matcher() *breakpoints.Matcher { return h.run.sentry.matcher }

// arm brings the machine's traps up to date.
func (s *sentry) arm(breaks []*Break, epoch int, variable string) {
	if s.epoch == epoch && s.variable == variable {
		return
	}
	s.epoch, s.variable = epoch, variable
	s.armed = slices.DeleteFunc(slices.Clone(breaks), func(b *Break) bool { return b.Disabled })
	var specs []breakpoints.Spec
	for _, b := range s.armed {
		specs = append(specs, b.Spec)
	}
	if variable != "" {
		specs = append(specs, breakpoints.Spec{Kind: breakpoints.Watch, Name: variable})
	}
	s.observed = s.matcher.Arm(specs)
}

func (s *sentry) waitsFor(kind breakpoints.Kind) bool {
	return slices.ContainsFunc(s.armed, func(b *Break) bool { return b.Kind == kind })
}

// hits returns those of an event.
func (s *sentry) hits(e *vm.Event) (hits []Hit) {
	for _, i := range s.matcher.Match(e) {
		if i == len(s.armed) {
			continue // the search's variable
		}
		frame, detail := s.FaultingFrame(), ""
		switch e.Kind {
		case vm.Signalled:
			detail = "signals " + s.Preview(e.Value) + phrase.Unless(e.Handled, ", which nothing handles")
		case vm.Thrown:
			detail = fmt.Sprintf("throws %s to %s", s.Preview(e.Value), s.Preview(e.Symbol)) + phrase.Unless(e.Handled, ", which nothing catches")
		case vm.Changed:
			detail = s.describeChange(e)
		default:
			frame = s.M.Depth() - 1
		}
		hits = s.add(hits, s.armed[i], frame, detail)
	}
	return hits
}

func (s *sentry) describeChange(e *vm.Event) string {
	verb := map[string]string{"set": "set to", "let": "bound to", "unlet": "restored to", "makunbound": "made"}[e.Operation.Name()]
	text := fmt.Sprintf("%s %s %s (was %s)", e.Symbol.Name(), verb, s.Preview(e.Value), s.Preview(e.Old))
	if e.Buffer != nil {
		text += " in buffer " + inspect.BufferName(e.Buffer)
	}
	if frame := s.FaultingFrame(); frame >= 0 {
		text += " by " + s.Place(s.M.Frame(frame))
	}
	return text
}

// mutationHits returns the hits of a change to an object that belongs to a constant.
func (s *sentry) mutationHits(owner inspect.Owner) (hits []Hit) {
	for _, b := range s.armed {
		if b.Kind == breakpoints.Mutation && s.matcher.Inside(b.In) {
			detail := fmt.Sprintf("changes constant %d of %s, %s", owner.Index, owner.Function.Name, s.Preview(owner.Constant()))
			hits = s.add(hits, b, s.FaultingFrame(), detail)
		}
	}
	return hits
}

// add appends b's hit if its condition holds in the frame at an index, or fails.
func (s *sentry) add(hits []Hit, b *Break, frame int, detail string) []Hit {
	h, holds := Hit{Break: b, Detail: detail}, true
	if b.If != "" {
		h.Err = s.EvalIn(frame, b.If, func(v lisp.Value) error {
			holds = v.IsTrue()
			return nil
		})
	}
	if !holds {
		return hits
	}
	if h.Message != "" && h.Err == nil {
		h.Detail = s.message(frame, h.Message)
	} else if b.Log && detail == "" {
		h.Detail = view.Viewer{Program: s.Program}.LogLine(s.M.Frame(frame))
	}
	return append(hits, h)
}

// message returns the text that a logging breakpoint asks for, or why there is none.
func (s *sentry) message(frame int, expr string) (text string) {
	err := s.EvalIn(frame, expr, func(v lisp.Value) error {
		text = s.M.Princ(v)
		return nil
	})
	if err != nil {
		return err.Error()
	}
	return text
}
