package syntax

import (
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// Text cannot be parsed backwards. To find where a comment starts, the delimiters
// before its closer are listed, as far back as the comment could reach. Mostly
// that list allows one reading only; if not, the text is parsed from the top.

// delimiter is something that opens or closes a comment or a string.
type delimiter struct {
	pos   int
	class regex.Syntax
	kind  commentKind // of a comment
	quote rune        // of a string or a fence
	// overlaps is set if one of its characters could be part of another delimiter.
	overlaps bool
	twofold  bool // a closer that can open a comment too
}

// commentStart returns the start of the comment of some kind whose closer is at
// end, or end if it closes none.
func (s *scanner) commentStart(end int, kind commentKind) int {
	if start, clear := s.onlyReading(end, kind); clear {
		return start
	}
	for from := -1; s.err == nil; {
		start, open := s.commentAround(from, end)
		switch {
		case open.depth == 0:
			return end
		case open.kind() == kind && open.depth <= 1:
			return start
		}
		// The closer lies in another comment, whose text may hold the opener.
		if from = start + 2; from >= end {
			break
		}
	}
	return end
}

// delimitersBefore yields the delimiters that end at or before end, last first.
func (s *scanner) delimitersBefore(end int) func(func(delimiter) bool) {
	return func(yield func(delimiter) bool) {
		for pos := end - 1; pos >= s.min && s.err == nil; pos-- {
			if d, ok := s.delimiterAt(pos, end); ok && !yield(d) {
				return
			}
		}
	}
}

func (s *scanner) delimiterAt(pos, end int) (delimiter, bool) {
	first := s.at(pos)
	d := delimiter{pos: pos, class: first.class(), kind: kindOf(first, 0)}
	if first.has(opensFirst|closesFirst) && pos+1 < end {
		second := s.at(pos + 1)
		opens, closes := first.has(opensFirst) && second.has(opensSecond), first.has(closesFirst) && second.has(closesSecond)
		if closes {
			// Seen from behind, only a closer's first character gives it the style c.
			d.class, d.kind = regex.CommentEnd, kindOf(first, second&^styleC)
		} else if opens {
			d.class, d.kind = regex.CommentStart, kindOf(second, first)
		}
		if opens || closes {
			d.twofold = opens && closes
			d.overlaps = s.joinsPrevious(pos, first, second)
		}
	}
	switch d.class {
	case regex.StringQuote:
		d.quote = s.char(pos)
	case regex.StringFence, regex.CommentFence:
		d.class, d.quote = regex.StringQuote, -rune(d.class)
	case regex.CommentEnd:
		return d, s.m.Value(symEndEscapable).IsNil() || !s.quoted(pos)
	case regex.Open:
		if !s.startsDefun(pos) {
			return d, false
		}
	case regex.CommentStart:
	default:
		return d, false
	}
	return d, !s.quoted(pos)
}

// joinsPrevious reports whether the first character of the pair at pos may as well
// end another delimiter. Only an opener of another kind is no rival to an opener.
func (s *scanner) joinsPrevious(pos int, first, second descriptor) bool {
	if pos <= s.min {
		return false
	}
	before := s.at(pos - 1)
	if before.has(opensFirst) && first.has(opensSecond) {
		return !first.has(opensFirst) || !second.has(opensSecond) || kindOf(first, before) == kindOf(second, first)
	}
	return before.has(closesFirst) && first.has(closesSecond)
}

// startsDefun reports whether the open parenthesis at pos is taken to be outside all else.
func (s *scanner) startsDefun(pos int) bool {
	return s.m.Value(symColumnZeroParen).IsTrue() && s.m.Value(symUsePPSS).IsNil() && (pos == s.min || s.char(pos-1) == '\n')
}

// between sums up the delimiters from some place to the closer.
type between struct {
	unpaired []rune // quotes that lack a partner
	muddled  bool   // strings or comments of two kinds are mixed
}

func (b *between) addQuote(quote rune) {
	switch {
	case len(b.unpaired) == 0:
		b.unpaired = append(b.unpaired, quote)
	case b.unpaired[0] == quote:
		b.unpaired = b.unpaired[:0]
	default:
		b.muddled = true
	}
}

// onlyReading returns the start of the comment, or end, if the delimiters leave no doubt.
func (s *scanner) onlyReading(end int, kind commentKind) (start int, clear bool) {
	start, depth := end, 1
	var rest between
	// If the closer at end can open a comment too, so can any like it.
	twofold := end+1 < s.max && s.pairOpens(s.at(end), end+1, s.max)
	for d := range s.delimitersBefore(end) {
		ours := d.kind == kind
		switch {
		case d.overlaps && ours, d.twofold && twofold:
			return end, false
		case d.class == regex.StringQuote:
			rest.addQuote(d.quote)
		case d.class == regex.Open, d.class == regex.CommentEnd && ours && !kind.nested:
			return start, true
		case d.class == regex.CommentEnd && ours:
			depth++
		case d.class == regex.CommentEnd:
			// Every line of a block comment ends as a line comment would.
			rest.muddled = rest.muddled || start != end || s.char(d.pos) != '\n'
		case !ours:
		case rest.muddled || len(rest.unpaired) > 0:
			return end, false
		case !kind.nested:
			start = d.pos
		default:
			if depth--; depth == 0 {
				return d.pos, true
			}
		}
	}
	return start, true
}

// commentAround parses up to end and returns the comment that is open there. The
// parse begins at from or, if that is negative, at a place outside all comments.
func (s *scanner) commentAround(from, end int) (start int, open openComment) {
	if from < 0 {
		from = s.topLevelBefore(end)
	}
	p := newParser(s, from, end)
	p.run()
	return p.literalStart, p.comment
}

func (s *scanner) topLevelBefore(pos int) int {
	if s.m.Value(symUsePPSS).IsTrue() && s.m.Function(symSyntaxPPSS).IsTrue() {
		point := s.buffer.Point()
		state := s.call(symSyntaxPPSS, lisp.Int(pos))
		s.buffer.SetPoint(s.m.Heap, point)
		return s.buffer.Clip(fixnumOr(state.Nth(stateLiteralStart), pos))
	}
	for d := range s.delimitersBefore(pos) {
		if d.class == regex.Open {
			return d.pos
		}
	}
	return s.min
}
