package syntax

import (
	"math"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// The elements of a parser state that are read back.
const (
	stateDepth        = 0
	stateString       = 3
	stateComment      = 4
	stateQuoted       = 5
	stateStyle        = 7
	stateLiteralStart = 8
	stateOpenLists    = 9
	stateLastSyntax   = 10
	stateLength       = 11
)

const (
	// maxLevels is how many open lists Emacs remembers; it counts on beyond.
	maxLevels = 100

	nowhere          = -1
	noString    rune = -1
	fenceString rune = -2
)

// level is what is known inside one list.
type level struct {
	latest   int // the start of the last expression that was begun
	complete int // the start of the last one that was finished
}

// parser carries the state of parse-partial-sexp. Its methods that return a
// bool report whether the parse goes on.
type parser struct {
	*scanner
	pos, end int

	targetDepth    int
	stopAtSexp     bool
	stopAtComment  bool
	stopAtBoundary bool // of strings and comments, both in and out

	depth, minDepth int
	levels          [maxLevels]level
	top             int
	quote           rune        // that will end the string
	comment         openComment // its depth is zero outside comments
	literalStart    int
	escaped         bool
	last            descriptor
}

func newParser(s *scanner, from, to int) *parser {
	p := &parser{scanner: s, pos: from, end: to, targetDepth: math.MinInt, quote: noString, literalStart: nowhere, last: spent}
	p.levels[0] = level{nowhere, nowhere}
	return p
}

func parsePartialSexp(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[2].IsTrue() {
		if _, err := lisp.CheckFixnum(a[2]); err != nil {
			return lisp.Nil, err
		}
	}
	from, to, err := parseRegion(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	var s scanner
	s.start(m)
	p := newParser(&s, from, to)
	if a[2].IsTrue() {
		p.targetDepth = a[2].Int()
	}
	p.stopAtSexp, p.stopAtComment, p.stopAtBoundary = a[3].IsTrue(), a[5].IsTrue(), m.Eq(a[5], symSyntaxTable)
	if err := p.load(a[4]); err != nil {
		return lisp.Nil, err
	}
	p.run()
	return p.state(), s.moveTo(p.pos)
}

func parseRegion(m *vm.Machine, start, end lisp.Value) (from, to int, err error) {
	if to, err = buffers.Position(end); err != nil {
		return 0, 0, err
	}
	if from, err = buffers.Position(start); err != nil {
		return 0, 0, err
	}
	if to < from {
		return 0, 0, lisp.Errorf("End position is smaller than start position")
	}
	return buffers.Region(m, start, end)
}

func fixnumOr(v lisp.Value, otherwise int) int {
	if v.IsFixnum() {
		return v.Int()
	}
	return otherwise
}

// load takes up the state that an earlier parse returned.
func (p *parser) load(list lisp.Value) error {
	var state [stateLength]lisp.Value
	for i := 0; i < len(state) && list.IsTrue(); i, list = i+1, list.Cdr() {
		if !list.IsCons() {
			return lisp.NotList(list)
		}
		state[i] = list.Car()
	}
	p.depth = fixnumOr(state[stateDepth], 0)
	p.minDepth = p.depth
	if v := state[stateString]; v.IsChar() {
		p.quote = rune(v.Int())
	} else if v.IsTrue() {
		p.quote = fenceString
	}
	if v := state[stateComment]; v.IsTrue() {
		p.comment.depth = max(fixnumOr(v, -1), -1)
	}
	if v := state[stateStyle]; v.IsNatural() {
		p.comment.style = min(v.Int(), fenceStyle)
	} else if v.IsTrue() {
		p.comment.style = fenceStyle
	}
	p.escaped = state[stateQuoted].IsTrue()
	p.literalStart = fixnumOr(state[stateLiteralStart], nowhere)
	p.last = descriptor(fixnumOr(state[stateLastSyntax], int(spent)))
	for start := range state[stateOpenLists].Items {
		p.enterList(fixnumOr(start, nowhere))
	}
	return nil
}

func (p *parser) state() lisp.Value {
	place := func(pos int) lisp.Value { return when(pos >= 0, lisp.Int(pos)) }
	var lists, innermost lisp.Value
	for i := p.top - 1; i >= 0; i-- {
		lists = lisp.Cons(lisp.Int(p.levels[i].latest), lists)
	}
	if p.top > 0 {
		innermost = place(p.levels[p.top-1].latest)
	}
	quote := when(p.quote != noString, lisp.Int(p.quote))
	if p.quote == fenceString {
		quote = lisp.T
	}
	comment := when(p.comment.depth != 0, lisp.Int(p.comment.depth))
	if p.comment.depth < 0 {
		comment = lisp.T
	}
	style := when(p.comment.style != 0, lisp.Int(p.comment.style))
	if p.comment.style == fenceStyle {
		style = symSyntaxTable
	}
	return lisp.List(lisp.Int(p.depth), innermost, place(p.levels[p.top].complete), quote, comment,
		lisp.Bool(p.escaped), lisp.Int(p.minDepth), style,
		when(quote.IsTrue() || comment.IsTrue(), lisp.Int(p.literalStart)), lists,
		when(p.last != spent && (p.escaped || p.last.has(opensFirst|closesFirst)), lisp.Int(int(p.last))))
}

func when(condition bool, v lisp.Value) lisp.Value {
	if condition {
		return v
	}
	return lisp.Nil
}

func (p *parser) run() {
	for more := p.resume(); more && p.pos < p.end; {
		more = p.token()
	}
}

// resume finishes whatever the initial state is in the middle of.
func (p *parser) resume() bool {
	escaped := p.escaped
	p.escaped = false
	switch {
	case p.comment.depth != 0:
		return p.restOfComment()
	case p.quote != noString:
		return (!escaped || p.passEscaped()) && p.restOfString()
	case escaped:
		return p.passEscaped() && p.restOfSymbol()
	case p.pairOpens(p.last, p.pos, p.end):
		return p.beginPairComment()
	}
	return true
}

func (p *parser) advance() descriptor {
	p.last = p.at(p.pos)
	p.pos++
	return p.last
}

func (p *parser) token() bool {
	const beginsSexp = 1<<regex.Word | 1<<regex.Symbol | 1<<regex.Escape | 1<<regex.CharQuote |
		1<<regex.Open | 1<<regex.StringQuote | 1<<regex.StringFence
	start, before := p.pos, p.last
	d := p.advance()
	switch {
	case d.has(opensFirst) && p.pairOpens(d, p.pos, p.end):
		return p.beginPairComment()
	case d.has(prefixFlag):
		return true
	case uint32(beginsSexp)>>d.class()&1 == 0:
	case p.stopAtSexp:
		p.pos, p.last = start, before
		return false
	default:
		p.levels[p.top].latest = start
	}
	switch d.class() {
	case regex.Word, regex.Symbol:
		return p.restOfSymbol()
	case regex.Escape, regex.CharQuote:
		return p.passEscaped() && p.restOfSymbol()
	case regex.Open:
		p.depth++
		p.enterList(start)
		return p.depth != p.targetDepth
	case regex.Close:
		p.depth--
		p.minDepth, p.top = min(p.minDepth, p.depth), max(p.top-1, 0)
		p.completeSexp()
		return p.depth != p.targetDepth
	case regex.StringQuote:
		return p.beginString(start, p.char(start))
	case regex.StringFence:
		return p.beginString(start, fenceString)
	case regex.CommentStart:
		return p.beginComment(start, kindOf(d, 0))
	case regex.CommentFence:
		return p.beginComment(start, commentKind{style: fenceStyle})
	}
	return true
}

func (p *parser) enterList(start int) {
	p.levels[p.top].latest = start
	p.top = min(p.top+1, maxLevels-1)
	p.levels[p.top] = level{nowhere, nowhere}
}

func (p *parser) completeSexp() { p.levels[p.top].complete = p.levels[p.top].latest }

// passEscaped passes the character after an escape.
func (p *parser) passEscaped() bool {
	if p.escaped = p.pos >= p.end; !p.escaped {
		p.advance()
	}
	return !p.escaped
}

func (p *parser) restOfSymbol() bool {
	for p.pos < p.end {
		d := p.at(p.pos)
		if p.last.has(opensFirst) && d.has(opensSecond) {
			return p.beginPairComment()
		}
		if !d.continuesSymbol() && !d.quotes() {
			break
		}
		p.pos, p.last = p.pos+1, d
		if d.quotes() && !p.passEscaped() {
			return false
		}
	}
	p.completeSexp()
	return true
}

func (p *parser) beginString(start int, quote rune) bool {
	p.literalStart, p.quote = start, quote
	return !p.stopAtBoundary && p.restOfString()
}

func (p *parser) restOfString() bool {
	for p.pos < p.end {
		switch d := p.advance(); {
		case d.class() == regex.StringQuote && p.current == p.quote,
			d.class() == regex.StringFence && p.quote == fenceString:
			p.quote = noString
			p.completeSexp()
			return !p.stopAtBoundary
		case d.quotes() && !p.passEscaped():
			return false
		}
	}
	return false
}

// beginPairComment is called between the two characters of an opener.
func (p *parser) beginPairComment() bool {
	first, start := p.last, max(p.pos-1, p.min)
	kind := kindOf(p.advance(), first)
	p.last = spent
	return p.beginComment(start, kind)
}

func (p *parser) beginComment(start int, kind commentKind) bool {
	p.literalStart, p.comment = start, kind.open()
	return !p.stopAtComment && p.restOfComment()
}

func (p *parser) restOfComment() bool {
	if p.comment.last = p.last; p.pos == p.min {
		p.comment.last = spent
	}
	var closed bool
	if p.pos, closed = p.finishComment(&p.comment, p.pos, p.end); !closed {
		p.last = p.comment.last
		p.escaped = p.last.quotes() && p.m.Version >= since.EscapeNotedInComment
		return false
	}
	p.comment, p.last = openComment{}, spent
	return !p.stopAtBoundary
}
