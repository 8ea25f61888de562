package regex

import (
	"unicode/utf8"

	"elcdbg/vm/lisp"
)

// verdict is what the first byte of a character tells about its membership.
type verdict uint8

const (
	no verdict = iota
	yes
	ask // decode the character and call Matcher.member
)

type setKind uint8

const (
	listed setKind = iota
	bySyntax
	byCategory
)

type span struct{ from, to rune }

// set matches one character.
type set struct {
	table    [256]verdict
	kind     setKind
	negated  bool
	spans    []span
	classes  Class
	syntaxes uint32 // a bit for each syntax class
	category rune
}

func (s *set) add(from, to rune) {
	switch {
	case from > to:
	case !lisp.IsRawByte(to) || lisp.IsRawByte(from):
		s.spans = append(s.spans, span{from, to})
	case from < utf8.RuneSelf:
		// From ASCII to a raw byte means bytes, not all of Unicode between.
		s.spans = append(s.spans, span{from, utf8.RuneSelf - 1}, span{lisp.ByteToChar(0x80), to})
	}
}

func (s *set) lists(c rune, fold *Fold) (found bool) {
	fold.variants(c, func(v rune) {
		for _, r := range s.spans {
			found = found || r.from <= v && v <= r.to
		}
	})
	return found
}

// finish fills in the table.
func (s *set) finish(o Options) *set {
	if s.kind != listed {
		for b := range s.table {
			s.table[b] = ask
		}
		return s
	}
	if o.Fold != nil && s.classes&(ClassUpper|ClassLower) != 0 {
		s.classes |= ClassUpper | ClassLower
	}
	in, out := yes, no
	if s.negated {
		in, out = no, yes
	}
	if s.classes&BySyntax != 0 {
		out = ask
	}
	for b := range utf8.RuneSelf {
		s.table[b] = out
		if s.classes != 0 && s.classes.HasASCII(byte(b)) {
			s.table[b] = in
		}
	}
	wide := s.negated || s.classes&^(ClassASCII|ClassUnibyte|ClassCntrl|ClassDigit|ClassXDigit) != 0
	for _, r := range s.spans {
		wide = wide || r.to >= utf8.RuneSelf
		for c := r.from; c <= min(r.to, utf8.RuneSelf-1); c++ {
			o.Fold.variants(c, func(v rune) {
				if v < utf8.RuneSelf {
					s.table[v] = in
				} else {
					wide = true
				}
			})
		}
	}
	for b := utf8.RuneSelf; wide && b < len(s.table); b++ {
		s.table[b] = ask
	}
	return s
}

// member decides the case that the table leaves open: it returns the width of
// the character at pos if that is in s, or else zero.
func (m *Matcher) member(s *set, pos int) int {
	c, width := m.charAt(pos)
	var found bool
	switch s.kind {
	case bySyntax:
		found = s.syntaxes>>m.syntaxAt(c, pos)&1 != 0
	case byCategory:
		found = m.Context.HasCategory(c, s.category)
	case listed:
		if c < utf8.RuneSelf {
			found = m.Context.InClass(c, s.classes&BySyntax)
		} else {
			found = s.lists(c, m.re.Fold) ||
				s.classes != 0 && !lisp.IsRawByte(c) && m.Context.InClass(c, s.classes)
		}
	}
	if found == s.negated {
		return 0
	}
	return width
}
