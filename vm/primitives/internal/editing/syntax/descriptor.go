package syntax

import (
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// descriptor is the syntax of a character: a class and flags, as in the car of
// an entry of a syntax table.
type descriptor uint32

const (
	opensFirst descriptor = 1 << (16 + iota) // of a two-character comment opener
	opensSecond
	closesFirst // of a two-character comment closer
	closesSecond
	prefixFlag
	styleB
	nestable
	styleC

	// spent stands for a character that cannot be part of what comes next.
	spent = descriptor(regex.StringFence + 1)
)

// flagLetters names the flags, from opensFirst on.
const flagLetters = "1234pbnc"

// descriptorOf reads an entry of a syntax table.
func descriptorOf(entry lisp.Value) descriptor {
	if code := entry.Car(); code.IsFixnum() {
		return descriptor(code.Int())
	}
	return descriptor(regex.Whitespace)
}

func (d descriptor) class() regex.Syntax { return regex.Syntax(d) }

func (d descriptor) has(flags descriptor) bool { return d&flags != 0 }

// quotes tells whether the character takes the meaning from the next one.
func (d descriptor) quotes() bool { return d.class() == regex.Escape || d.class() == regex.CharQuote }

// continuesSymbol tells whether the character can be inside a symbol.
func (d descriptor) continuesSymbol() bool {
	return d.class() == regex.Word || d.class() == regex.Symbol || d.class() == regex.Prefix
}

// commentKind says which delimiters belong together.
type commentKind struct {
	style  int // 1 for b plus 2 for c, or fenceStyle
	nested bool
}

// fenceStyle is the style of comments between fences, as parser states give it.
const fenceStyle = 257

// kindOf returns the kind of comment that a delimiter is for. Its inner
// character is the one next to the text of the comment; outer is the other one,
// or zero.
func kindOf(inner, outer descriptor) commentKind {
	kind := commentKind{nested: (inner | outer).has(nestable)}
	if inner.has(styleB) {
		kind.style |= 1
	}
	if (inner | outer).has(styleC) {
		kind.style |= 2
	}
	return kind
}
