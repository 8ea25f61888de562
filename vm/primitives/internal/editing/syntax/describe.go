package syntax

import (
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
)

var symSubstituteKeys = lisp.Known("substitute-command-keys")

var classNames = [spent]string{
	"whitespace", "punctuation", "word", "symbol", "open", "close", "prefix", "string", "math",
	"escape", "charquote", "comment", "endcomment", "inherit", "comment fence", "string fence",
}

var flagMeanings = []struct {
	flag descriptor
	text string
}{
	{opensFirst, ",\n\t  is the first character of a comment-start sequence"},
	{opensSecond, ",\n\t  is the second character of a comment-start sequence"},
	{closesFirst, ",\n\t  is the first character of a comment-end sequence"},
	{closesSecond, ",\n\t  is the second character of a comment-end sequence"},
	{styleB, " (comment style b)"},
	{styleC, " (comment style c)"},
	{nestable, " (nestable)"},
}

func describeSyntaxValue(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	entry := a[0]
	err := buffers.Insert(m, lisp.Str(describe(entry)).Str())
	if err != nil || !descriptorOf(entry).has(prefixFlag) {
		return entry, err
	}
	note, err := m.Call(symSubstituteKeys, lisp.Str(",\n\t  is a prefix character for `backward-prefix-chars'"))
	if err == nil && note.IsString() {
		err = buffers.Insert(m, note.Str())
	}
	return entry, err
}

func describe(entry lisp.Value) string {
	d, partner := descriptorOf(entry), entry.Cdr()
	switch {
	case entry.IsNil():
		return "default"
	case entry.CharTable() != nil:
		return "deeper char-table ..."
	case !entry.Car().IsFixnum(), partner.IsTrue() && !partner.IsChar(), d.class() >= spent.class():
		return "invalid"
	}
	other, matches := " ", ""
	if partner.IsTrue() {
		other = string(lisp.AppendChar(nil, rune(partner.Int())))
		matches = ", matches " + other
	}
	var text strings.Builder
	text.WriteString(regex.Designators[d.class():d.class()+1] + other)
	for _, letter := range "1234pbcn" {
		if d.has(opensFirst << strings.IndexRune(flagLetters, letter)) {
			text.WriteRune(letter)
		}
	}
	text.WriteString("\twhich means: " + classNames[d.class()] + matches)
	for _, meaning := range flagMeanings {
		if d.has(meaning.flag) {
			text.WriteString(meaning.text)
		}
	}
	return text.String()
}
