package json

import (
	"bytes"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

const endOfText = -1

var (
	symBadEscape    = lisp.Known("json-escape-sequence-error")
	symBadSurrogate = lisp.Known("json-invalid-surrogate-error")
	symBadUTF8      = lisp.Known("json-utf8-decode-error")
)

type scanner struct {
	text      []byte
	start, at int // the current token, as far as it has been read
	jansson   bool
	version   int
	noNulls   bool   // in strings
	source    string // what Jansson calls the text
}

func isDigit(c int) bool  { return '0' <= c && c <= '9' }
func isLetter(c int) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (s *scanner) peek() int {
	if s.at == len(s.text) {
		return endOfText
	}
	return int(s.text[s.at])
}

// accept takes the next byte if it is one of set.
func (s *scanner) accept(set string) bool {
	if s.at == len(s.text) || strings.IndexByte(set, s.text[s.at]) < 0 {
		return false
	}
	s.at++
	return true
}

// skip takes bytes while they are of a kind, and reports whether there were any.
func (s *scanner) skip(kind func(int) bool) bool {
	from := s.at
	for kind(s.peek()) {
		s.at++
	}
	return s.at > from
}

// next starts a token, and takes its first byte.
func (s *scanner) next() int {
	s.skip(func(c int) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' })
	c := s.peek()
	if s.start = s.at; c != endOfText {
		s.at++
	}
	return c
}

// word takes the rest of the token if it is w.
func (s *scanner) word(w string) bool {
	rest, ok := bytes.CutPrefix(s.text[s.start:], []byte(w))
	if ok && len(rest) > 0 {
		c := int(rest[0])
		ok = !isLetter(c) && (s.jansson || !isDigit(c))
	}
	if ok {
		s.at = s.start + len(w)
	} else if s.version >= since.JSONErrorPlaces {
		for i := 0; i < len(w) && s.start+i < len(s.text) && s.text[s.start+i] == w[i]; i++ {
			s.at = min(s.start+i+2, len(s.text))
		}
	}
	return ok
}

// scanNumber takes the rest of a number, or stops before the byte that spoils it.
func (s *scanner) scanNumber() (integer, ok bool) {
	s.at = s.start
	s.accept("-")
	if s.accept("0") {
		if s.jansson && isDigit(s.peek()) {
			return false, false
		}
	} else if !s.skip(isDigit) {
		return false, false
	}
	end := s.at
	if s.accept(".") && !s.skip(isDigit) {
		return false, false
	}
	if s.accept("eE") {
		s.accept("+-")
		return false, s.skip(isDigit)
	}
	return s.at == end, true
}

// scanToken takes the rest of any token, which Jansson quotes when it complains.
func (s *scanner) scanToken() {
	if s.start == len(s.text) {
		return
	}
	switch c := int(s.text[s.start]); {
	case c == '"':
		_, _ = s.string() // the complaint at hand comes first
	case c == '-' || isDigit(c):
		s.scanNumber()
	case isLetter(c):
		s.skip(isLetter)
	default:
		_, size := utf8.DecodeRune(s.text[s.start:])
		s.at = s.start + size
	}
}

// string reads a string whose opening quote has been taken.
func (s *scanner) string() (text []byte, err error) {
	for {
		from := s.at
		s.skip(func(c int) bool { return ' ' <= c && c < utf8.RuneSelf && c != '"' && c != '\\' })
		text = append(text, s.text[from:s.at]...)
		c, size := utf8.DecodeRune(s.text[s.at:])
		switch {
		case size == 0:
			return nil, s.fail(symEndOfFile, "premature end of input")
		case c == '"':
			s.at++
			if s.noNulls && bytes.IndexByte(text, 0) >= 0 {
				return nil, s.fail(symParseError, `\u0000 is not allowed without JSON_ALLOW_NUL`)
			}
			return text, nil
		case c == '\\':
			if c, err = s.escape(); err != nil {
				return nil, err
			}
		case c == '\n':
			return nil, s.failOnNext(symParseError, "unexpected newline")
		case c < ' ':
			return nil, s.failOnNext(symParseError, fmt.Sprintf("control character 0x%x", c))
		case size == 1:
			s.skipBrokenChar()
			return nil, s.failOnNext(symBadUTF8, fmt.Sprintf("unable to decode byte 0x%x", s.peek()))
		default:
			s.at += size
		}
		text = utf8.AppendRune(text, c)
	}
}

// skipBrokenChar goes to the byte at which Emacs 31 finds that a character is none.
func (s *scanner) skipBrokenChar() {
	if s.version < since.JSONErrorPlaces {
		return
	}
	size := min(max(bits.LeadingZeros8(^s.text[s.at]), 2), utf8.UTFMax)
	for s.at++; size > 2 && s.peek()&0xC0 == 0x80; size-- {
		s.at++
	}
}

func (s *scanner) escape() (rune, error) {
	const letters, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if s.at++; s.accept(letters) {
		return rune(meanings[strings.IndexByte(letters, s.text[s.at-1])]), nil
	}
	first, err := s.unit()
	if err != nil || !utf16.IsSurrogate(first) {
		return first, err
	}
	complaint := fmt.Sprintf(`invalid Unicode '\u%04X`, first)
	if first < 0xDC00 {
		if !s.accept(`\`) || s.peek() != 'u' {
			if !s.jansson {
				return 0, s.failOnNext(symBadSurrogate, "")
			}
		} else {
			second, err := s.unit()
			if c := utf16.DecodeRune(first, second); err != nil || c != utf8.RuneError {
				return c, err
			}
			complaint += fmt.Sprintf(`\u%04X`, second)
		}
	}
	for s.jansson && s.peek() != endOfText && !s.accept(`"`) {
		s.at++
	}
	return 0, s.fail(symBadSurrogate, complaint+"'")
}

// unit reads the uXXXX of an escape.
func (s *scanner) unit() (rune, error) {
	ok := s.accept("u")
	for range 4 {
		ok = ok && s.accept("0123456789abcdefABCDEF")
	}
	if !ok {
		if s.jansson && s.peek() != endOfText {
			s.at++
		}
		return 0, s.failOnNext(symBadEscape, "invalid escape")
	}
	n, err := strconv.ParseUint(string(s.text[s.at-4:s.at]), 16, 16)
	return rune(n), err
}

// unexpected complains of the token that has just been started.
func (s *scanner) unexpected(complaint string) error {
	if s.start == len(s.text) {
		return s.fail(symEndOfFile, complaint)
	}
	if s.jansson {
		s.scanToken()
	}
	return s.fail(symParseError, complaint)
}

// failOnNext complains of the next byte, which Emacs's own parser has taken by then.
func (s *scanner) failOnNext(condition lisp.Value, complaint string) error {
	switch {
	case s.jansson:
	case s.peek() == endOfText:
		condition = symEndOfFile
	default:
		s.at++
	}
	return s.fail(condition, complaint)
}

// fail makes an error at the present place. Only Jansson has words for it.
func (s *scanner) fail(condition lisp.Value, complaint string) error {
	read := s.text[:s.at]
	above := read[:bytes.LastIndexByte(s.text[:s.start], '\n')+1]
	line, column := lisp.Int(bytes.Count(above, []byte("\n"))+1), lisp.Int(utf8.RuneCount(read[len(above):]))
	if !s.jansson {
		if s.version >= since.JSONErrorPlaces {
			line, column = lisp.Int(bytes.Count(read, []byte("\n"))+1), lisp.Nil
		}
		return lisp.NewSignal(condition, line, column, lisp.Int(utf8.RuneCount(read)))
	}
	switch token := read[s.start:]; {
	case len(token) == 0:
		complaint += " near end of file"
	case len(token) <= 20:
		complaint += " near '" + string(token) + "'"
	}
	if condition != symEndOfFile && condition != symTrailing {
		condition = symParseError
	}
	return lisp.NewSignal(condition, lisp.Str(complaint), lisp.Str(s.source), line, column, lisp.Int(len(read)))
}
