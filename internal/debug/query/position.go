package query

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// A TextBlame asks where a character of the current buffer was inserted or, with a
// Property, where it got that from its text or from an overlay. The property "overlay"
// stands for being under one at all. An empty overlay at the position counts too, even at
// the end of the buffer.
type TextBlame struct {
	Position int
	Property string
	// At is the moment of the position. Only changes before Before count.
	At, Before history.Moment
}

const anyOverlay = "overlay"

// Answer returns the site and what happened there, which is "" if this phase did not do it.
// The run must be at b.At.
func (b TextBlame) Answer(h *history.History) (site history.Site, what string, err error) {
	if buffer := h.Program().M.Buffer(); buffer == nil || b.Position < 1 || b.Position > buffer.End() ||
		b.Position == buffer.End() && b.overlayAt(h.Program()).IsNil() {
		return site, "", errors.New("the current buffer has no character at that position")
	}
	err = walkBack(h, b.At, func(r *recorder) history.Goal {
		g := history.NewSurvey(nil)
		g.Changing = func(c *lisp.Change) {
			if b.concerns(c) {
				r.add(*c)
			}
		}
		return g
	}, func(r *recorder) (done bool) {
		site, what, done = b.search(h.Program(), r)
		return done
	})
	return site, what, err
}

func (b TextBlame) valueIn(plist lisp.Value) lisp.Value {
	for ; plist.IsCons() && plist.Car().Name() != b.Property; plist = plist.Cdr().Cdr() {
	}
	return plist.Nth(1)
}

func (b TextBlame) concerns(c *lisp.Change) bool {
	switch c.Object.Object().(type) {
	case *text.Buffer:
		return c.Key.IsNil() || b.Property != "" && b.valueIn(c.Old) != b.valueIn(c.New)
	case *text.Overlay:
		return b.Property != "" && (c.Key == lisp.Unbound || c.Key.Name() == b.Property && c.Old != c.New)
	}
	return false
}

// search follows the character back through the log.
func (b TextBlame) search(p *inspect.Program, r *recorder) (site history.Site, what string, done bool) {
	buffer, pos, overlay := p.M.Buffer(), b.Position, b.overlayAt(p)
	if o, ok := lisp.As[*text.Overlay](overlay); ok && o.Start() == o.End() {
		return b.searchEmpty(p, r, overlay)
	}
	character := p.Preview(buffer.Substring(pos, pos+1).WithSpans(nil).Value())
	which := "the overlay" + phrase.Unless(b.Property == anyOverlay, " that gives it its "+b.Property)
	for _, c := range slices.Backward(r.log) {
		changed, _ := lisp.As[*text.Buffer](c.Object)
		covered, inserted := c.From <= pos && pos < c.To, false
		switch what = ""; {
		case changed == nil && c.Object != overlay || changed != nil && !slices.Contains(buffer.Sharers(), changed):
			continue
		case changed == nil && c.Key != lisp.Unbound:
			what = fmt.Sprintf("an overlay on %s gets %s %s (was %s)", character, b.Property, p.Preview(c.New), p.Preview(c.Old))
		case changed == nil:
			what = phrase.Unless(covered && c.Old == c.New, character+" comes under "+which)
		case c.Key.IsTrue():
			what = phrase.When(covered && overlay.IsNil(), fmt.Sprintf("%s gets %s %s (was %s)",
				character, b.Property, p.Preview(b.valueIn(c.New)), p.Preview(b.valueIn(c.Old))))
		case pos >= c.From+c.Added:
			pos += c.To - c.From - c.Added
		case pos >= c.From:
			what, inserted = character+" is inserted"+phrase.When(overlay.IsTrue(), " under "+which), true
		}
		if r.mattered[c.at] = true; what != "" && c.site.Before(b.Before) {
			return c.site, fmt.Sprintf("%s here, at position %d", what, pos), true
		} else if inserted {
			return site, "", true
		}
	}
	return site, "", false
}

// searchEmpty follows an overlay that has no character to follow.
func (b TextBlame) searchEmpty(p *inspect.Program, r *recorder, overlay lisp.Value) (site history.Site, what string, done bool) {
	for _, c := range slices.Backward(r.log) {
		switch {
		case c.Object != overlay || !c.site.Before(b.Before):
		case c.Key != lisp.Unbound:
			return c.site, fmt.Sprintf("the empty overlay gets %s %s (was %s) here", b.Property, p.Preview(c.New), p.Preview(c.Old)), true
		default:
			return c.site, "the empty overlay is " + phrase.When(c.Old == c.New, "moved") + phrase.Unless(c.Old == c.New, "put in the buffer") + " here", true
		}
	}
	return site, "", false
}

// overlayAt returns the overlay from which the character has the property, or nil.
func (b TextBlame) overlayAt(p *inspect.Program) (overlay lisp.Value) {
	if b.Property == anyOverlay {
		// The smallest is the most likely to be meant.
		size := math.MaxInt
		for _, o := range p.M.Buffer().OverlaysTouching(b.Position, b.Position) {
			if (o.End() > b.Position || o.Start() == o.End()) && o.End()-o.Start() < size {
				overlay, size = o.Value(), o.End()-o.Start()
			}
		}
	} else if property := p.Symbol(b.Property); property != nil && b.Property != "" {
		_ = p.Look(func() error { // It fails only outside the narrowing, which is lifted.
			p.M.Buffer().Widen(p.M.Heap)
			found, err := p.M.CallPrimitive("get-char-property-and-overlay", lisp.Int(b.Position), property.Value())
			if overlay = found.Cdr(); found.Car().IsTrue() {
				return err
			}
			for _, o := range p.M.Buffer().OverlaysTouching(b.Position, b.Position) {
				if o.Start() == o.End() && b.valueIn(o.Plist).IsTrue() {
					overlay = o.Value()
				}
			}
			return err
		})
	}
	return overlay
}
