package regex

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"elcdbg/vm/lisp"
)

var errTired = errors.New("out of polls")

// plainContext has letters and digits as words, and allows so many polls.
type plainContext struct{ polls int }

func (*plainContext) SyntaxAt(c rune, _ int) Syntax {
	if unicode.IsLetter(c) || unicode.IsDigit(c) {
		return Word
	}
	return Punctuation
}
func (*plainContext) InClass(c rune, classes Class) bool {
	return classes&ClassAlpha != 0 && unicode.IsLetter(c)
}
func (*plainContext) HasCategory(_, _ rune) bool { return false }
func (*plainContext) SplitsWords(_, _ rune) bool { return false }
func (x *plainContext) Poll() error {
	if x.polls--; x.polls < 0 {
		return errTired
	}
	return nil
}

func matcherFor(subject string, polls int) *Matcher {
	text := lisp.AppendDecoded(nil, []byte(subject))
	return &Matcher{Text: text, Limit: len(text), Point: -1, Context: &plainContext{polls}}
}

func mustCompile(t testing.TB, pattern string) *Regexp {
	t.Helper()
	re, err := Compile([]rune(pattern), nil, Options{Multibyte: true})
	if err != nil {
		t.Fatal(err)
	}
	return re
}

// Where the two languages meet, Go's matcher is a second opinion. The forms
// under testdata compare the rest with Emacs.
func TestAgreesWithGo(t *testing.T) {
	toEmacs := strings.NewReplacer("(", `\(`, ")", `\)`, "|", `\|`, "{", `\{`, "}", `\}`)
	for _, pattern := range []string{
		"(a|ab)(c|bcd)", "(é+)(.*?)d$", "^[^a]*(b{1,2})", "(?:a(b)?)+c", "(.*)(.+)é", "x|", "(ab){2,}",
	} {
		re, other := mustCompile(t, toEmacs.Replace(pattern)), regexp.MustCompile("(?m)"+pattern)
		for _, subject := range []string{"", "abcd", "ééabbd\nbb", "ababac é", "x\nébé"} {
			m := matcherFor(subject, 0)
			var got []int
			if found, _ := m.Forward(re, 0); found {
				got = m.Groups()
			}
			if want := other.FindStringSubmatchIndex(subject); !slices.Equal(got, want) {
				t.Errorf("%s in %q: got %v, want %v", pattern, subject, got, want)
			}
		}
	}
}

func TestRunawayMatchesEnd(t *testing.T) {
	for _, c := range []struct {
		pattern string
		length  int
		want    error
	}{
		{`\(a*\)*b`, 100, errTired},
		{`.*b`, 100_000, errTired},
		{`\(?:\(?:\(?:\)\{9999\}\)\{9999\}\)\{9999\}`, 0, ErrStackOverflow},
		{`\(a\|b\)*`, 1_000_000, ErrStackOverflow},
	} {
		if _, err := matcherFor(strings.Repeat("a", c.length), 20).Forward(mustCompile(t, c.pattern), 0); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.pattern, err, c.want)
		}
	}
}

func TestHugePatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{strings.Repeat(`\(`, 1e6), "a" + strings.Repeat(`\{2\}`, 1e4), strings.Repeat(".", 1e6)} {
		if _, err := Compile([]rune(pattern), nil, Options{}); !errors.Is(err, errTooBig) {
			t.Errorf("%.10s...: got %v", pattern, err)
		}
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	re, m := mustCompile(t, `\(GET\|POST\) /\([a-z]+\)/.*\b\([0-9]+\)`), matcherFor("x GET /item/12?q=é 200", 0)
	if n := testing.AllocsPerRun(10, func() { _, _ = m.Forward(re, 0) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// FuzzSearch checks that no input panics, and that the short cuts of a search
// find what trying every position finds.
func FuzzSearch(f *testing.F) {
	f.Add(`\(a*\|é\)+?\1\{1,2\}$`, "aéé\n", false, false)
	f.Add(`^\_<[^[:alpha:]b-y]\s.\b`, "\n1.a\xff", true, false)
	f.Add(`\(?2:A \)*\|\'`, "a a ", true, true)
	fold := NewFold(func(c rune) rune {
		least := c
		for v := unicode.SimpleFold(c); v != c; v = unicode.SimpleFold(v) {
			least = min(least, v)
		}
		return least
	}, unicode.SimpleFold)
	f.Fuzz(func(t *testing.T, pattern, subject string, folding, longest bool) {
		options := Options{Multibyte: true, Longest: longest}
		if folding {
			options.Fold = fold
		}
		re, err := Compile([]rune(pattern), []rune(" +"), options)
		if err != nil {
			return
		}
		m := matcherFor(subject, 4)
		found, err := m.Forward(re, 0)
		got := slices.Clone(m.Groups())
		for pos := 0; pos <= m.Limit && err == nil; pos++ {
			if pos < m.Limit && !lisp.IsCharStart(m.Text[pos]) {
				continue
			}
			m.prepare(re)
			var here bool
			if here, err = m.attempt(pos); here {
				if !found || !slices.Equal(got, m.Groups()) {
					t.Fatalf("search gave %v %v, but %v matches", found, got, m.Groups())
				}
				return
			}
		}
		if found && err == nil {
			t.Fatalf("search gave %v, but nothing matches", got)
		}
	})
}

func BenchmarkLogLine(b *testing.B) {
	re := mustCompile(b, `\(GET\|POST\) /\([a-z]+\)/\([0-9]+\)`)
	m := matcherFor("2020-01-17 host512 GET /item/512?q=x 200", 0)
	for b.Loop() {
		_, _ = m.Forward(re, 0)
	}
}
