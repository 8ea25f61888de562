package history

import (
	"fmt"

	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
)

// A watch follows the value of an expression. It evaluates that again only after a change
// to something that the last evaluation read.
type watch struct {
	expr string
	last *inspect.Reading
	// stale says that there has been such a change, the latest of them at site.
	stale bool
	site  Site
}

// An Alteration is a change of the value of an expression.
type Alteration struct {
	Site
	Before, After string
}

// Describe says what became of expr.
func (a Alteration) Describe(expr string) string {
	return fmt.Sprintf("%s changes from %s to %s", expr, a.Before, a.After)
}

func newWatch(p *inspect.Program, expr string) *watch {
	return &watch{expr: expr, last: p.Read(inspect.Global, expr, nil)}
}

// check returns how the value has changed since it was last asked, or nil.
func (w *watch) check(p *inspect.Program) *Alteration {
	if !w.stale {
		return nil
	}
	before := w.last
	if w.last, w.stale = p.Read(inspect.Global, w.expr, before), false; !w.last.Differs {
		return nil
	}
	return &Alteration{w.site, w.last.Before, w.last.After}
}

// noteObjectChange is called before each change, while something is watched.
func (r *run) noteObjectChange(c *lisp.Change) {
	if r.goal.Changing != nil && r.inGoal() {
		r.goal.Changing(c)
	}
	for _, w := range r.sentry.watches {
		if w.last.Touches(c) {
			w.stale, w.site = true, r.h.Site()
			r.M.SetAlarm(0)
			r.M.SetEventAlarm(0)
		}
	}
}

// LastAlteration finds the last change to the value of expr before a moment, or nil.
func (h *History) LastAlteration(expr string, before Moment) (last *Alteration, err error) {
	g := NewSurvey(func(p *Point) {
		for _, hit := range p.Hits {
			if hit.Alteration.Site.Before(before) {
				last = hit.Alteration
			}
		}
	})
	g.heed, g.only = match, []*Break{ChangeOf(expr)}
	err = h.Backwards(h.Here().Moment, 0, func() Goal { return g }, func() bool { return last != nil })
	return last, err
}
