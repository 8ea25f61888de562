package lisp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"elcdbg/internal/base/since"
)

// The modifier bits that an escape can add to a character.
const (
	escapeAlt rune = 1 << (22 + iota)
	escapeSuper
	escapeHyper
	escapeShift
	escapeControl
	escapeMeta
	escapeModifiers = escapeMeta<<1 - escapeAlt
)

// charLiteral reads what follows a question mark.
func (r *Reader) charLiteral() (Value, error) {
	c := r.next()
	switch c {
	case endOfInput:
		return Nil, r.endOfFile()
	case ' ', '\t':
		return Int(c), nil
	case '(', ')', '[', ']', '"', ';':
		if !slices.Contains(r.Unescaped, c) {
			r.Unescaped = append(r.Unescaped, c)
		}
	case '\\':
		var err error
		if c, err = r.escape(); err != nil {
			return Nil, err
		}
	}
	if c >= 0 && IsRawByte(c&MaxChar) {
		c -= rawByteBase
	}
	if after := r.peek(); after >= 0x80 || !endsSymbol(after) && after != '?' && after != '.' {
		return Nil, invalidSyntax("?")
	}
	return Int(c), nil
}

// stringLiteral reads what follows a double quote.
func (r *Reader) stringLiteral() (Value, error) {
	text, multibyte := r.scratch[:0], false
	for {
		if !multibyte {
			text = r.appendPlainBytes(text)
		}
		c := r.next()
		switch c {
		case endOfInput:
			return Nil, r.endOfFile()
		case '"':
			r.scratch = text
			return r.newString(text, multibyte).Value(), nil
		case '\\':
			if r.take(' ') || r.take('\n') {
				continue
			}
			var err error
			if c, err = r.stringEscape(); err != nil {
				return Nil, err
			}
		}
		switch {
		case multibyte:
			text = AppendChar(text, c)
		case c < 0x80 || IsRawByte(c):
			text = append(text, byte(c))
		default:
			// The bytes so far grow as raw bytes, so they go after themselves first.
			wide := AppendChar(AppendRawBytes(text, text), c)
			text, multibyte = append(wide[:0], wide[len(text):]...), true
		}
	}
}

// appendPlainBytes consumes ASCII and escapes such as \300, which are nearly all
// that a code string holds.
func (r *Reader) appendPlainBytes(text []byte) []byte {
	rest := r.src[r.pos:]
	for len(rest) > 0 && rest[0] < 0x80 && rest[0] != '"' {
		if rest[0] != '\\' {
			text, rest = append(text, rest[0]), rest[1:]
			continue
		}
		if len(rest) < 4 || rest[1]-'0' > 3 || (rest[2]-'0')|(rest[3]-'0') > 7 {
			break
		}
		text, rest = append(text, rest[1]<<6|rest[2]&7<<3|rest[3]&7), rest[4:]
	}
	r.pos = len(r.src) - len(rest)
	return text
}

// newString returns a string with a copy of text.
func (r *Reader) newString(text []byte, multibyte bool) *String {
	if len(text) == 0 {
		return &emptyUnibyte
	}
	s := &carve(r, &r.spare.strings, 1)[0]
	s.data, s.chars, s.multibyte = carve(r, &r.spare.bytes, len(text)), int32(len(text)), multibyte
	if copy(s.data, text); multibyte {
		s.chars = int32(CountChars(text))
	}
	return s
}

// stringEscape reads an escape in a string, which has no room for modifier bits.
func (r *Reader) stringEscape() (rune, error) {
	if r.take('s') {
		return ' ', nil
	}
	c, err := r.escape()
	if c&escapeModifiers == 0 || err != nil {
		return c, err
	}
	if c < 0 {
		return 0, r.endOfFile()
	}
	modifiers, c := c&escapeModifiers, c&MaxChar
	if modifiers == escapeControl && c == ' ' {
		return 0, nil
	}
	if modifiers&escapeShift != 0 && c < 0x80 && unicode.IsLetter(c) {
		modifiers, c = modifiers&^escapeShift, unicode.ToUpper(c)
	}
	if modifiers&escapeMeta != 0 && c < 0x80 {
		modifiers, c = modifiers&^escapeMeta, ByteToChar(byte(c)|0x80)
	}
	if modifiers != 0 {
		return 0, invalidSyntax("Invalid modifier in string")
	}
	return c, nil
}

// escape reads what follows a backslash. Like Emacs, it gives -1 if the input
// ends after a modifier.
func (r *Reader) escape() (rune, error) {
	var modifiers rune
	controls := 0
	for {
		c, modifier, err := r.escapeStep()
		if modifier == escapeControl {
			controls++
		} else {
			modifiers |= modifier
		}
		if modifier != 0 {
			if r.take('\\') {
				continue
			}
			if c = r.next(); c == endOfInput && r.heap.Version >= since.ReaderSources {
				return 0, r.endOfFile()
			}
		}
		for range min(controls, 2) {
			c = r.withControl(c)
		}
		return c | modifiers, err
	}
}

func (r *Reader) withControl(c rune) rune {
	base := c &^ escapeModifiers
	if r.old() && 0x80 <= base && base <= 0xFF && base != 0x80|'?' {
		base -= 0x80 // Emacs 28 treats Latin-1 like ASCII
	}
	switch {
	case base == '?':
		return c&escapeModifiers | 0x7F
	case '@' <= base && base <= '_', 'a' <= base && base <= 'z':
		return c &^ 0x60
	}
	return c | escapeControl
}

// escapeStep reads one escape: either a character or a modifier such as M-.
func (r *Reader) escapeStep() (c, modifier rune, err error) {
	switch c = r.next(); c {
	case '0', '1', '2', '3', '4', '5', '6', '7':
		return r.octalEscape(c), 0, nil
	case 'a', 'b', 't', 'n', 'v', 'f', 'r':
		return '\a' + rune(strings.IndexRune("abtnvfr", c)), 0, nil
	case 'd':
		c = 0x7F
	case 'e':
		c = 0x1B
	case 'x':
		c, err = r.hexEscape()
	case 'u':
		c, err = r.unicodeEscape(c, 4)
	case 'U':
		c, err = r.unicodeEscape(c, 8)
	case 'N':
		c, err = r.namedEscape()
	case '^':
		modifier = escapeControl
	case 'A', 's', 'H', 'S', 'C', 'M':
		switch {
		case r.take('-'):
			modifier = escapeAlt << strings.IndexRune("AsHSCM", c)
		case c == 's':
			c = ' '
		case r.terse():
			err = Errorf("Invalid escape character syntax")
		default:
			err = Errorf(`Invalid escape char syntax: \%c not followed by -`, c)
		}
	case '\n':
		if c = -1; !r.terse() {
			err = Errorf(`Invalid escape char syntax: \<newline>`)
		} else if !r.old() {
			err = Errorf("Invalid escape character syntax")
		}
	case endOfInput:
		err = r.endOfFile()
	}
	return c, modifier, err
}

func (r *Reader) octalEscape(first rune) rune {
	c := first - '0'
	for end := min(r.pos+2, len(r.src)); r.pos < end && r.src[r.pos]-'0' < 8; r.pos++ {
		c = c<<3 | rune(r.src[r.pos]-'0')
	}
	if c <= 0xFF {
		return ByteToChar(byte(c))
	}
	return c
}

func (r *Reader) hexEscape() (rune, error) {
	start, n := r.pos, 0
	for digitValue(r.peek()) < 16 {
		if n = n<<4 | digitValue(r.next()); n > int(escapeModifiers|MaxChar) {
			return 0, Errorf(`Hex character out of range: \x%x...`, n)
		}
	}
	switch digits := r.pos - start; {
	case digits == 0 && !r.terse():
		return 0, Errorf(`Invalid escape char syntax: \x not followed by hex digit`)
	case digits < 3:
		return ByteToChar(byte(n)), nil
	}
	return rune(n), nil
}

func (r *Reader) unicodeEscape(letter rune, digits int) (rune, error) {
	n := 0
	for range digits {
		c := r.next()
		if c == endOfInput {
			return 0, Errorf(`Malformed Unicode escape: \%c%x`, letter, n)
		}
		if digitValue(c) >= 16 {
			return 0, Errorf("Non-hex character used for Unicode escape: %c (%d)", c, c)
		}
		n = n<<4 | digitValue(c)
	}
	if n > unicode.MaxRune {
		return 0, Errorf("Non-Unicode character: 0x%x", n)
	}
	return rune(n), nil
}

// namedEscape reads the {NAME} after \N.
func (r *Reader) namedEscape() (rune, error) {
	const longestName = 200
	if r.next() != '{' {
		return 0, invalidSyntax(`Expected opening brace after \N`)
	}
	var name []byte
	for c := r.next(); c != '}'; c = r.next() {
		switch {
		case c == endOfInput:
			return 0, r.endOfFile()
		case c == 0 || c >= 0x80:
			return 0, invalidSyntax(fmt.Sprintf("Invalid character U+%04X in character name", c))
		case len(name) >= longestName:
			return 0, invalidSyntax("Character name too long")
		case !unicode.IsSpace(c):
			name = append(name, byte(c))
		case !bytes.HasSuffix(name, []byte(" ")):
			name = append(name, ' ')
		}
	}
	if len(name) == 0 {
		return 0, invalidSyntax("Empty character name")
	}
	if c, ok := charNamed(string(name)); ok {
		return c, nil
	}
	return 0, invalidSyntax(`\N{` + string(name) + "}")
}
