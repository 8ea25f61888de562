package disasm

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"elcdbg/vm/lisp"
)

// shape is what an integer descriptor says. It is zero for any other.
type shape struct {
	required, positional int
	rest                 bool
}

func (c Code) shape() shape {
	if !c.Args.IsNatural() {
		return shape{}
	}
	const mostPositional = 1 << 16 // no call can pass more
	d := c.Args.Int()
	return shape{required: d & 127, positional: min(d>>8, mostPositional), rest: d&128 != 0}
}

func (s shape) slots() int {
	if s.rest {
		return s.positional + 1
	}
	return s.positional
}

// ArgNames returns the name of each stack slot that an argument fills: none if
// the arguments are bound dynamically. Names survive compilation only in the last
// line of doc, "(fn A &optional B)"; where that gives none they are arg1 to rest.
func (c Code) ArgNames(doc string) []string {
	s := c.shape()
	names := s.inventedNames()
	positional, rest, whole := usageNames(doc)
	if whole && !s.rest && len(positional) != s.positional {
		return names // the line describes some other convention
	}
	copy(names[:s.positional], positional)
	if s.rest && rest != "" && len(positional) == s.positional {
		names[s.positional] = rest
	}
	return names
}

// Arity returns the fewest and the most arguments that a function with an integer
// descriptor takes. The most is lisp.Many after &rest.
func (c Code) Arity() (fewest, most int) {
	s := c.shape()
	if s.rest {
		return s.required, lisp.Many
	}
	return s.required, s.positional
}

func (s shape) inventedNames() []string {
	names := make([]string, s.positional, s.slots())
	for i := range names {
		names[i] = "arg" + strconv.Itoa(i+1)
	}
	if s.rest {
		names = append(names, "rest")
	}
	return names
}

// Signature returns the argument list, as in "(a &optional b &rest c)".
func (c Code) Signature(doc string) string {
	if c.Args.IsFixnum() {
		return c.shape().signature(c.ArgNames(doc))
	}
	var names []string
	for name := range c.Args.Items {
		names = append(names, name.Name())
	}
	return "(" + strings.Join(names, " ") + ")"
}

func (s shape) signature(names []string) string {
	if s.rest {
		names = slices.Insert(names, s.positional, "&rest")
	}
	if s.required < s.positional {
		names = slices.Insert(names, s.required, "&optional")
	}
	return "(" + strings.Join(names, " ") + ")"
}

// SplitDoc separates a doc string's text from the words of its usage line.
func SplitDoc(doc string) (text, usage string) {
	const opening = "\n\n(fn"
	i := strings.LastIndex(doc, opening)
	if i < 0 {
		return doc, ""
	}
	usage = doc[i+len(opening):]
	if !strings.HasSuffix(usage, ")") || usage[0] != ' ' && usage != ")" {
		return doc, ""
	}
	return doc[:i], strings.TrimSpace(usage[:len(usage)-1])
}

// usageNames reads the plain names at the start of doc's usage line, and reports
// whether they are the whole of it.
func usageNames(doc string) (positional []string, rest string, whole bool) {
	_, usage := SplitDoc(doc)
	inRest := false
	for word := range strings.FieldsSeq(strings.ToLower(usage)) {
		name, repeated := strings.CutSuffix(word, "...")
		switch {
		case word == "&optional":
		case word == "&rest" || word == "&body":
			inRest = true
		case name == "" || strings.ContainsAny(name, `&()[]\'"`) || strings.ContainsFunc(name, unicode.IsControl):
			return positional, "", false
		case inRest || repeated:
			return positional, name, false
		default:
			positional = append(positional, name)
		}
	}
	return positional, "", true
}
