package syntax

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// openComment is a comment that is being scanned forwards.
type openComment struct {
	style int
	depth int // of a nestable comment; -1 for any other
	// last is the previous character, if it may be half of something.
	last descriptor
}

func (k commentKind) open() openComment {
	if k.nested {
		return openComment{style: k.style, depth: 1}
	}
	return openComment{style: k.style, depth: -1}
}

func (c *openComment) kind() commentKind { return commentKind{c.style, c.depth > 0} }

// close notes a closer, and tells whether it ends the whole comment.
func (c *openComment) close() bool {
	if c.depth > 1 {
		c.depth--
		return false
	}
	return true
}

// pairOpens tells whether first, and the character at pos after it, open a comment.
func (s *scanner) pairOpens(first descriptor, pos, limit int) bool {
	return first.has(opensFirst) && pos < limit && s.at(pos).has(opensSecond)
}

// pairCloses tells whether second, which is at pos, completes a comment closer.
func (s *scanner) pairCloses(second descriptor, pos int) bool {
	return second.has(closesSecond) && pos > s.min && s.at(pos-1).has(closesFirst)
}

// openerAt returns the length of the comment opener at pos, which may be zero.
func (s *scanner) openerAt(pos int) (kind commentKind, length int) {
	switch d := s.at(pos); {
	case s.pairOpens(d, pos+1, s.max):
		return kindOf(s.at(pos+1), d), 2
	case d.class() == regex.CommentStart:
		return kindOf(d, 0), 1
	case d.class() == regex.CommentFence:
		return commentKind{fenceStyle, d.has(nestable)}, 1
	}
	return kind, 0
}

// finishComment scans from pos, inside c, to just after its end or else to limit.
func (s *scanner) finishComment(c *openComment, pos, limit int) (end int, closed bool) {
	escapes := s.m.Value(symEndEscapable).IsTrue()
	start := pos
	for pos < limit {
		d := s.at(pos)
		pos++
		first := c.last
		c.last = d
		switch {
		case first.has(closesFirst) && d.has(closesSecond) && kindOf(first, d) == c.kind():
			c.last = spent
			closed = c.close()
		case first.has(opensFirst) && d.has(opensSecond) && c.depth > 0 && kindOf(d, first) == c.kind():
			c.last = spent
			c.depth++
		case d.class() == regex.CommentEnd && kindOf(d, 0) == c.kind():
			if closed = c.close(); closed && escapes && pos-1 == start && s.quoted(start) {
				// A parse resumed after an escape, so this is no end. Emacs still
				// counts it, and then never finds the end of a nestable comment.
				if closed = false; c.depth > 0 {
					c.depth, c.last = 0, spent
					return limit, false
				}
			}
		case d.class() == regex.CommentFence:
			closed = c.style == fenceStyle
		case d.class() == regex.CommentStart && c.depth > 0 && kindOf(d, 0) == c.kind():
			c.depth++
		case d.quotes() && escapes && pos < limit:
			pos, c.last = pos+1, spent
		}
		if closed {
			return pos, true
		}
	}
	if !c.last.quotes() && !c.last.has(closesFirst) && (c.depth < 0 || !c.last.has(opensFirst)) {
		c.last = spent
	}
	return limit, false
}

// skipCommentForward passes blanks and one comment. If something else comes
// first, it stops there and reports false.
func (s *scanner) skipCommentForward(pos int) (int, bool) {
	for ; pos < s.max; pos++ {
		if kind, length := s.openerAt(pos); length > 0 {
			comment := kind.open()
			return s.finishComment(&comment, pos+length, s.max)
		}
		class := s.at(pos).class()
		if class != regex.Whitespace && (class != regex.CommentEnd || s.char(pos) != '\n') {
			break
		}
	}
	return pos, false
}

// skipCommentBackward is skipCommentForward in the other direction.
func (s *scanner) skipCommentBackward(pos int) (int, bool) {
	for pos > s.min {
		last := pos - 1
		d, quoted := s.at(last), s.quoted(last)
		closer, kind := last, kindOf(d, 0)
		switch {
		case s.pairCloses(d, last) && !s.quoted(last-1):
			closer, kind = last-1, kindOf(s.at(last-1), d)
		case d.class() == regex.CommentFence:
			if start, ok := s.openingDelimiter(last); ok {
				return start, true
			}
			return pos, false
		case d.class() == regex.Whitespace && !quoted:
			pos--
			continue
		case d.class() != regex.CommentEnd:
			return pos, false
		}
		if !quoted || s.m.Value(symEndEscapable).IsNil() {
			if start := s.commentStart(closer, kind); start != closer {
				return start, true
			}
		}
		if s.char(last) != '\n' { // a newline that ends no comment is a blank
			if d.class() == regex.CommentEnd {
				return closer + 1, false
			}
			return pos, false
		}
		pos = closer
	}
	return pos, false
}

func forwardComment(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	count, err := lisp.CheckFixnum(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	var s scanner
	s.start(m)
	pos, ok := s.buffer.Point(), true
	for ; count > 0 && ok; count-- {
		pos, ok = s.skipCommentForward(pos)
	}
	for ; count < 0 && ok; count++ {
		pos, ok = s.skipCommentBackward(pos)
	}
	return lisp.Bool(ok), s.moveTo(pos)
}
