// Package safetext keeps text from a file from acting on a terminal.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Line escapes the control characters in s, and the bytes that are not UTF-8.
func Line(s string) string { return escape(s, "") }

// Lines is Line, but leaves line ends and tabs alone.
func Lines(s string) string { return escape(s, "\n\t") }

// Expanded is Line for text of a file that starts at a column: a tab becomes spaces,
// up to a multiple of 8 columns.
func Expanded(s string, column int) string {
	const tab = 8
	if !strings.Contains(s, "\t") {
		return Line(s)
	}
	var out strings.Builder
	for i, part := range strings.Split(s, "\t") {
		if part = Line(part); i > 0 {
			part = strings.Repeat(" ", tab-column%tab) + part
		}
		out.WriteString(part)
		column += ansi.StringWidth(part)
	}
	return out.String()
}

func escape(s, keep string) string {
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		c, size := utf8.DecodeRuneInString(s)
		control := unicode.IsControl(c) && !strings.ContainsRune(keep, c) || c > 0xFF && unicode.Is(unicode.Bidi_Control, c)
		switch {
		case size == 1 && (control || c == utf8.RuneError):
			fmt.Fprintf(&out, `\%03o`, s[0])
		case control:
			fmt.Fprintf(&out, `\u%04x`, c)
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}
