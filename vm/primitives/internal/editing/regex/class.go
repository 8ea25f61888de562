package regex

import "strings"

// Syntax is a syntax class, numbered as in a raw syntax descriptor.
type Syntax uint8

// The syntax classes.
const (
	Whitespace Syntax = iota
	Punctuation
	Word
	Symbol
	Open
	Close
	Prefix
	StringQuote
	Paired
	Escape
	CharQuote
	CommentStart
	CommentEnd
	Inherit
	CommentFence
	StringFence

	// NoSyntax is the class of an invalid designator; no character has it.
	NoSyntax Syntax = 0xFE
	// SyntaxPending stands for a class that is yet to be computed.
	SyntaxPending Syntax = 0xFF
)

// Designators holds the character that names each syntax class.
const Designators = ` .w_()'"$\/<>@!|`

// SyntaxOf returns the class that a designator names, or NoSyntax.
func SyntaxOf(designator rune) Syntax {
	if designator == '-' {
		return Whitespace
	}
	if i := strings.IndexRune(Designators, designator); i >= 0 {
		return Syntax(i)
	}
	return NoSyntax
}

// Class is a set of named character classes, such as [:alpha:].
type Class uint32

// The character classes.
const (
	ClassAlnum Class = 1 << iota
	ClassAlpha
	ClassASCII
	ClassBlank
	ClassCntrl
	ClassDigit
	ClassGraph
	ClassLower
	ClassMultibyte
	ClassNonASCII
	ClassPrint
	ClassPunct
	ClassSpace
	ClassUnibyte
	ClassUpper
	ClassWord
	ClassXDigit

	// BySyntax holds the classes whose ASCII members the syntax table decides.
	BySyntax = ClassSpace | ClassWord
)

var classNames = map[string]Class{
	"alnum": ClassAlnum, "alpha": ClassAlpha, "ascii": ClassASCII, "blank": ClassBlank,
	"cntrl": ClassCntrl, "digit": ClassDigit, "graph": ClassGraph, "lower": ClassLower,
	"multibyte": ClassMultibyte, "nonascii": ClassNonASCII, "print": ClassPrint,
	"punct": ClassPunct, "space": ClassSpace, "unibyte": ClassUnibyte, "upper": ClassUpper,
	"word": ClassWord, "xdigit": ClassXDigit,
}

// ParseClass reads a [:NAME:] at the start of text. The length is zero if
// there is none, and the class is zero if the name is unknown.
func ParseClass(text []rune) (class Class, length int) {
	if len(text) < 4 || text[0] != '[' || text[1] != ':' {
		return 0, 0
	}
	for i := 2; i+1 < len(text); i++ {
		if text[i] == ':' && text[i+1] == ']' {
			return classNames[string(text[2:i])], i + 2
		}
	}
	return 0, 0
}

// HasASCII tells whether the ASCII character c is in one of the classes,
// leaving aside those of BySyntax.
func (classes Class) HasASCII(c byte) bool {
	const visible = ClassGraph | ClassPrint
	has := ClassASCII | ClassUnibyte
	switch {
	case 'a' <= c && c <= 'z':
		has |= visible | ClassAlnum | ClassAlpha | ClassLower
	case 'A' <= c && c <= 'Z':
		has |= visible | ClassAlnum | ClassAlpha | ClassUpper
	case '0' <= c && c <= '9':
		has |= visible | ClassAlnum | ClassDigit | ClassXDigit
	case c == ' ':
		has |= ClassPrint | ClassBlank
	case c == '\t':
		has |= ClassCntrl | ClassBlank
	case c < ' ':
		has |= ClassCntrl
	case c < 0x7F:
		has |= visible | ClassPunct
	}
	if lower := c | 0x20; 'a' <= lower && lower <= 'f' {
		has |= ClassXDigit
	}
	return classes&has != 0
}
