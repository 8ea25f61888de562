// Package srcmap knows which source form each instruction came from, and where
// each variable is. The byte compiler gives the facts, under advice that is
// embedded here; they hold only for code that is identical to what it built.
package srcmap

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Map is the source map of one build of a file.
type Map struct {
	// File is the name of the source.
	File string
	// Lines is its text as Emacs decoded it, without line ends.
	Lines []string

	report    []byte
	starts    []int // the offset of each line, in characters
	forms     []extent
	variables []variable
	built     *loader.Contents
	codes     map[*loader.Function]*Code
}

// An extent is a pair of offsets in characters. The zero value is no place.
type extent struct{ start, end int }

// Span is the place of a form. Lines count from 1, and columns, which are in
// runes, from 0. The end is just past the form. The zero Span is no place.
type Span struct{ Line, Column, EndLine, EndColumn int }

func (m *Map) span(e extent) Span {
	if e == (extent{}) {
		return Span{}
	}
	first, last := m.lineAt(e.start), m.lineAt(e.end)
	return Span{first, e.start - m.starts[first-1], last, e.end - m.starts[last-1]}
}

func (m *Map) lineAt(offset int) int {
	line, _ := slices.BinarySearch(m.starts, offset+1)
	return line
}

// The reasons for which a function has no map.
var (
	ErrStale   = errors.New("stale: the source no longer compiles to this code")
	ErrForeign = errors.New("this code was compiled elsewhere and inlined")
)

// For returns the map of f, a function in h of any build of the file. Its code and
// constants, and those of all that it is nested in, must be what the source gives.
func (m *Map) For(h *lisp.Heap, f *loader.Function) (*Code, error) {
	c := comparison{h, m.built.Heap, map[[2]lisp.Value]bool{}}
	for outer := f; outer != nil; outer = outer.Parent {
		if twin := m.built.Named(outer.Name); twin == nil || !c.same(outer.Object, twin.Object) {
			return nil, ErrStale
		}
	}
	if code := m.codes[m.built.Named(f.Name)]; code != nil {
		return code, nil
	}
	return nil, ErrForeign
}

// Stale returns ErrStale for the code of a file, with the likely cause if there is one.
func (m *Map) Stale(compiled *loader.File) error {
	if compiled.Release != m.built.Release {
		return fmt.Errorf("%w, which Emacs %s compiled; this is Emacs %s", ErrStale, compiled.Release, m.built.Release)
	}
	return ErrStale
}

// LineWithCode returns line if a breakpoint can stop there, else the next such
// line of the same top-level form or, between forms, of the next form.
func (m *Map) LineWithCode(line int) (int, error) {
	if line > len(m.Lines) {
		return 0, fmt.Errorf("%s has only %d lines", m.File, len(m.Lines))
	}
	i := slices.IndexFunc(m.forms, func(e extent) bool { return m.span(e).EndLine >= line })
	if i < 0 {
		return 0, fmt.Errorf("%s has no code from line %d on", m.File, line)
	}
	form, next, hasCode := m.span(m.forms[i]), 0, false
	for _, code := range m.codes {
		for i := range code.rows {
			at := code.Span(i).Line
			hasCode = hasCode || form.Line <= at && at <= form.EndLine
			if line <= at && at <= form.EndLine && (next == 0 || at < next) && code.IsStep(i) {
				next = at
			}
		}
	}
	switch {
	case next > 0:
		return next, nil
	case hasCode:
		return 0, fmt.Errorf("from line %d to its end, the form that starts at line %d has no instruction of its own; "+
			"--no-optimize may keep one", line, form.Line)
	}
	return 0, fmt.Errorf("the form at line %d compiles to no byte-code", form.Line)
}

// FunctionsAt names the code objects in which a breakpoint on line stops.
func (m *Map) FunctionsAt(line int) (names []string) {
	for _, f := range m.built.Functions {
		if code := m.codes[f]; code != nil && len(code.Entries(line)) > 0 {
			names = append(names, f.Name)
		}
	}
	return names
}
