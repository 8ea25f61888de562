package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/view"
	"elcdbg/vm/lisp"
)

var errNoRun = errors.New(`nothing has run yet; start something with "call EXPR"`)

// Blame goes back to the last change of what text names: the value of an expression, or the
// character at a position with, after that, one of its properties. Where Blame has led, ""
// or the same text goes further back.
func (s *Session) Blame(text string) error {
	if !s.h.Here().Active {
		return errNoRun
	}
	s.prepare()
	t, here := s.trail, s.h.Here().Moment
	if text != "" && text != t.asked {
		t = trail{asked: text}
		word, property, _ := strings.Cut(text, " ")
		if position, err := strconv.Atoi(word); err == nil {
			t.text = &query.TextBlame{Position: position, Property: strings.Trim(property, " '"), At: here, Before: history.Forever}
		} else if t.blame = (&query.Blame{Expr: text, At: here, Frame: -1, Before: history.Forever}); s.usesLocals(text) {
			t.blame.Frame = s.selected
		}
	}
	switch {
	case t.text != nil:
		return s.blameText(t, *t.text)
	case t.blame != nil:
		return s.blameValue(t, *t.blame)
	}
	return errors.New("say what to blame: an expression, or a position with or without a property")
}

// BlamePart is Blame for the value that ref names, or for the part of it at ref.Path.
func (s *Session) BlamePart(ref view.Ref) error {
	whole, frame := map[view.Area]string{view.InExpr: ref.Text, view.InStack: "$" + strconv.Itoa(ref.Index)}[ref.Area], s.selected
	if bindings := s.program().Bindings(); ref.Area == view.InBinding && ref.Index < len(bindings) {
		// A binding that another hides cannot be reached by its name.
		symbol := bindings[ref.Index].Symbol
		if symbol != nil && slices.IndexFunc(bindings, func(b inspect.Binding) bool { return b.Symbol == symbol }) == ref.Index {
			whole = s.machine().Prin1(symbol.Value())
		}
	}
	access := func() (expr string, objects []inspect.Local, err error) {
		err = s.withIn(frame, ref, func(v lisp.Value) error {
			expr, objects = s.viewer().Access(v, whole, ref.Path)
			return nil
		})
		return expr, objects, err
	}
	s.h.Calm()
	expr, objects, err := access()
	if err != nil {
		return err
	} else if objects == nil || !s.h.Here().Active {
		return s.Blame(expr)
	}
	s.prepare()
	return s.blameValue(trail{}, query.Blame{Expr: expr, At: s.h.Here().Moment, Frame: frame, Before: history.Forever, Objects: func() []inspect.Local {
		_, objects, _ := access() // It did not fail at this moment before.
		return objects
	}})
}

func (s *Session) usesLocals(expr string) bool {
	return s.selected >= 0 && s.program().Uses(s.program().ScopeOf(s.selected, expr), expr)
}

func (s *Session) blameValue(t trail, b query.Blame) error {
	if !b.IsLocal() {
		b.At = s.h.Here().Moment
	}
	var found *history.Alteration
	err := s.h.Peek(b.At)
	if err == nil {
		found, err = b.Answer(s.h)
	}
	if found == nil {
		again := b.Before != history.Forever
		return s.noAnswer(err, "nothing "+s.earlier(again)+"in this run changed the value of "+b.Expr+
			phrase.When(b.IsLocal() && !again, `; "origin" goes to where a variable got its value`))
	}
	b.Before, t.blame = found.Moment, &b
	return s.arriveAtChange(t, found.Site, found.Describe(b.Expr)+" here")
}

func (s *Session) blameText(t trail, b query.TextBlame) error {
	site, what := history.Site{}, ""
	err := s.h.Peek(b.At)
	if err == nil {
		site, what, err = b.Answer(s.h)
	}
	if what == "" {
		return s.noAnswer(err, fmt.Sprintf("nothing %sin this run changed %sthe character at %d",
			s.earlier(b.Before != history.Forever), phrase.When(b.Property != "", "the "+b.Property+" of "), b.Position))
	}
	b.Before, t.text = site.Moment, &b
	return s.arriveAtChange(t, site, what)
}

// earlier is the word for an answer that does not speak of all the run.
func (s *Session) earlier(again bool) string {
	return phrase.When(again || s.h.Here().Before(s.h.Furthest()), "earlier ")
}

func (s *Session) arriveAtChange(t trail, site history.Site, what string) error {
	err := s.arrive(site, what+phrase.When(site.Part == history.Inside, "; source code did that just before this stop"))
	if err == nil {
		s.trail = t
	}
	return err
}

// list runs a question whose answer is a list, and comes back.
func (s *Session) list(question func() ([]query.Row, error)) ([]query.Row, error) {
	if !s.h.Here().Active {
		return nil, errNoRun
	}
	s.h.Calm()
	defer s.comeBack()
	return question()
}

// Calls lists a part of the call tree, or the calls of a function.
func (s *Session) Calls(q query.Calls) ([]query.Row, error) {
	if p := s.program(); q.Name != "" && !p.Defined(q.Name) && !strings.ContainsAny(q.Name, "*?") {
		return nil, fmt.Errorf("there is no function called %s%s", q.Name, p.Suggest(q.Name, p.FunctionNames))
	}
	return s.list(func() ([]query.Row, error) { return q.Answer(s.h) })
}

// MomentAt returns the moment from which things count that happen at a clock or later.
func (s *Session) MomentAt(clock int) history.Moment {
	at := s.h.Start()
	at.Clock, at.Event = at.Clock+min(int64(clock), history.Never/2), 0
	return at
}

// Find lists the moments at which a value equal to that of expr was made, passed or returned.
func (s *Session) Find(expr string) ([]query.Row, error) {
	return s.list(func() (_ []query.Row, err error) {
		var pattern *inspect.Pattern
		if err := s.program().EvalIn(s.selected, expr, func(v lisp.Value) error {
			pattern = inspect.PatternOf(v)
			return nil
		}); err != nil {
			return nil, err
		}
		return query.Find(s.h, pattern)
	})
}

// Hits lists the hits of a breakpoint, or with 0 of all, as if it had always been there.
func (s *Session) Hits(id int) ([]query.Row, error) {
	if id != 0 && s.numbered(id) == nil {
		return nil, fmt.Errorf("%w %d", errNoBreakpoint, id)
	}
	return s.list(func() ([]query.Row, error) { return query.Hits(s.h, id) })
}

// Visit goes to the moment of a row.
func (s *Session) Visit(row query.Row) error {
	if row.Site == nil || row.Site.Phase != s.h.Here().Phase || s.h.Furthest().Before(row.Site.Moment) {
		return errors.New("that is no moment of the run as it now is")
	}
	s.prepare()
	return s.arrive(*row.Site, "")
}
