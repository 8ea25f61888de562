package syntax

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

var symScanError = lisp.Known("scan-error")

// token is the part that a piece of text plays in the structure of lists.
type token int

const (
	filler   token = iota
	atom           // a symbol or a string
	deeper         // a parenthesis that leads into a list, in the direction of the scan
	outward        // one that leads out of a list
	cutShort       // a comment that the text ends in
	broken         // a string or an escape that the text ends in
)

// listScan moves over lists, or over expressions of all kinds.
type listScan struct {
	scanner
	pos          int
	depth, floor int
	lastGood     int // the last place at the outermost depth
	sexps        bool
	skipComments bool
	inMath       bool
}

func scanLists(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return scan(m, a[0], a[1], a[2], false)
}

func scanSexps(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return scan(m, a[0], a[1], lisp.Int(0), true)
}

func scan(m *vm.Machine, from, count, depth lisp.Value, sexps bool) (lisp.Value, error) {
	for _, v := range [...]lisp.Value{from, count, depth} {
		if _, err := lisp.CheckFixnum(v); err != nil {
			return lisp.Nil, err
		}
	}
	l := listScan{depth: depth.Int(), floor: min(depth.Int(), 0), lastGood: from.Int(), sexps: sexps}
	l.start(m)
	l.pos = l.buffer.Clip(from.Int())
	l.skipComments = m.Value(symIgnoreComments).IsTrue()
	l.wideIsSymbol = sexps && m.Value(symWideIsSymbol).IsTrue()
	for n := max(count.Int(), -count.Int()); n > 0; n-- {
		found, err := l.overOne(count.Int() > 0)
		if l.err != nil {
			return lisp.Nil, l.err
		}
		if !found {
			return lisp.Nil, err
		}
	}
	return lisp.Int(l.pos), nil
}

// overOne moves on until the depth is zero again. It reports false if the text
// ends first.
func (l *listScan) overOne(forward bool) (bool, error) {
	for forward && l.pos < l.max || !forward && l.pos > l.min {
		var t token
		if forward {
			t = l.next()
		} else {
			t = l.previous()
		}
		switch t {
		case filler:
			continue
		case atom:
			if !l.sexps {
				continue
			}
		case deeper:
			l.depth++
		case outward:
			if l.depth--; l.depth < l.floor {
				return false, l.failure("Containing expression ends prematurely")
			}
		case broken:
			return false, l.failure("Unbalanced parentheses")
		}
		if l.depth == 0 {
			return true, nil
		}
	}
	if l.depth != 0 {
		return false, l.failure("Unbalanced parentheses")
	}
	return false, nil
}

func (l *listScan) failure(message string) error {
	return lisp.NewSignal(symScanError, lisp.Str(message), lisp.Int(l.lastGood), lisp.Int(l.pos))
}

// classAt is the class of the character at pos, for the purposes of this scan.
func (s *scanner) classAt(pos int) descriptor {
	d := s.at(pos)
	if s.wideIsSymbol && s.current >= 0x80 {
		return d&^0xFF | descriptor(regex.Symbol)
	}
	return d
}

// wantsSymbol tells whether a symbol here is an expression to stop after.
func (l *listScan) wantsSymbol() bool { return l.sexps && l.depth == 0 }

// next passes one token forwards.
func (l *listScan) next() token {
	start := l.pos
	if l.depth == l.floor {
		l.lastGood = start
	}
	d := l.classAt(start)
	l.pos++
	class := d.class()
	if l.skipComments && l.pairOpens(d, l.pos, l.max) {
		class = regex.CommentStart
		l.pos++
	}
	if d.has(prefixFlag) {
		return filler
	}
	switch class {
	case regex.Escape, regex.CharQuote:
		if l.pos == l.max {
			return broken
		}
		l.pos++
		return l.restOfSymbol()
	case regex.Word, regex.Symbol:
		return l.restOfSymbol()
	case regex.CommentStart, regex.CommentFence:
		return l.restOfComment(start)
	case regex.Paired:
		if l.sexps && l.pos < l.max && l.char(start) == l.char(l.pos) {
			l.pos++
		}
		return l.math()
	case regex.Open:
		return deeper
	case regex.Close:
		return outward
	case regex.StringQuote, regex.StringFence:
		return l.restOfString(class, l.char(start))
	}
	return filler
}

func (l *listScan) math() token {
	if !l.sexps {
		return filler
	}
	if l.inMath = !l.inMath; l.inMath {
		return deeper
	}
	return outward
}

func (l *listScan) restOfSymbol() token {
	if !l.wantsSymbol() {
		return filler
	}
	for ; l.pos < l.max; l.pos++ {
		if d := l.classAt(l.pos); d.quotes() {
			if l.pos++; l.pos == l.max {
				return broken
			}
		} else if !d.continuesSymbol() {
			break
		}
	}
	return atom
}

func (l *listScan) restOfComment(start int) token {
	if !l.skipComments {
		return filler
	}
	kind, _ := l.openerAt(start)
	comment := kind.open()
	var closed bool
	if l.pos, closed = l.finishComment(&comment, l.pos, l.max); !closed {
		return cutShort
	}
	return filler
}

func (l *listScan) restOfString(class regex.Syntax, quote rune) token {
	for l.pos < l.max {
		d := l.classAt(l.pos)
		l.pos++
		if d.class() == class && (class == regex.StringFence || l.current == quote) {
			return atom
		}
		if d.quotes() {
			l.pos++
		}
	}
	return broken
}

// previous passes one token backwards.
func (l *listScan) previous() token {
	l.pos--
	if l.depth == l.floor {
		l.lastGood = l.pos
	}
	d := l.classAt(l.pos)
	class, outer, inner := d.class(), descriptor(0), d
	switch {
	case l.skipComments && l.pairCloses(d, l.pos):
		l.pos--
		class, outer, inner = regex.CommentEnd, d, l.at(l.pos)
	case class != regex.CommentEnd && l.quoted(l.pos):
		l.pos--
		return l.startOfSymbol()
	}
	if d.has(prefixFlag) {
		return filler
	}
	switch class {
	case regex.Word, regex.Symbol, regex.Escape, regex.CharQuote:
		return l.startOfSymbol()
	case regex.CommentEnd:
		if l.skipComments {
			l.pos = l.commentStart(l.pos, kindOf(inner, outer))
		}
	case regex.Paired:
		if l.sexps && l.pos > l.min && l.char(l.pos) == l.char(l.pos-1) {
			l.pos--
		}
		return l.math()
	case regex.Close:
		return deeper
	case regex.Open:
		return outward
	case regex.StringQuote, regex.StringFence, regex.CommentFence:
		var found bool
		if l.pos, found = l.openingDelimiter(l.pos); !found {
			return broken
		}
		if class != regex.CommentFence {
			return atom
		}
	}
	return filler
}

func (l *listScan) startOfSymbol() token {
	if !l.wantsSymbol() {
		return filler
	}
	for l.pos > l.min {
		switch d := l.classAt(l.pos - 1); {
		case d.class() != regex.CommentEnd && l.quoted(l.pos-1):
			l.pos -= 2
		case d.continuesSymbol():
			l.pos--
		default:
			return atom
		}
	}
	return atom
}

// openingDelimiter finds the quote or fence that matches the one at pos.
func (s *scanner) openingDelimiter(pos int) (int, bool) {
	class, quote := s.at(pos).class(), s.char(pos)
	for pos--; pos >= s.min; pos-- {
		if s.classAt(pos).class() == class && (class != regex.StringQuote || s.current == quote) && !s.quoted(pos) {
			return pos, true
		}
	}
	return s.min, false
}

func backwardPrefixChars(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	var s scanner
	s.start(m)
	pos := s.buffer.Point()
	for ; pos > s.min; pos-- {
		if d := s.at(pos - 1); d.class() != regex.Prefix && !d.has(prefixFlag) || s.quoted(pos-1) {
			break
		}
	}
	return lisp.Nil, s.moveTo(pos)
}
