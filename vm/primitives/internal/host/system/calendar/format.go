// Package calendar formats times as format-time-string does, and finds the time
// zone that a TZ rule stands for.
package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxWidth bounds how far padding may stretch the text.
const maxWidth = 1 << 20

// ErrTooWide is the error for padding beyond that.
var ErrTooWide = errors.New("field too wide")

// A directive is one %-sequence of a format.
type directive struct {
	pad         byte // one of _ - 0 +, or zero for the field's own padding
	upper, swap bool
	width       int // -1 if not given
	colons      int
	verb        byte
}

// Format expands the %-sequences of format, in the C locale.
func Format(format string, t time.Time) (string, error) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(format, "%")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		d, size := parseDirective(after)
		if d.width > maxWidth-out.Len() {
			return "", ErrTooWide
		}
		field, ok := d.expand(t)
		if !ok {
			field = d.text("%" + after[:size])
		}
		out.WriteString(field)
		format = after[size:]
	}
}

func parseDirective(s string) (d directive, size int) {
	rest := strings.TrimLeft(s, "_-0+^#")
	for _, flag := range []byte(s[:len(s)-len(rest)]) {
		switch flag {
		case '^':
			d.upper = true
		case '#':
			d.swap = true
		default:
			d.pad = flag
		}
	}
	d.width = -1
	if after := strings.TrimLeft(rest, "0123456789"); after != rest {
		d.width, _ = strconv.Atoi(rest[:len(rest)-len(after)]) // too many digits give the largest int
		rest = after
	}
	if strings.HasPrefix(rest, "E") || strings.HasPrefix(rest, "O") {
		rest = rest[1:] // the C locale has no other eras or digits
	}
	if after := strings.TrimLeft(rest, ":"); strings.HasPrefix(after, "z") {
		d.colons, rest = len(rest)-len(after), after
	}
	if rest != "" {
		d.verb, rest = rest[0], rest[1:]
	}
	return d, len(s) - len(rest)
}

var shorthands = map[byte]string{
	'c': "%a %b %e %H:%M:%S %Y", 'D': "%m/%d/%y", 'x': "%m/%d/%y",
	'r': "%I:%M:%S %p", 'R': "%H:%M", 'T': "%H:%M:%S", 'X': "%H:%M:%S",
	'n': "\n", 't': "\t",
}

func (d directive) expand(t time.Time) (string, bool) {
	if format, ok := shorthands[d.verb]; ok {
		s, _ := Format(format, t) // these have no widths
		return d.text(s), true
	}
	if n, digits, pad := numericField(d.verb, t); digits > 0 {
		return d.number(n, digits, pad), true
	}
	isoYear, _ := t.ISOWeek()
	switch d.verb {
	case '%':
		return d.text("%"), true
	case 'a', 'A', 'b', 'h', 'B':
		d.upper = d.upper || d.swap
		return d.text(t.Format(map[byte]string{'a': "Mon", 'A': "Monday", 'b': "Jan", 'h': "Jan", 'B': "January"}[d.verb])), true
	case 'p', 'P', 'Z':
		s, _ := t.Zone()
		if d.verb != 'Z' {
			s = t.Format("PM")
		}
		if d.swap || d.verb == 'P' {
			s, d.upper = strings.ToLower(s), false
		}
		return d.text(s), true
	case 'Y':
		return d.year(t.Year(), 4), true
	case 'G':
		return d.year(isoYear, 4), true
	case 'C':
		if -100 < t.Year() && t.Year() < 0 {
			return d.signed("-", "0", 2, '0'), true
		}
		return d.year(t.Year()/100, 2), true
	case 'y':
		return d.year(abs(t.Year()%100), 2), true
	case 'g':
		return d.year(abs(isoYear%100), 2), true
	case 'F':
		if d.pad == 0 && d.width < 0 {
			d.pad, d.width = '+', 10
		}
		d.width = max(d.width-6, 0)
		return d.year(t.Year(), 4) + t.Format("-01-02"), true
	case 'N':
		return d.fraction(t.Nanosecond()), true
	case 'z':
		return d.offset(t), d.colons <= 3
	}
	return "", false
}

// numericField gives a field's value, with its usual width and padding.
func numericField(verb byte, t time.Time) (n, digits int, pad byte) {
	weekday, day := int(t.Weekday()), t.YearDay()-1
	pad = '0'
	if verb == 'e' || verb == 'k' || verb == 'l' {
		pad = '_'
	}
	switch verb {
	case 'd', 'e':
		return t.Day(), 2, pad
	case 'H', 'k':
		return t.Hour(), 2, pad
	case 'I', 'l':
		return (t.Hour()+11)%12 + 1, 2, pad
	case 'j':
		return day + 1, 3, pad
	case 'm':
		return int(t.Month()), 2, pad
	case 'M':
		return t.Minute(), 2, pad
	case 'q':
		return (int(t.Month()) + 2) / 3, 1, pad
	case 's':
		return int(t.Unix()), 1, pad
	case 'S':
		return t.Second(), 2, pad
	case 'u':
		return (weekday+6)%7 + 1, 1, pad
	case 'w':
		return weekday, 1, pad
	case 'U':
		return (day - weekday + 7) / 7, 2, pad
	case 'W':
		return (day - (weekday+6)%7 + 7) / 7, 2, pad
	case 'V':
		_, week := t.ISOWeek()
		return week, 2, pad
	}
	return 0, 0, 0
}

func abs(n int) int { return max(n, -n) }

func repeat(s string, n int) string { return strings.Repeat(s, max(n, 0)) }

func (d directive) text(s string) string {
	if d.upper {
		s = strings.ToUpper(s)
	}
	switch d.pad {
	case '-':
		return s
	case '0', '+':
		return repeat("0", d.width-len(s)) + s
	}
	return repeat(" ", d.width-len(s)) + s
}

func (d directive) number(n, digits int, pad byte) string {
	sign := ""
	if n < 0 {
		sign = "-"
	}
	return d.signed(sign, strconv.Itoa(abs(n)), digits, pad)
}

func (d directive) signed(sign, digits string, width int, pad byte) string {
	if d.width >= 0 {
		width = d.width
	}
	missing := width - len(sign) - len(digits)
	switch cmp.Or(d.pad, pad) {
	case '-':
		return sign + digits
	case '_':
		return repeat(" ", missing) + sign + digits
	}
	return sign + repeat("0", missing) + digits
}

// year is number, except that the + flag signs a year that is longer than usual.
func (d directive) year(n, digits int) string {
	if s := strconv.Itoa(n); d.pad == '+' && n >= 0 && max(len(s), d.width) > digits {
		return d.signed("+", s, digits, '0')
	}
	return d.number(n, digits, '0')
}

func (d directive) fraction(nanoseconds int) string {
	if d.width <= 0 {
		d.width = 9
	}
	digits := fmt.Sprintf("%09d", nanoseconds)[:min(d.width, 9)]
	digits = digits[:1] + strings.TrimRight(digits[1:], "0")
	switch d.pad {
	case '-':
		return digits
	case '_':
		return digits + repeat(" ", d.width-len(digits))
	}
	return digits + repeat("0", d.width-len(digits))
}

func (d directive) offset(t time.Time) string {
	name, offset := t.Zone()
	sign := "+"
	if offset < 0 || offset == 0 && strings.HasPrefix(name, "-") {
		sign, offset = "-", -offset
	}
	h, m, s := offset/3600, offset/60%60, offset%60
	switch {
	case d.colons == 0:
		return d.signed(sign, strconv.Itoa(h*100+m), 5, '0')
	case d.colons == 2, d.colons == 3 && s != 0:
		return d.signed(sign, fmt.Sprintf("%d:%02d:%02d", h, m, s), 9, '0')
	case d.colons == 1, m != 0:
		return d.signed(sign, fmt.Sprintf("%d:%02d", h, m), 6, '0')
	}
	return d.signed(sign, strconv.Itoa(h), 3, '0')
}
