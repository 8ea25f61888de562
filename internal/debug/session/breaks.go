package session

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/vm/bytecode"
)

// A breakpoint counts its hits by their moments, so that passing one again
// after going back does not count twice.
type breakpoint struct {
	breakpoints.Breakpoint
	id                int
	hits              int
	first, last, from moment // from is the hit from which it fires
	deleted           bool
	unreachable       error // for one on a line: why it cannot fire
	// opcodes remembers what the pattern said of each, as all code is held against it.
	opcodes [256]struct{ known, matches bool }
}

func (b *breakpoint) coversOpcode(in bytecode.Instruction) bool {
	o := &b.opcodes[in.Op]
	if !o.known {
		o.known, o.matches = true, b.MatchesOpcode(in.Op.String())
	}
	return o.matches
}

func (b *breakpoint) count(at moment) {
	if b.hits == 0 || at.before(b.first) {
		b.hits, b.first = 0, at
	} else if !b.last.before(at) {
		return
	}
	if b.hits, b.last = b.hits+1, at; b.hits == b.Hit {
		b.from = at
	}
}

func (b *breakpoint) firesAt(at moment) bool {
	return !b.deleted && !b.Disabled && (b.Hit <= 1 || b.hits >= b.Hit && !at.before(b.from))
}

func (h hit) stops(at moment) bool {
	return h.err != nil && !h.deleted && !h.Disabled || !h.Log && h.firesAt(at)
}

// countHits notes the hits of a point that a motion passes, and reports whether
// one stops a motion that obeys them.
func (s *Session) countHits(r *run, p *point, obey bool) bool {
	for _, h := range p.hits {
		if h.err != nil {
			continue
		}
		if h.count(p.moment); obey && h.Log && h.firesAt(p.moment) && s.config.Log != nil {
			s.config.Log(fmt.Sprintf("[%d] log %d: %s", p.Clock-r.base, h.id, h.detail))
		}
	}
	return obey && s.stopsAt(p)
}

func (s *Session) stopsAt(p *point) bool {
	return slices.ContainsFunc(p.hits, func(h hit) bool { return h.stops(p.moment) })
}

// forgetHitsAfter is for when the run gets another future. How many hits came
// before is not known, so counting starts again unless the wanted one has passed.
func (s *Session) forgetHitsAfter(at moment) {
	for _, b := range s.breaks {
		switch {
		case b.hits == 0 || !at.before(b.last):
		case b.Hit > 1 && b.hits >= b.Hit && !at.before(b.from):
			b.hits, b.last = b.Hit, at
		default:
			b.hits = 0
		}
	}
}

func (s *Session) anyEnabled() bool {
	return slices.ContainsFunc(s.breaks, func(b *breakpoint) bool { return !b.Disabled })
}

func (s *Session) anyCounted() bool {
	return slices.ContainsFunc(s.breaks, func(b *breakpoint) bool { return b.Hit > 1 })
}

// Add sets a breakpoint, unless there is one just like it. One that cannot fire
// as things stand is set all the same, with a warning.
func (s *Session) Add(wanted breakpoints.Breakpoint) (Breakpoint, error) {
	if err := s.checkSpec(wanted.Spec); err != nil {
		return Breakpoint{}, err
	}
	var err error
	if wanted.Spec, err = s.settleLine(wanted.Spec); err != nil {
		return Breakpoint{}, err
	}
	b := s.insert(wanted)
	b.unreachable = s.whyNotReached(b.Spec)
	s.breakpointsChanged()
	view := s.viewBreakpoint(b)
	if view.Warning != "" {
		s.notice(fmt.Sprintf("breakpoint %d: %s", b.id, view.Warning))
	}
	return view, nil
}

func (s *Session) insert(wanted breakpoints.Breakpoint) *breakpoint {
	for _, b := range s.breaks {
		if b.Spec == wanted.Spec && b.Once == wanted.Once && b.Log == wanted.Log {
			b.Disabled = wanted.Disabled
			return b
		}
	}
	s.lastID++
	b := &breakpoint{Breakpoint: wanted, id: s.lastID}
	s.breaks = append(s.breaks, b)
	return b
}

// Toggle deletes the breakpoints at the place of spec or, if there are none, sets
// it. It reports whether it set one. A function's entry and its pc 0 are one place.
func (s *Session) Toggle(spec breakpoints.Spec) (set bool, err error) {
	if spec, err = s.settleLine(spec); err != nil {
		return false, err
	}
	place := func(spec breakpoints.Spec) breakpoints.Spec {
		if spec.Kind == breakpoints.Entry {
			spec.Kind = breakpoints.Address
		}
		return breakpoints.Spec{Kind: spec.Kind, Name: spec.Name, PC: spec.PC, Line: spec.Line}
	}
	if s.remove(func(b *breakpoint) bool { return place(b.Spec) == place(spec) }) {
		return false, nil
	}
	_, err = s.Add(breakpoints.Breakpoint{Spec: spec})
	return err == nil, err
}

func (s *Session) remove(test func(*breakpoint) bool) (found bool) {
	s.breaks = slices.DeleteFunc(s.breaks, func(b *breakpoint) bool {
		b.deleted = test(b)
		found = found || b.deleted
		return b.deleted
	})
	if found {
		s.breakpointsChanged()
	}
	return found
}

var errNoBreakpoint = errors.New("there is no breakpoint")

// Delete removes a breakpoint.
func (s *Session) Delete(id int) error {
	if !s.remove(func(b *breakpoint) bool { return b.id == id }) {
		return fmt.Errorf("%w %d", errNoBreakpoint, id)
	}
	return nil
}

// Enable switches a breakpoint on or off.
func (s *Session) Enable(id int, on bool) error {
	for _, b := range s.breaks {
		if b.id == id {
			b.Disabled = !on
			s.breakpointsChanged()
			return nil
		}
	}
	return fmt.Errorf("%w %d", errNoBreakpoint, id)
}

// Breakpoints lists the breakpoints in the order of their numbers.
func (s *Session) Breakpoints() []Breakpoint {
	var list []Breakpoint
	for _, b := range s.breaks {
		list = append(list, s.viewBreakpoint(b))
	}
	return list
}

func (s *Session) viewBreakpoint(b *breakpoint) Breakpoint {
	view := Breakpoint{Breakpoint: b.Breakpoint, ID: b.id, Hits: b.hits}
	if b.unreachable != nil {
		view.Warning = b.unreachable.Error()
	} else if b.hits == 0 {
		view.Warning = s.whyNot(b.Spec)
	}
	return view
}

func (s *Session) breakpointsChanged() {
	s.epoch++
	if s.config.Store == nil {
		return
	}
	var list []breakpoints.Breakpoint
	for _, b := range s.breaks {
		list = append(list, b.Breakpoint)
	}
	if err := s.config.Store.Save(list); err != nil {
		s.notice("breakpoints are not being saved: " + err.Error())
		s.config.Store = nil
	}
}

func (s *Session) restoreBreakpoints() {
	if s.config.Store == nil {
		return
	}
	saved, err := s.config.Store.Load()
	if err != nil {
		s.notice("saved breakpoints were not read: " + err.Error())
	}
	for _, b := range saved {
		s.insert(b)
	}
	s.epoch++
}
