package coding

import (
	"iter"
	"maps"
	"slices"

	"elcdbg/vm/lisp"
)

// A charset numbers some characters with codes of one to four bytes. Its
// characters are consecutive from an offset, or listed in a table, or taken from
// other charsets.
type charset struct {
	name, plist      lisp.Value
	id, dimension    int
	space            [4]struct{ low, high int } // of each byte, the last first
	minCode, maxCode int
	offset           int
	table            *codeTable
	parts            []charsetPart
	// unifier moves characters from the offset to their places in Unicode.
	unifier *codeTable
}

// A charsetPart is the codes from low to high of another charset, shifted.
type charsetPart struct {
	set              *charset
	low, high, shift int
}

// index counts the valid codes below code, or fails if code is not valid.
func (s *charset) index(code int) (n int, ok bool) {
	for i := 3; i >= 0; i-- {
		b, r := code>>(8*i)&0xFF, s.space[i]
		if b < r.low || b > r.high {
			return 0, false
		}
		n = n*(r.high-r.low+1) + b - r.low
	}
	return n, true
}

// code is the inverse of index.
func (s *charset) code(index int) (code int) {
	for i, r := range s.space {
		size := r.high - r.low + 1
		code, index = code|(r.low+index%size)<<(8*i), index/size
	}
	return code
}

// origin is the character that index 0 would have.
func (s *charset) origin() int {
	first, _ := s.index(s.minCode)
	return s.offset - first
}

func (s *charset) decode(code int) (rune, bool) {
	if code < s.minCode || code > s.maxCode {
		return 0, false
	}
	for _, p := range s.parts {
		if inner := code - p.shift; p.low <= inner && inner <= p.high {
			if c, ok := p.set.decode(inner); ok {
				return c, true
			}
		}
	}
	index, ok := s.index(code)
	if !ok || s.parts != nil {
		return 0, false
	}
	if s.table != nil {
		return s.table.char(code)
	}
	if s.unifier != nil {
		if c, ok := s.unifier.char(code); ok {
			return c, true
		}
	}
	c := s.origin() + index
	return rune(c), c <= lisp.MaxChar
}

func (s *charset) encode(c rune) (int, bool) {
	for _, p := range s.parts {
		if code, ok := p.set.encode(c); ok && p.low <= code && code <= p.high {
			_, valid := s.index(code + p.shift)
			return code + p.shift, valid
		}
	}
	switch {
	case s.parts != nil:
		return 0, false
	case s.table != nil:
		return s.table.code(c)
	case s.unifier != nil:
		if code, ok := s.unifier.code(c); ok {
			return code, true
		}
	}
	last, _ := s.index(s.maxCode)
	if int(c) < s.offset || int(c) > s.origin()+last {
		return 0, false
	}
	return s.code(int(c) - s.origin()), true
}

// ranges returns the runs of characters whose codes lie between from and to.
func (s *charset) ranges(from, to int) (runs [][2]rune) {
	from, to = max(from, s.minCode), min(to, s.maxCode)
	for _, p := range s.parts {
		runs = append(runs, p.set.ranges(max(from-p.shift, p.low), min(to-p.shift, p.high))...)
	}
	switch {
	case s.parts != nil || from > to:
		return runs
	case s.table != nil:
		return runsOf(s.table.between(from, to))
	case s.unifier != nil:
		runs = runsOf(s.unifier.between(from, to))
	}
	first, _ := s.index(from)
	last, _ := s.index(to)
	return append(runs, [2]rune{rune(s.origin() + first), rune(s.origin() + last)})
}

func runsOf(chars iter.Seq[rune]) (runs [][2]rune) {
	for _, c := range slices.Sorted(chars) {
		if last := len(runs) - 1; last >= 0 && runs[last][1] == c-1 {
			runs[last][1] = c
		} else {
			runs = append(runs, [2]rune{c, c})
		}
	}
	return runs
}

// A codeTable pairs codes with characters. It is filled on first use.
type codeTable struct {
	fill       func(add func(code int, c rune))
	codeLookup `checkpoint:"-"`
}

type codePair struct {
	code uint32
	char rune
}

type codeLookup struct {
	pairs []codePair
	scans int
	chars map[int]rune
	codes map[rune]int
}

func (t *codeTable) all() []codePair {
	if t.pairs == nil {
		t.pairs = []codePair{}
		t.fill(func(code int, c rune) { t.pairs = append(t.pairs, codePair{uint32(code), c}) })
	}
	return t.pairs
}

func (t *codeTable) load() *codeTable {
	if t.chars == nil {
		t.chars, t.codes = make(map[int]rune, len(t.all())), make(map[rune]int, len(t.all()))
		for _, p := range t.all() {
			t.chars[int(p.code)] = p.char
		}
		for _, p := range slices.Backward(t.all()) {
			t.codes[p.char] = int(p.code)
		}
	}
	return t
}

func (t *codeTable) char(code int) (rune, bool) {
	c, ok := t.load().chars[code]
	return c, ok
}

func (t *codeTable) code(c rune) (int, bool) {
	// To save a file, Emacs asks each of some hundred tables about a few characters.
	const fewScans = 64
	if t.scans++; t.scans > fewScans {
		code, ok := t.load().codes[c]
		return code, ok
	}
	for _, p := range t.all() {
		if p.char == c {
			return int(p.code), true
		}
	}
	return 0, false
}

// between yields, in no order, the characters with codes from from to to.
func (t *codeTable) between(from, to int) iter.Seq[rune] {
	codes := maps.Clone(t.load().codes)
	maps.DeleteFunc(codes, func(_ rune, code int) bool { return code < from || code > to })
	return maps.Keys(codes)
}
