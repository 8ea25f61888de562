// Package breakpoints describes what stops a run: it parses breakpoint
// specifications, matches them against a running machine, and saves them across runs.
package breakpoints

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm/lisp"
)

// Kind is the sort of event that a breakpoint waits for.
type Kind string

// The kinds of breakpoint. Each comment says what Spec.Name holds.
const (
	Entry    Kind = "entry"    // the function that is entered
	Address  Kind = "address"  // the function in which Spec.PC is reached
	Opcode   Kind = "opcode"   // a mnemonic, or a glob of mnemonics
	Line     Kind = "line"     // the source file in which Spec.Line is reached
	Signal   Kind = "signal"   // a condition name, or "" for any
	Throw    Kind = "throw"    // a catch tag, or "" for any
	Mutation Kind = "mutation" // nothing
	Watch    Kind = "watch"    // the variable that is set, bound or unbound
	Change   Kind = "change"   // the expression whose value changes
)

// Everywhere is the Spec.In that covers all code, not only the main file's.
const Everywhere = "*"

// Spec says where and when a breakpoint fires.
type Spec struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	PC   int    `json:"pc,omitempty"`
	Line int    `json:"line,omitempty"`
	In   string `json:"in,omitempty"`  // a function, with its nested lambdas
	Hit  int    `json:"hit,omitempty"` // the first hit that fires; 0 is as 1
	If   string `json:"if,omitempty"`  // a Lisp expression
}

var (
	// A word ends at white space that no backslash protects.
	wordPattern    = regexp.MustCompile(`(?s)(?:\\.?|[^\s\\])+`)
	escapePattern  = regexp.MustCompile(`(?s)\\(.)`)
	addressPattern = regexp.MustCompile(`(?s)^((?:\\.|[^\\])+)\+(\d+)$`)
	linePattern    = regexp.MustCompile(`(?i)^(.+\.el(?:\.gz)?):(\d+)$`)
)

// Parse reads a specification such as "foo+6 in bar hit 2 if (> x 1)".
// Lisp names may hold any character, so defined, which reports whether a
// function of some name exists, settles what could be read in two ways.
func Parse(text string, defined func(name string) bool) (Spec, error) {
	if expr, ok := strings.CutPrefix(strings.TrimSpace(text), "change:"); ok && !defined(wordPattern.FindString(text)) {
		return parseChange(expr, defined)
	}
	target, rest := cutName(text, defined, "in", "hit", "if")
	if target == "" {
		return Spec{}, errors.New("a breakpoint needs a place, such as NAME, NAME+PC or op:MNEMONIC")
	}
	spec, err := parseTarget(target, defined)
	if err != nil {
		return Spec{}, err
	}
	return spec, spec.parseClauses(rest, defined)
}

// ParseWatch reads a variable's name, or else an expression in parentheses, and the
// clauses that Parse allows.
func ParseWatch(text string, defined func(name string) bool) (Spec, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "(") {
		return parseChange(text, defined)
	}
	name, rest := cutName(text, func(string) bool { return false }, "in", "hit", "if")
	if name == "" {
		return Spec{}, errors.New("watch needs the name of a variable")
	}
	spec := Spec{Kind: Watch, Name: unescape(name)}
	return spec, spec.parseClauses(rest, defined)
}

func parseChange(text string, defined func(string) bool) (Spec, error) {
	const anyVersion = 30
	reader := lisp.NewReader(lisp.NewHeap(anyVersion), []byte(text))
	if _, err := reader.Read(); err != nil {
		return Spec{}, errors.New(`a whole expression must follow "change:"`)
	}
	spec := Spec{Kind: Change, Name: strings.TrimSpace(text[:reader.Offset()])}
	return spec, spec.parseClauses(strings.TrimSpace(text[reader.Offset():]), defined)
}

// cutName splits text before the first keyword that is no part of a name.
func cutName(text string, defined func(string) bool, keywords ...string) (name, rest string) {
	text = strings.TrimLeft(text, " \t")
	words := wordPattern.FindAllStringIndex(text, -1)
	end := 0
	for i, w := range words {
		next := ""
		if i+1 < len(words) {
			next = text[words[i+1][0]:words[i+1][1]]
		}
		if next != "" && !slices.Contains(keywords, next) {
			continue
		}
		if end == 0 || defined(strings.TrimPrefix(text[:w[1]], "fn:")) {
			end = w[1]
		}
	}
	return text[:end], strings.TrimSpace(text[end:])
}

func parseTarget(target string, defined func(string) bool) (Spec, error) {
	prefix, rest, hasColon := strings.Cut(target, ":")
	switch {
	case hasColon && rest == "" && slices.Contains([]string{"fn", "op", "signal", "throw"}, prefix):
		return Spec{}, fmt.Errorf("a name must follow %q", target)
	case hasColon && prefix == "fn":
		return Spec{Kind: Entry, Name: functionName(rest, defined)}, nil
	case hasColon && prefix == "op":
		if _, err := path.Match(rest, ""); err != nil {
			return Spec{}, fmt.Errorf("%q is not a well-formed glob", rest)
		}
		return Spec{Kind: Opcode, Name: rest}, nil
	case prefix == "signal" || prefix == "throw":
		return Spec{Kind: Kind(prefix), Name: unescape(rest)}, nil
	case target == "mutation":
		return Spec{Kind: Mutation}, nil
	}
	name := functionName(target, defined)
	if defined(name) {
		return Spec{Kind: Entry, Name: name}, nil
	}
	if m := linePattern.FindStringSubmatch(target); m != nil {
		line, err := positive("a line number", m[2])
		return Spec{Kind: Line, Name: m[1], Line: line}, err
	}
	if m := addressPattern.FindStringSubmatch(target); m != nil {
		pc, err := strconv.Atoi(m[2])
		if err != nil {
			return Spec{}, fmt.Errorf("pc %s is too large", m[2])
		}
		return Spec{Kind: Address, Name: functionName(m[1], defined), PC: pc}, nil
	}
	return Spec{Kind: Entry, Name: name}, nil
}

func (s *Spec) parseClauses(text string, defined func(string) bool) (err error) {
	if rest, ok := cutKeyword(text, "in"); ok {
		var name string
		if name, text = cutName(rest, defined, "hit", "if"); name == "" {
			return errors.New(`"in" needs the name of a function, or *`)
		}
		s.In = functionName(name, defined)
	}
	if rest, ok := cutKeyword(text, "hit"); ok {
		count := wordPattern.FindString(rest)
		if s.Hit, err = positive(`the count after "hit"`, count); err != nil {
			return err
		}
		text = strings.TrimSpace(rest[len(count):])
	}
	if rest, ok := cutKeyword(text, "if"); ok {
		if s.If, text = rest, ""; rest == "" {
			return errors.New(`"if" needs an expression`)
		}
	}
	if text != "" {
		return fmt.Errorf("unexpected %q: the order is PLACE [in FUNCTION] [hit N] [if EXPR]", text)
	}
	return nil
}

func cutKeyword(text, keyword string) (rest string, ok bool) {
	if wordPattern.FindString(text) != keyword {
		return "", false
	}
	return strings.TrimSpace(text[len(keyword):]), true
}

func positive(what, digits string) (int, error) {
	n, err := strconv.Atoi(digits)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s must be 1 or more, not %q", what, digits)
	}
	return n, nil
}

// functionName accepts a name both as it is and as prin1 would escape it.
func functionName(text string, defined func(string) bool) string {
	if defined(text) {
		return text
	}
	return unescape(text)
}

func unescape(text string) string { return escapePattern.ReplaceAllString(text, "$1") }

// String spells the specification as a user would type it.
func (s Spec) String() string {
	text := s.place()
	if s.In != "" {
		text += " in " + s.In
	}
	if s.Hit > 0 {
		text += " hit " + strconv.Itoa(s.Hit)
	}
	if s.If != "" {
		text += " if " + s.If
	}
	return text
}

func (s Spec) place() string {
	switch s.Kind {
	case Entry:
		plain, err := parseTarget(s.Name, func(string) bool { return false })
		if err != nil || plain.Kind != Entry {
			return "fn:" + s.Name
		}
		return s.Name
	case Address:
		return fmt.Sprintf("%s+%d", s.Name, s.PC)
	case Opcode:
		return "op:" + s.Name
	case Line:
		return fmt.Sprintf("%s:%d", s.Name, s.Line)
	case Watch:
		return "watch " + s.Name
	}
	if s.Name == "" {
		return string(s.Kind)
	}
	return string(s.Kind) + ":" + s.Name
}

// MatchesOpcode reports whether s is an opcode breakpoint on mnemonic.
func (s Spec) MatchesOpcode(mnemonic string) bool {
	matched, _ := path.Match(s.Name, mnemonic) // Parse has checked the pattern.
	return s.Kind == Opcode && matched
}
