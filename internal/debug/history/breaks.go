package history

import (
	"fmt"
	"slices"

	"elcdbg/breakpoints"
)

// A Break counts its hits by their moments, so that passing one again
// after going back does not count twice.
type Break struct {
	breakpoints.Breakpoint
	ID   int
	Hits int

	first, last, from Moment // from is the hit from which it fires
	deleted           bool
}

// ChangeOf returns a breakpoint on a change of the value of expr.
func ChangeOf(expr string) *Break {
	return &Break{Breakpoint: breakpoints.Breakpoint{Spec: breakpoints.Spec{Kind: breakpoints.Change, Name: expr}}}
}

func (b *Break) count(at Moment) {
	if b.Hits == 0 || at.Before(b.first) {
		b.Hits, b.first = 0, at
	} else if !b.last.Before(at) {
		return
	}
	if b.Hits, b.last = b.Hits+1, at; b.Hits == b.Hit {
		b.from = at
	}
}

func (b *Break) firesAt(at Moment) bool {
	return !b.deleted && !b.Disabled && (b.Hit <= 1 || b.Hits >= b.Hit && !at.Before(b.from))
}

// A Hit is a breakpoint whose place was reached and whose condition held.
type Hit struct {
	*Break
	Detail string // what happened, if the place does not say
	Err    error  // of the condition; it stops the run whatever the count
	// Alteration is set if the breakpoint is on a change.
	Alteration *Alteration
}

// Stops reports whether a hit at a moment stops a run.
func (h Hit) Stops(at Moment) bool {
	return h.Err != nil && !h.deleted && !h.Disabled || !h.Log && h.firesAt(at)
}

// Stops reports whether a breakpoint stops a run here.
func (p *Point) Stops() bool {
	return slices.ContainsFunc(p.Hits, func(h Hit) bool { return h.Stops(p.Moment) })
}

// Breaks returns the breakpoints. After changing one, call SetBreaks.
func (h *History) Breaks() []*Break { return h.breaks }

// SetBreaks replaces the breakpoints.
func (h *History) SetBreaks(list []*Break) {
	for _, b := range h.breaks {
		b.deleted = !slices.Contains(list, b)
	}
	h.breaks = list
	h.epoch++
}

// AnyEnabled reports whether a breakpoint is switched on.
func (h *History) AnyEnabled() bool {
	return slices.ContainsFunc(h.breaks, func(b *Break) bool { return !b.Disabled })
}

func (h *History) anyCounted() bool {
	return slices.ContainsFunc(h.breaks, func(b *Break) bool { return b.Hit > 1 })
}

// countHits notes the hits of a point that a motion passes, and reports whether
// one stops a motion that obeys them.
func (h *History) countHits(p *Point, obey bool) bool {
	for _, hit := range p.Hits {
		if hit.Err != nil {
			continue
		}
		if hit.count(p.Moment); obey && hit.Log && hit.firesAt(p.Moment) && h.config.Log != nil {
			h.config.Log(fmt.Sprintf("[%d] log %d: %s", p.Clock-h.run.base, hit.ID, hit.Detail))
		}
	}
	return obey && p.Stops()
}

// forgetHitsAfter is for when the run gets another future. How many hits came
// before is not known, so counting starts again unless the wanted one has passed.
func (h *History) forgetHitsAfter(at Moment) {
	for _, b := range h.breaks {
		switch {
		case b.Hits == 0 || !at.Before(b.last):
		case b.Hit > 1 && b.Hits >= b.Hit && !at.Before(b.from):
			b.Hits, b.last = b.Hit, at
		default:
			b.Hits = 0
		}
	}
}
