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

	armed     []*Break
	epoch     int      // of armed; -1 if nothing is
	variables []string // that a search watches
	watches   map[*Break]*watch
	trapped   []string // all the variables that are watched
	describes bool     // each hit, as one that logs
	observed  vm.EventKind

	constants inspect.Constants
}

func newSentry(p *inspect.Program) *sentry {
	return &sentry{Program: p, matcher: breakpoints.NewMatcher(p.M, p), epoch: -1}
}

// Matcher returns that of the present machine, to be asked what a breakpoint covers.
func (h *History) Matcher() *breakpoints.Matcher { return h.run.sentry.matcher }

// arm brings the machine's traps up to date.
func (s *sentry) arm(breaks []*Break, epoch int, variables []string) {
	if s.epoch == epoch && slices.Equal(s.variables, variables) {
		return
	}
	s.epoch, s.variables, s.watches = epoch, variables, map[*Break]*watch{}
	s.armed = slices.DeleteFunc(slices.Clone(breaks), func(b *Break) bool { return b.Disabled })
	s.trapped = slices.Clone(variables)
	for _, b := range s.armed {
		switch b.Kind {
		case breakpoints.Change:
			s.watches[b] = newWatch(s.Program, b.Name)
			s.trapped = append(s.trapped, s.watches[b].last.Variables...)
		case breakpoints.Watch:
			s.trapped = append(s.trapped, b.Name)
		}
	}
	s.setTraps()
}

func (s *sentry) setTraps() {
	var specs []breakpoints.Spec
	for _, b := range s.armed {
		specs = append(specs, b.Spec)
	}
	for _, name := range s.trapped {
		specs = append(specs, breakpoints.Spec{Kind: breakpoints.Watch, Name: name})
	}
	s.observed = s.matcher.Arm(specs)
}

func (s *sentry) watchesVariable(base lisp.Value) bool {
	return slices.ContainsFunc(s.trapped, func(name string) bool {
		return name == base.Name() || s.Symbol(name) != nil && s.Symbol(name).Base().Value() == base
	})
}

func (s *sentry) anyStale() bool {
	for _, w := range s.watches {
		if w.stale {
			return true
		}
	}
	return false
}

// alterations returns the hits of the values that have changed since the last point.
func (s *sentry) alterations() (hits []Hit) {
	if !s.anyStale() {
		return nil
	}
	known := len(s.trapped)
	for _, b := range s.armed {
		w := s.watches[b]
		if w == nil {
			continue
		}
		if altered := w.check(s.Program); altered != nil && s.matcher.Inside(b.In) {
			hits = s.add(hits, Hit{Break: b, Detail: altered.Describe(b.Name), Alteration: altered}, s.FaultingFrame())
		}
		for _, name := range w.last.Variables {
			if !slices.Contains(s.trapped, name) {
				s.trapped = append(s.trapped, name)
			}
		}
	}
	if len(s.trapped) > known {
		s.setTraps()
	}
	return hits
}

func (s *sentry) waitsFor(kind breakpoints.Kind) bool {
	return slices.ContainsFunc(s.armed, func(b *Break) bool { return b.Kind == kind })
}

// hits returns those of an event.
func (s *sentry) hits(e *vm.Event) (hits []Hit) {
	for _, i := range s.matcher.Match(e) {
		if i >= len(s.armed) {
			continue // a variable that something else watches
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
		hits = s.add(hits, Hit{Break: s.armed[i], Detail: detail}, frame)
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
			hits = s.add(hits, Hit{Break: b, Detail: detail}, s.FaultingFrame())
		}
	}
	return hits
}

// add appends a hit if its condition holds in the frame at an index, or fails.
func (s *sentry) add(hits []Hit, h Hit, frame int) []Hit {
	holds := true
	if h.If != "" {
		scope := s.ScopeOf(frame, h.If)
		if h.Kind == breakpoints.Entry {
			scope = s.WithOperands(scope, frame, h.Name)
		}
		h.Err = s.EvalWith(scope, h.If, func(v lisp.Value) error {
			holds = v.IsTrue()
			return nil
		})
	}
	if !holds {
		return hits
	}
	if h.Message != "" && h.Err == nil {
		h.Detail = s.message(frame, h.Message)
	} else if (h.Log || s.describes) && h.Detail == "" {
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
