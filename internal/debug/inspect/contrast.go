package inspect

import (
	"strings"
	"unicode/utf8"

	"elcdbg/internal/base/phrase"
	"elcdbg/vm/lisp"
)

// Spell prints a value for Contrast: far enough to show most changes, and with the
// entries of a table.
func (p *Program) Spell(v lisp.Value) string {
	const most = 1 << 20
	if table := v.HashTable(); table != nil {
		var entries lisp.ListBuilder
		for key, value := range table.All {
			entries.Add(lisp.List(key, value))
		}
		return "#<table " + strings.TrimPrefix(p.M.Preview(entries.List(), most), "nil") + ">"
	}
	return p.PreviewUpTo(v, most)
}

// Contrast returns two printed values, each cut down to what lies around their difference.
func Contrast(a, b string) (string, string) {
	const whole, context = 70, 24
	if max(len(a), len(b)) <= whole {
		return a, b
	}
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	from := max(0, head-context)
	if space := strings.IndexByte(a[from:head], ' '); from > 0 && space >= 0 {
		from += space + 1
	}
	cut := func(s string) string {
		start, end := from, min(len(s), len(s)-tail+context, from+2*whole)
		for start < end && !utf8.RuneStart(s[start]) {
			start++
		}
		return phrase.When(start > 0, "…") + strings.ToValidUTF8(s[start:end], "") + phrase.When(end < len(s), "…")
	}
	return cut(a), cut(b)
}
