// Package regex matches Emacs's regular expressions against text in Emacs's
// internal encoding.
//
// A pattern is parsed to a tree, and the tree compiled to a program for a
// backtracking matcher. What depends on the current buffer (syntax, categories)
// is asked of a Context while matching, so a program stays valid when those
// tables change.
package regex

import "errors"

// SyntaxError is a fault in a pattern, in the words of Emacs.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

const (
	errOpenGroup    SyntaxError = `Unmatched ( or \(`
	errCloseGroup   SyntaxError = `Unmatched ) or \)`
	errOpenSet      SyntaxError = "Unmatched [ or [^"
	errOpenInterval SyntaxError = `Unmatched \{`
	errInterval     SyntaxError = `Invalid content of \{\}`
	errBackslash    SyntaxError = "Trailing backslash"
	errBackref      SyntaxError = "Invalid back reference"
	errClass        SyntaxError = "Invalid character class name"
	errPremature    SyntaxError = "Premature end of regular expression"
	errInvalid      SyntaxError = "Invalid regular expression"
	errTooBig       SyntaxError = "Regular expression too big"
)

var (
	// ErrStackOverflow ends a match that keeps too many choices open.
	ErrStackOverflow = errors.New("backtracking stack overflow")
	// ErrSyntaxPending ends a search whose Context answered SyntaxPending.
	// The search can be taken up again at Matcher.Attempt.
	ErrSyntaxPending = errors.New("syntax is not known yet")
)

// Options select how a pattern is compiled.
type Options struct {
	// Fold, unless nil, makes matching ignore case.
	Fold *Fold
	// Multibyte tells that the subjects will be multibyte.
	Multibyte bool
	// Longest asks for the longest match, as POSIX does, not the first.
	Longest bool
	// Literal makes every character of the pattern stand for itself.
	Literal bool
	// WeakAnchors makes a repetition that follows \b, \B, \` or \' reach back
	// to the previous item as well, as it did before Emacs 30.
	WeakAnchors bool
}

// Context answers the questions that depend on the current buffer.
type Context interface {
	// SyntaxAt returns the syntax class of c, which is at offset pos of the
	// text, or SyntaxPending.
	SyntaxAt(c rune, pos int) Syntax
	// InClass tells whether c is in one of the classes. It is not asked what
	// Class.HasASCII can answer.
	InClass(c rune, classes Class) bool
	// HasCategory tells whether c has the category with the given mnemonic.
	HasCategory(c, category rune) bool
	// SplitsWords tells whether two adjacent word constituents belong to
	// different words.
	SplitsWords(before, after rune) bool
	// Poll is called now and then; an error ends the search. It may replace
	// Matcher.Text with the same text in another place.
	Poll() error
}

// Regexp is a compiled pattern. It is never changed after Compile.
type Regexp struct {
	Options
	program  []inst
	groups   int
	counters int

	// What lets a search skip the positions where no match can start.
	anchor anchor
	prefix []byte
	starts [256]bool
	empty  bool // a match may start at the end of the text

	usesCategories bool
}

// Compile compiles a pattern. Unless spaces is nil, it replaces each run of
// spaces in the pattern, as `search-spaces-regexp' does. The error is a
// SyntaxError.
func Compile(pattern, spaces []rune, options Options) (*Regexp, error) {
	if options.Literal {
		return compileLiteral(pattern, options), nil
	}
	p := parser{Options: options, input: pattern, spaces: spaces}
	tree, err := p.parse()
	if err != nil {
		return nil, err
	}
	re := &Regexp{Options: options, groups: min(p.groups, maxGroup) + 1, usesCategories: p.usesCategories}
	re.compile(tree)
	return re, nil
}

// UsesCategories tells whether the pattern has a \c or \C.
func (re *Regexp) UsesCategories() bool { return re.usesCategories }
