package search

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// maxCachedBytes bounds the total length of the patterns that are kept compiled.
const maxCachedBytes = 1 << 18

var (
	symCaseFoldSearch = lisp.Known("case-fold-search")
	symSpacesRegexp   = lisp.Known("search-spaces-regexp")
	symInvalidRegexp  = lisp.Known("invalid-regexp")
)

// mode is how a pattern is to be read and matched.
type mode uint8

const (
	firstMatch mode = iota
	longestMatch
	literalMatch
)

// variant is all that a compiled pattern depends on, besides its bytes.
type variant struct {
	mode             mode
	multibytePattern bool
	multibyteSubject bool
	hasSpaces        bool
	fold             *regex.Fold
	spaces           string
}

type compiled struct {
	variant
	source []byte
	re     *regex.Regexp
}

// patterns is a cache of compiled patterns. It never shows, so it is not journaled.
type patterns struct {
	latest   *compiled
	bySource map[string][]*compiled
	size     int

	folds     map[chars.Cases]*regex.Fold
	lastCases chars.Cases
	lastFold  *regex.Fold
}

func (p *patterns) compile(m *vm.Machine, pattern *lisp.String, how mode, multibyte, fold bool) (*regex.Regexp, error) {
	want := variant{mode: how, multibytePattern: pattern.Multibyte(), multibyteSubject: multibyte}
	if fold {
		want.fold = p.foldFor(chars.CurrentCases(m))
	}
	spaces := m.Value(symSpacesRegexp).Str()
	if spaces != nil {
		want.hasSpaces, want.spaces = true, string(spaces.MultibyteBytes())
	}
	if c := p.latest; c != nil && c.variant == want && bytes.Equal(c.source, pattern.Bytes()) {
		return c.re, nil
	}
	for _, c := range p.bySource[string(pattern.Bytes())] {
		if c.variant == want {
			p.latest = c
			return c.re, nil
		}
	}
	re, err := regex.Compile(characters(pattern), characters(spaces), regex.Options{
		Fold: want.fold, Multibyte: multibyte, WeakAnchors: m.Version < since.AnchorsAreOperands,
		Longest: how == longestMatch, Literal: how == literalMatch,
	})
	if fault, ok := errors.AsType[regex.SyntaxError](err); ok {
		return nil, lisp.NewSignal(symInvalidRegexp, lisp.Str(string(fault)))
	}
	if re.UsesCategories() && !chars.HasCategories(m) {
		return nil, vm.Unsupported("string-match", "the standard categories come from Emacs")
	}
	p.keep(&compiled{want, bytes.Clone(pattern.Bytes()), re})
	return re, nil
}

func (p *patterns) keep(c *compiled) {
	const overhead = 32 // even the shortest pattern takes some memory
	if p.size += len(c.source) + overhead; p.size > maxCachedBytes || p.bySource == nil {
		p.bySource, p.folds, p.size = map[string][]*compiled{}, nil, len(c.source)
	}
	p.bySource[string(c.source)] = append(p.bySource[string(c.source)], c)
	p.latest = c
}

func (p *patterns) foldFor(cases chars.Cases) *regex.Fold {
	if cases != p.lastCases {
		if p.folds == nil {
			p.folds = map[chars.Cases]*regex.Fold{p.lastCases: p.lastFold}
		}
		if p.folds[cases] == nil {
			p.folds[cases] = regex.NewFold(cases.Canonical, cases.NextCase)
		}
		p.lastCases, p.lastFold = cases, p.folds[cases]
	}
	return p.lastFold
}

// characters decodes s, taking the upper half of a unibyte string as raw bytes.
// Only for a nil s is the result nil.
func characters(s *lisp.String) []rune {
	if s == nil {
		return nil
	}
	return slices.AppendSeq(make([]rune, 0, s.Len()), lisp.NewStringOf(s.MultibyteBytes(), s.Len(), true).Chars)
}

func regexpQuote(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	const special = `[*.\?+^$`
	s, err := lisp.CheckString(a[0])
	if err != nil || !bytes.ContainsAny(s.Bytes(), special) {
		return a[0], err
	}
	quoted := make([]byte, 0, len(s.Bytes())+len(special))
	for _, b := range s.Bytes() {
		if strings.IndexByte(special, b) >= 0 {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, b)
	}
	return lisp.NewString(quoted, s.Multibyte()).Value(), nil
}
