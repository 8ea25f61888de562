package regex

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Matcher runs regexps over a text. Its zero value is ready once the exported
// fields are set; reusing it saves all allocation. Positions are byte offsets
// at the starts of characters.
type Matcher struct {
	// Text is what anchors can see.
	Text []byte
	// Limit is the offset that no match extends past.
	Limit int
	// Point is where \= matches, or -1.
	Point int
	// Context answers for the current buffer.
	Context Context

	re       *Regexp
	groups   []int
	longest  []int
	counters []int
	stack    []entry
	fuel     int
	pending  bool
}

// Groups returns the start and end of each group of the last match, or -1 twice
// for a group that did not match. The next search overwrites the slice.
func (m *Matcher) Groups() []int { return m.groups }

// Attempt returns the position that the last search had reached.
func (m *Matcher) Attempt() int { return m.groups[0] }

func (m *Matcher) prepare(re *Regexp) {
	m.re, m.fuel, m.pending = re, pollInterval, false
	m.groups = slices.Grow(m.groups[:0], 2*re.groups)[:2*re.groups]
	for i := range m.groups {
		m.groups[i] = -1
	}
	if len(m.counters) < re.counters {
		m.counters = make([]int, re.counters)
	}
}

// MatchAt tells whether re matches at pos.
func (m *Matcher) MatchAt(re *Regexp, pos int) (bool, error) {
	if !m.mayStart(re, pos) {
		return false, nil
	}
	m.prepare(re)
	return m.attempt(pos)
}

// Forward looks for the first match that starts between from and Limit.
func (m *Matcher) Forward(re *Regexp, from int) (bool, error) {
	m.prepare(re)
	for pos := from; ; pos++ {
		if pos = m.candidate(pos); pos < 0 {
			return false, nil
		}
		if found, err := m.attempt(pos); found || err != nil {
			return found, err
		}
	}
}

// Backward looks for the match that starts last, at most at from and at least
// at to.
func (m *Matcher) Backward(re *Regexp, from, to int) (bool, error) {
	m.prepare(re)
	for pos := from; pos >= to; pos-- {
		if !m.mayStart(re, pos) {
			continue
		}
		if found, err := m.attempt(pos); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (m *Matcher) mayStart(re *Regexp, pos int) bool {
	if pos == len(m.Text) {
		return re.empty
	}
	return re.starts[m.Text[pos]] &&
		(re.anchor == anywhere || pos == 0 || re.anchor == lineStart && m.Text[pos-1] == '\n')
}

// candidate returns the first position from pos on where a match may start,
// or -1.
func (m *Matcher) candidate(pos int) int {
	re, text := m.re, m.Text[:m.Limit]
	switch {
	case pos > len(text), re.anchor == textStart && pos > 0:
		return -1
	case re.anchor == textStart:
		return 0
	case re.anchor == lineStart:
		for !m.mayStart(re, pos) {
			i := bytes.IndexByte(text[pos:], '\n')
			if i < 0 {
				return -1
			}
			pos += i + 1
		}
		return pos
	case len(re.prefix) > 0:
		if i := bytes.Index(text[pos:], re.prefix); i >= 0 {
			return pos + i
		}
		return -1
	}
	for i, b := range text[pos:] {
		if re.starts[b] {
			return pos + i
		}
	}
	if re.empty {
		return len(text)
	}
	return -1
}

// previous returns the start of the character that ends at pos.
func (m *Matcher) previous(pos int) int {
	pos--
	for m.re.Multibyte && pos > 0 && !utf8.RuneStart(m.Text[pos]) {
		pos--
	}
	return pos
}
