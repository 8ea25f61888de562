package syntax

import (
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// commentStart returns the start of the comment whose closer is at end, or end
// if that closes none.
func (s *scanner) commentStart(end int, kind commentKind) int {
	look := lookBack{scanner: s, kind: kind, start: end, end: end, depth: 1}
	look.escapes = s.m.Value(symEndEscapable).IsTrue()
	if look.run() {
		return look.start
	}
	return s.commentStartByParsing(end, kind)
}

// lookBack seeks the opener of a comment backwards. That is quick, but gives up
// when an opener might itself be inside a string or another comment.
type lookBack struct {
	*scanner
	kind       commentKind
	start, end int // start is the earliest opener so far, or end
	depth      int
	escapes    bool
	quote      rune // the delimiter that has been passed an odd number of times
	inQuotes   bool
	doubtful   bool
}

// run reports whether start is certain.
func (l *lookBack) run() bool {
	stopAtDefun := l.m.Value(symColumnZeroParen).IsTrue() && l.m.Value(symUsePPSS).IsNil()
	var d, next descriptor
	for pos := l.end - 1; pos >= l.min; pos-- {
		d, next = l.at(pos), d
		class, sure := l.role(pos, d, next)
		if !sure {
			return false
		}
		switch class {
		case regex.StringQuote, regex.StringFence, regex.CommentFence:
			l.passQuote(pos, class)
		case regex.CommentStart:
			if l.inQuotes || l.doubtful {
				return false
			}
			if !l.kind.nested {
				l.start = pos
			} else if l.depth--; l.depth == 0 {
				l.start = pos
				return true
			}
		case regex.CommentEnd:
			if l.passCloser(pos, d, next) {
				return true
			}
		case regex.Open:
			if stopAtDefun && (pos == l.min || l.char(pos-1) == '\n') {
				return true
			}
		}
	}
	return true
}

// role returns what the character at pos counts as, with the next one where
// they make a pair. It is unsure if delimiters overlap.
func (l *lookBack) role(pos int, d, next descriptor) (class regex.Syntax, sure bool) {
	const matters = 1<<regex.StringQuote | 1<<regex.StringFence | 1<<regex.CommentFence |
		1<<regex.CommentStart | 1<<regex.CommentEnd | 1<<regex.Open
	class = d.class()
	if !d.has(opensFirst|closesFirst) && uint32(matters)>>class&1 == 0 {
		return regex.Whitespace, true
	}
	opens := d.has(opensFirst) && next.has(opensSecond) && kindOf(next, d) == l.kind
	closes := d.has(closesFirst) && next.has(closesSecond)
	if anyOpener := opens || class == regex.CommentStart; pos > l.min && (anyOpener || closes) {
		before := l.at(pos - 1)
		if (anyOpener || l.kind.nested) && before.has(closesFirst) && d.has(closesSecond) ||
			(closes || l.kind.nested) && before.has(opensFirst) && d.has(opensSecond) &&
				kindOf(d, next).style == l.kind.style {
			return class, false
		}
	}
	switch {
	case closes && (!opens || l.start < l.end):
		class = regex.CommentEnd
	case opens:
		class = regex.CommentStart
	case class == regex.CommentStart && kindOf(d, 0) != l.kind:
		return regex.Whitespace, true
	}
	if (class != regex.CommentEnd || l.escapes) && l.quoted(pos) {
		return regex.Whitespace, true
	}
	return class, true
}

func (l *lookBack) passQuote(pos int, class regex.Syntax) {
	quote := -rune(class) // all fences of a class are alike
	if class == regex.StringQuote {
		quote = l.char(pos)
	}
	if l.inQuotes && quote != l.quote {
		l.doubtful = true
		return
	}
	l.quote, l.inQuotes = quote, !l.inQuotes
}

// passCloser reports whether the closer at pos ends an earlier comment of the
// same kind, before which there is no need to look.
func (l *lookBack) passCloser(pos int, d, next descriptor) bool {
	kind := kindOf(d, 0)
	if d.has(closesFirst) && next.has(closesSecond) {
		kind.nested = kindOf(d, next).nested
	}
	switch {
	case kind != l.kind:
		// Or every line before a block comment would raise a doubt.
		l.doubtful = l.doubtful || l.start < l.end || l.char(pos) != '\n'
	case kind.nested:
		l.depth++
	default:
		return true
	}
	return false
}

// commentStartByParsing is commentStart by a parse from a safe place.
func (s *scanner) commentStartByParsing(end int, kind commentKind) int {
	want := kind.open()
	for from := s.safePlace(end); from < end && s.err == nil; {
		p := newParser(s, from, end)
		p.run()
		s.fail(s.m.Poll())
		switch {
		case p.comment.depth == want.depth && p.comment.style == want.style:
			return p.literalStart
		case p.comment.depth == 0:
			return end
		}
		from = p.literalStart + 2 // the comment may be inside that one
	}
	return end
}

// safePlace returns a position, at most pos, that is in no string or comment.
func (s *scanner) safePlace(pos int) int {
	if s.m.Value(symUsePPSS).IsTrue() {
		point := s.buffer.Point()
		start := s.call(symSyntaxPPSS, lisp.Int(pos)).Nth(stateLiteralStart)
		if s.moveTo(point) == nil && start.IsFixnum() {
			return max(start.Int(), s.min)
		}
		return pos
	}
	if s.m.Value(symColumnZeroParen).IsNil() {
		return s.min
	}
	for ; pos > s.min; pos-- {
		if s.char(pos-1) == '\n' && s.at(pos).class() == regex.Open &&
			descriptorOf(s.table.Get(s.char(pos))).class() == regex.Open {
			break
		}
	}
	return pos
}
