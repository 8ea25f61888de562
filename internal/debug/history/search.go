package history

import "elcdbg/vm"

// A search leaves the run elsewhere, so a Seek or a Return must follow each.

// Rewind pauses the run as late as it cheaply can before one moment, so that Survey can
// take it on to another. It returns where that is, and whether the phase has yet to begin.
func (h *History) Rewind(before, until Moment) (at Moment, first bool, err error) {
	h.leave()
	c := h.run.kept.best(before, until)
	if c == nil {
		return Moment{}, true, h.startAfresh()
	}
	if h.run == h.away.parked {
		h.away.parked = nil
	}
	h.run.restore(c)
	return c.at, c.first || c.at.Phase < until.Phase, nil
}

// Survey goes on from a Rewind to a moment. The goal's Reached, which may be nil, sees
// the points of the user's code in that phase, but for the one at which the run was paused.
func (h *History) Survey(g Goal, until Moment) error {
	visit := g.Reached
	g.Phase, g.until = until.Phase, &until
	g.Reached = func(p *Point) bool {
		return p.Phase == until.Phase && p.Active && visit != nil && visit(p) || !p.Before(until)
	}
	return h.retrace(surveying(&g))
}

func surveying(g *Goal) *Goal {
	g.survey = true
	return g
}

// NewSurvey returns a goal for Survey that asks for no point.
func NewSurvey(visit func(p *Point)) Goal {
	return *NewGoal(0, func(p *Point) bool {
		if visit != nil {
			visit(p)
		}
		return false
	})
}

// Backwards surveys the run up to a moment, a stretch at a time and newest first, until
// done is true or a stretch has begun by the clock since. Each stretch has the goal that
// begin returns, as the run is paused at its start.
func (h *History) Backwards(until Moment, since int64, begin func() Goal, done func() bool) error {
	for {
		from, first, err := h.Rewind(until, until)
		if err != nil {
			return err
		}
		g := begin()
		// While a deeper frame runs, none of those that the goal is after does.
		next := from
		if m := h.run.M; !first && g.Level >= 0 && m.Depth() > g.Level {
			next.Clock = min(next.Clock, m.Frame(g.Level).Entered)
		}
		if err := h.Survey(g, until); err != nil || done() || first || from.Clock < since {
			return err
		}
		until = next
	}
}

// LastInstruction finds the latest instruction before the one shown that passes
// a test. None lies before the clock since, or deeper than level frames.
func (h *History) LastInstruction(since int64, level int, test func(*Point) bool) (at Moment, found bool, err error) {
	now := h.Shown()
	passes := func(p *Point) bool { return p.IsInstruction() && p.Phase == now.Phase && p.Before(now) && test(p) }
	if at, found = h.run.window.last(now, passes); found {
		return at, true, nil
	}
	// Most searches end close by, so the long one is tried only second.
	const closeBy = 1 << 12
	until := h.Here().Moment
	for _, from := range []int64{max(since, until.Clock-closeBy), since} {
		err = h.Backwards(until, from, func() Goal {
			g := NewSurvey(func(p *Point) {
				if passes(p) {
					at, found = p.Moment, true
				}
			})
			g.From, g.Level = from, level
			return g
		}, func() bool { return found })
		if err != nil || found || from == since {
			break
		}
	}
	return at, found, err
}

// LastStop finds the last point at which a breakpoint stops.
func (h *History) LastStop() (at Moment, found bool, err error) {
	if !h.AnyEnabled() {
		return at, false, nil
	}
	now := h.Here().Moment
	stops := func(p *Point) bool { return p.Phase == now.Phase && p.Before(now) && p.Stops() }
	if !h.HitsAreStale() && !h.anyCounted() {
		if at, found = h.run.window.last(now, stops); found {
			return at, true, nil
		}
	}
	g := NewSurvey(func(p *Point) {
		if stops(p) {
			at, found = p.Moment, true
		}
	})
	// Whether a hit is the Nth is known only by counting from the start.
	if c := h.run.kept.best(now, now); h.anyCounted() || c == nil || c.first {
		g.heed = tally
		if _, _, err = h.Rewind(Moment{}, now); err == nil {
			err = h.Survey(g, now)
		}
		return at, found, err
	}
	g.heed = match
	err = h.Backwards(now, 0, func() Goal { return g }, func() bool { return found })
	return at, found, err
}

// Hits shows visit each point of this phase, as far as the run has been, that has hits.
func (h *History) Hits(visit func(p *Point)) error {
	g := NewSurvey(func(p *Point) {
		if len(p.Hits) > 0 {
			visit(p)
		}
	})
	g.heed, g.describeHits = tally, true
	return h.SurveyAll(g)
}

// SurveyAll surveys this phase from its start to as far as the run has been.
func (h *History) SurveyAll(g Goal) error {
	end := h.End()
	if _, _, err := h.Rewind(Moment{}, end); err != nil {
		return err
	}
	return h.Survey(g, end)
}

// End returns the latest moment of this phase that the run has been seen to reach.
func (h *History) End() Moment {
	if phase := h.run.phase; h.furthest.Phase > phase {
		return Moment{phase, vm.Position{Clock: Never}, Ending}
	}
	return h.furthest
}
