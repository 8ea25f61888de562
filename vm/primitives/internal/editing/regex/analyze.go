package regex

import (
	"unicode/utf8"

	"elcdbg/vm/lisp"
)

// lookahead tells which bytes can come next where some part of a pattern
// matches. It says nothing about the end of the text.
type lookahead struct {
	bytes [4]uint64
	// open means that the part may match without looking at a byte, which
	// leaves the choice to what follows it.
	open bool
}

var anyByte = lookahead{bytes: [4]uint64{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}}

func (l *lookahead) add(b byte) { l.bytes[b>>6] |= 1 << (b & 63) }

func (l *lookahead) has(b byte) bool { return l.bytes[b>>6]&(1<<(b&63)) != 0 }

// admits tells whether a match is possible at pos.
func (l *lookahead) admits(text []byte, pos int) bool {
	return pos >= len(text) || l.has(text[pos])
}

func (l lookahead) or(other lookahead) lookahead {
	for i := range l.bytes {
		l.bytes[i] |= other.bytes[i]
	}
	l.open = l.open || other.open
	return l
}

// then returns the lookahead of l's part followed by that of next.
func (l lookahead) then(next lookahead) lookahead {
	if !l.open {
		return l
	}
	l.open = false
	return l.or(next)
}

func (l lookahead) overlaps(other lookahead) bool {
	for i := range l.bytes {
		if l.bytes[i]&other.bytes[i] != 0 {
			return true
		}
	}
	return false
}

// analyze computes first and nullable for n and all below it.
func (re *Regexp) analyze(n *node) {
	for _, child := range n.children {
		re.analyze(child)
	}
	switch n.kind {
	case nodeChar:
		re.Fold.variants(n.char, func(c rune) {
			var room [utf8.UTFMax + 1]byte
			if encoded, ok := re.encode(room[:0], c); ok {
				n.first.add(encoded[0])
			}
		})
	case nodeSet:
		for b, v := range &n.set.table {
			if v != no {
				n.first.add(byte(b))
			}
		}
	case nodeAnchor:
		n.nullable, n.first.open = true, n.anchor != lineEnd && n.anchor != textEnd
		if n.anchor == lineEnd {
			n.first.add('\n')
		}
	case nodeBackref:
		n.nullable, n.first = true, anyByte
	case nodeSequence, nodeGroup, nodeRepeat:
		n.nullable, n.first.open = true, true
		for _, child := range n.children {
			n.nullable, n.first = n.nullable && child.nullable, n.first.then(child.first)
		}
		if n.kind == nodeRepeat && n.min == 0 {
			n.nullable, n.first.open = true, true
		}
	case nodeChoice:
		for _, child := range n.children {
			n.nullable, n.first = n.nullable || child.nullable, n.first.or(child.first)
		}
	}
}

// encode appends c as it would be in a subject, if it can be in one.
func (re *Regexp) encode(to []byte, c rune) ([]byte, bool) {
	if re.Multibyte {
		return lisp.AppendChar(to, c), true
	}
	return append(to, byte(c)), c < utf8.RuneSelf || lisp.IsRawByte(c)
}

// leadingAnchor returns the start of a line or of the text, if every match of
// n begins there.
func leadingAnchor(n *node) anchor {
	switch {
	case n.kind == nodeAnchor && (n.anchor == lineStart || n.anchor == textStart):
		return n.anchor
	case n.kind == nodeGroup, n.kind == nodeSequence && len(n.children) > 0:
		return leadingAnchor(n.children[0])
	case n.kind == nodeChoice:
		common := leadingAnchor(n.children[0])
		for _, child := range n.children[1:] {
			if leadingAnchor(child) != common {
				return anywhere
			}
		}
		return common
	}
	return anywhere
}

// planSearch notes what is known of the places where a match can start.
func (re *Regexp) planSearch(tree *node) {
	re.anchor = leadingAnchor(tree)
	re.empty = tree.nullable
	first := tree.first.then(anyByte)
	for b := range re.starts {
		re.starts[b] = first.has(byte(b)) && (!re.Multibyte || utf8.RuneStart(byte(b)))
	}
	for i := range re.program {
		switch in := &re.program[i]; in.op {
		case opOpen, opClose, opAnchor:
			continue
		case opBytes:
			re.prefix = in.bytes
		}
		return
	}
}
