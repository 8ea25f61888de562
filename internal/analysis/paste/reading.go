package paste

import (
	"bytes"
	"regexp"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"elcdbg/vm/lisp"
)

// A reading is one guess at what happened to printed byte-code on its way here.
// The text seldom tells, but the verifier rejects nearly every wrong guess.
type reading struct {
	lines lineRepair
	// quoted says that the object was printed inside a string.
	quoted bool
	// carets says that ^G in a code string stands for a control character.
	carets bool
	// widened says that each byte of a code string was taken for a character, and
	// that character encoded.
	widened bool
}

// A lineRepair undoes one way of changing line ends.
type lineRepair struct {
	pattern     *regexp.Regexp // nil for none
	replacement string
	note        string
}

const joined = "its lines were joined"

var (
	crlf      = lineRepair{regexp.MustCompile(`\r\n`), "\n", "its CR LF line ends were undone"}
	continued = lineRepair{regexp.MustCompile(`\\\r?\n`), "", joined} // by Emacs in a terminal
	chopped   = lineRepair{regexp.MustCompile(`\r?\n`), "", joined}
	filled    = lineRepair{regexp.MustCompile(`[ \t]*\r?\n[ \t]*`), " ", joined}

	margin         = regexp.MustCompile(`^(?:(?:> ?)+|;+ ?| {2,}|\t)`)
	marginOnly     = lineRepair{regexp.MustCompile(`\r?\n` + margin.String()[1:] + `?`), "\n", "the margin of its lines was taken off"}
	choppedInQuote = lineRepair{marginOnly.pattern, "", joined}
	filledInQuote  = lineRepair{marginOnly.pattern, " ", joined}
)

// lineRepairs returns the repairs that may suit an object which spans these whole
// lines, the likeliest first.
func lineRepairs(text []byte) []lineRepair {
	lines := bytes.Split(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"))
	broken := lines[:len(lines)-1]
	if len(broken) == 0 {
		return []lineRepair{{}}
	}
	all := func(lines [][]byte, holds func([]byte) bool) bool {
		return !slices.ContainsFunc(lines, func(line []byte) bool { return !holds(line) })
	}
	repairs, joins := []lineRepair{{}, crlf}, []lineRepair{filled, chopped}
	if all(lines[1:], margin.Match) {
		repairs = append(repairs, marginOnly, filledInQuote, choppedInQuote)
	}
	width := len(broken[0])
	if all(broken, func(line []byte) bool { return len(line) == width }) && (len(broken) > 1 || slices.Contains(usualWidths, width)) {
		slices.Reverse(joins)
	}
	if all(broken, func(line []byte) bool { return bytes.HasSuffix(line, []byte(`\`)) }) {
		repairs = append(repairs, continued)
	}
	return append(repairs, joins...)
}

var usualWidths = []int{72, 79, 80, 100, 120, 132}

func (r lineRepair) apply(text []byte) []byte {
	if r.pattern == nil {
		return text
	}
	return r.pattern.ReplaceAllLiteral(text, []byte(r.replacement))
}

// unquote takes one level of backslashes off quotes and backslashes.
var unquote = regexp.MustCompile(`\\(["\\])`)

// notes says what the reading has mended.
func (r reading) notes() (notes []string) {
	if r.lines.note != "" {
		notes = append(notes, r.lines.note)
	}
	if r.carets {
		notes = append(notes, "^G and the like were taken for control characters")
	}
	if r.widened {
		notes = append(notes, "its characters were taken for the bytes that they were made from")
	}
	return notes
}

// isCaret reports whether text starts with a control character as a screen shows it.
func isCaret(text []byte) bool {
	return len(text) > 1 && text[0] == '^' && (text[1] >= '@' && text[1] <= '_' || text[1] == '?') && !plainCaret.Match(text)
}

// plainCaret finds a ^ that is more likely itself: before an escape, or as the
// low byte of a jump's target.
var plainCaret = regexp.MustCompile(`^\^(?:\\[23][0-7][0-7]|\^@)`)

// isEncoded reports whether text is all characters, in UTF-8 or Emacs's extension of it.
func isEncoded(text []byte) bool {
	for len(text) > 0 {
		size := lisp.WellFormedSize(text)
		if size == 0 {
			return false
		}
		text = text[size:]
	}
	return true
}

// appendCode appends the first byte of a code string, spelt so that the reader
// will give it back. It returns how much of text stood for it, and whether that
// was a sign of a byte that is lost.
func (r reading) appendCode(literal, text []byte) (_ []byte, size int, lost bool) {
	b, size := text[0], 1
	switch c, width := utf8.DecodeRune(text); {
	case b == '\\' && len(text) > 1:
		return append(literal, text[:2]...), 2, false
	case r.carets && isCaret(text):
		b, size = text[1]^0x40, 2
	case b < utf8.RuneSelf:
		return append(literal, b), 1, false
	case bytes.HasPrefix(text, []byte("\uFFFD")):
		return literal, width, true
	case !r.widened:
	case width == 1 && len(text) > 1 && lisp.WellFormedSize(text) == 2:
		// Emacs 30 prints an error's data in its inner encoding.
		c, size = lisp.DecodeChar(text)
		b = byte(c)
	case c <= 0xFF:
		b, size = byte(c), width
	case width > 1:
		var ok bool
		if b, ok = charmap.Windows1252.EncodeRune(c); !ok {
			return literal, width, true
		}
		size = width
	}
	return append(literal, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7), size, false
}
