package search

import (
	"errors"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
	"elcdbg/vm/primitives/internal/editing/syntax"
	"elcdbg/vm/text"
)

// state is a machine's match data and caches.
type state struct {
	match
	patterns
	idle *searcher
}

var states = vm.NewState(func(*vm.Machine) *state { return new(state) })

// searcher ties a matcher to a machine. A search can be paused, or run Lisp, and
// another start meanwhile; so each takes a searcher for itself.
type searcher struct {
	syntax.Context
	regex.Matcher
	m *vm.Machine

	buffer   *text.Buffer // nil for a string
	from, to int          // the offsets of the buffer that the matcher may read
}

func (st *state) acquire(m *vm.Machine) *searcher {
	s := st.idle
	if st.idle = nil; s == nil {
		s = &searcher{m: m}
		s.Matcher.Context = s
	}
	return s
}

func (st *state) release(s *searcher) { st.idle, s.Text = s, nil }

// Poll lets the search be interrupted.
func (s *searcher) Poll() error {
	// About the time, in steps of the machine, that a matcher works between polls.
	const work = 1 << 14
	err := s.m.Spend(work)
	if s.buffer != nil {
		s.view() // whoever looked at the paused machine may have moved the gap
	}
	return err
}

func (s *searcher) view() { s.Text = s.buffer.View(s.from, s.to)[s.buffer.MinOffset():] }

func (s *searcher) inString(re *regex.Regexp, subject *lisp.String, start int) (bool, error) {
	s.InString(s.m, subject)
	s.buffer, s.Text, s.Limit, s.Point = nil, subject.Bytes(), len(subject.Bytes()), -1
	found, err := s.Forward(re, subject.ByteIndex(start))
	return found, lispError(err)
}

type direction int

const (
	backward direction = iota - 1
	inPlace
	forward
)

// inBuffer searches the current buffer from the offset start, for a match that
// lies between start and bound.
func (s *searcher) inBuffer(re *regex.Regexp, start, bound int, way direction) (found bool, err error) {
	const longestChar = 5 // anchors see one character beyond the ends
	b := s.m.Buffer()
	low, high := min(start, bound), max(start, bound)
	s.InBuffer(s.m, start)
	for {
		base := b.MinOffset()
		s.buffer, s.from, s.to = b, max(low-longestChar, base), min(high+longestChar, b.MaxOffset())
		s.Limit, s.Point = high-base, b.PointOffset()-base
		s.view()
		switch way {
		case forward:
			found, err = s.Forward(re, start-base)
		case backward:
			found, err = s.Backward(re, start-base, bound-base)
		case inPlace:
			found, err = s.MatchAt(re, start-base)
		}
		if err == nil || !errors.Is(err, regex.ErrSyntaxPending) {
			return found, lispError(err)
		}
		start = base + s.Attempt()
		if err := s.CatchUp(); err != nil || low < b.MinOffset() || high > b.MaxOffset() {
			return false, err
		}
	}
}

func lispError(err error) error {
	if err != nil && errors.Is(err, regex.ErrStackOverflow) {
		return lisp.Errorf("Stack overflow in regexp matcher")
	}
	return err
}
