package casing

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/primitives/internal/editing/regex"
	"elcdbg/vm/primitives/internal/editing/syntax"
)

// Case is a way to change the case of text.
type Case int

// The ways to change case. For one character, Capital means title case.
const (
	Unchanged Case = iota
	Upper
	Lower
	Capital  // the first letter of each word up, the others down
	Initials // the first letter of each word up, the others as they are
)

const factTables = "casing-tables"

var (
	symSymbolsAsWords = lisp.Known("case-symbols-as-words")
	symCharOrStringP  = lisp.Known("char-or-string-p")
)

// unicodeTables holds what a case table cannot. Without Emacs all are nil, and
// Go's libraries answer.
type unicodeTables struct {
	title *lisp.CharTable
	// special gives, for each Case, the characters that become several.
	special [Capital + 1]*lisp.CharTable
}

var tables = vm.NewState(func(m *vm.Machine) *unicodeTables {
	t := new(unicodeTables)
	if all, ok := m.Fact(factTables); ok {
		t.title = all.Slots()[0].CharTable()
		for to := Upper; to <= Capital; to++ {
			t.special[to] = all.Slots()[to].CharTable()
		}
	}
	return t
})

// expansion returns the text that c becomes if that is not one character.
func (t *unicodeTables) expansion(c rune, to Case) []byte {
	if t.special[to] != nil {
		if s := t.special[to].Get(c).Str(); s != nil {
			return s.MultibyteBytes()
		}
		return nil
	}
	caser := [...]func(language.Tag, ...cases.Option) cases.Caser{Upper: cases.Upper, Lower: cases.Lower, Capital: cases.Title}[to]
	if text := caser(language.Und).String(string(c)); utf8.RuneCountInString(text) > 1 {
		return []byte(text)
	}
	return nil
}

// titleCase returns the title case of c, where Unicode gives one.
func (t *unicodeTables) titleCase(c rune) (rune, bool) {
	if t.title == nil {
		return unicode.ToTitle(c), unicode.ToTitle(c) != c
	}
	v := t.title.Get(c)
	return rune(v.Int()), v.IsChar()
}

// WordTest returns a test of whether a character is part of a word, as far as
// case is concerned.
func WordTest(m *vm.Machine) func(rune) bool {
	symbols := m.Value(symSymbolsAsWords).IsTrue()
	return func(c rune) bool {
		class, _ := syntax.Of(m, c)
		return class == regex.Word || symbols && class == regex.Symbol
	}
}

// converter changes the characters of a text one after another.
type converter struct {
	m        *vm.Machine
	cases    chars.Cases
	to       Case
	inBuffer bool
	isWord   func(rune) bool // nil where words do not matter
	inWord   bool
}

func newConverter(m *vm.Machine, to Case) converter {
	v := converter{m: m, cases: chars.CurrentCases(m), to: to}
	if to >= Capital {
		v.isWord = WordTest(m)
	}
	return v
}

// step notes that c comes next, and returns the case to give it.
func (v *converter) step(c rune) Case {
	if v.isWord == nil {
		return v.to
	}
	wasInWord := v.inWord
	if v.inWord = v.isWord(c); v.inWord && !wasInWord && v.inBuffer {
		_, prefix := syntax.Of(v.m, c)
		v.inWord = !prefix
	}
	switch {
	case !wasInWord:
		return Capital
	case v.to == Capital:
		return Lower
	}
	return Unchanged
}

// single returns the one character that c becomes.
func (v *converter) single(c rune, to Case) rune {
	switch to {
	case Unchanged:
		return c
	case Lower:
		return v.cases.Lower(c)
	case Capital:
		if title, ok := tables.Of(v.m).titleCase(c); ok {
			return title
		}
	}
	return v.cases.Upper(c)
}

// appendChar appends what the character at an offset of multibyte text becomes,
// and returns the offset of the next.
func (v *converter) appendChar(out, text []byte, offset int) ([]byte, int) {
	c, size := lisp.DecodeChar(text[offset:])
	to, next := v.step(c), offset+size
	if c >= utf8.RuneSelf && to != Unchanged {
		if several := tables.Of(v.m).expansion(c, to); several != nil {
			return append(out, several...), next
		}
		if c == 'Σ' && to == Lower && v.endsWord(text[:offset], text[next:]) {
			return append(out, "ς"...), next
		}
	}
	return lisp.AppendChar(out, v.single(c, to)), next
}

// endsWord tells whether the letter between two texts is the last of several in a word.
func (v *converter) endsWord(before, after []byte) bool {
	isWord := WordTest(v.m)
	if len(after) > 0 {
		if c, _ := lisp.DecodeChar(after); isWord(c) {
			return false
		}
	}
	if len(before) == 0 {
		return false
	}
	c, _ := lisp.DecodeLastChar(before)
	return isWord(c)
}

// convertBytes converts unibyte text, in which only ASCII has case.
func (v *converter) convertBytes(text []byte) []byte {
	out := make([]byte, len(text))
	for i, b := range text {
		c := lisp.ByteToChar(b)
		to := v.step(c)
		switch cased := v.single(c, to); {
		case cased <= unicode.MaxLatin1 || b >= utf8.RuneSelf:
			out[i] = byte(cased)
		case to == Lower: // a table such as the Turkish leads out of the range of bytes
			out[i] = byte(unicode.ToLower(c))
		default:
			out[i] = byte(unicode.ToUpper(c))
		}
	}
	return out
}

// String returns s in another case. As in Emacs, only a unibyte string keeps its
// properties.
func String(m *vm.Machine, s *lisp.String, to Case) *lisp.String {
	v, text := newConverter(m, to), s.Bytes()
	if !s.Multibyte() {
		return lisp.NewString(v.convertBytes(text), false).WithSpans(strings.AppendSpans(nil, s, 0, s.Len(), 0))
	}
	out := make([]byte, 0, len(text))
	for offset := 0; offset < len(text); {
		out, offset = v.appendChar(out, text, offset)
	}
	return lisp.NewString(out, true)
}

func onObject(to Case) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		switch {
		case a[0].IsString():
			return String(m, a[0].Str(), to).Value(), nil
		case !a[0].IsNatural():
			return lisp.Nil, lisp.WrongType(symCharOrStringP, a[0])
		case a[0].Int() > chars.Modifiers:
			return a[0], nil
		}
		c := rune(a[0].Int() &^ chars.Modifiers)
		if utf8.RuneSelf <= c && c <= unicode.MaxLatin1 && !m.Buffer().Multibyte() {
			return a[0], nil // a byte, which has no case
		}
		v := converter{m: m, cases: chars.CurrentCases(m)}
		return lisp.Int(int(v.single(c, min(to, Capital))) | a[0].Int()&chars.Modifiers), nil
	}
}
