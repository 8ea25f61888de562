// Package listing chooses the code of a file that is to be listed, and gathers
// what disasm needs to know of it.
package listing

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Options says what to list, and how.
type Options struct {
	// Functions names what to list, each with its nested code. None means all.
	Functions []string
	// Format is text, emacs, limple, dot or json.
	Format string
	// Terminal says that the output is one, so even Emacs's format is escaped.
	Terminal bool
	// Source, if set, gives the text and JSON formats their lines.
	Source *srcmap.Map
}

// Write lists a file on stdout, and names its damage and faults on stderr.
func Write(stdout, stderr io.Writer, contents *loader.Contents, options Options) (problem.Level, error) {
	var problems problem.List
	for _, damage := range contents.Damage {
		problems.Add(problem.BadInput, "%s: %v", contents.Name, damage)
	}
	chosen, err := choose(contents, options.Functions)
	if err != nil {
		problems.Add(problem.BadInput, "%v", err)
		return problems.Report(stderr), nil
	}
	var entries []disasm.Entry
	for _, f := range chosen {
		instructions, _, fault := f.Verify(contents.Version)
		if fault != nil {
			problems.Add(problem.Fault, "%s: %s: %v", contents.Name, f.Name, fault)
		}
		if options.Format == "emacs" && f.Parent != nil && !slices.Contains(options.Functions, f.Name) {
			continue // it is listed in its parent
		}
		entry := entryOf(f)
		if options.Source != nil {
			addSource(entry, options.Source, contents, f, len(instructions))
		}
		entries = append(entries, *entry)
	}
	printer := disasm.Printer{Format: options.Format, Terminal: options.Terminal, Heap: contents.Heap}
	printer.Describe = func(object lisp.Value) (name, doc string) {
		if f := contents.WithObject(object); f != nil {
			name = f.Name
		}
		if object.Is(lisp.KindFunc) {
			doc = contents.Doc(object)
		}
		return name, doc
	}
	if err := printer.Print(stdout, entries); err != nil {
		return problem.None, err
	}
	return problems.Report(stderr), nil
}

func entryOf(f *loader.Function) *disasm.Entry {
	entry := &disasm.Entry{Code: f.Code, Name: f.Name, Kind: string(f.Kind), Inline: f.Inline, Doc: f.Doc()}
	if f.Parent != nil {
		entry.Parent = f.Parent.Name
	}
	return entry
}

func addSource(entry *disasm.Entry, source *srcmap.Map, contents *loader.Contents, f *loader.Function, instructions int) {
	code, err := source.For(contents.Heap, f)
	if errors.Is(err, srcmap.ErrStale) {
		err = source.Stale(contents.File)
	}
	if err != nil {
		entry.NoSource, entry.Stale = err.Error(), errors.Is(err, srcmap.ErrStale)
		return
	}
	entry.Source = make([]disasm.Place, instructions)
	for i := range entry.Source {
		if span := code.Span(i); span.Line > 0 {
			entry.Source[i] = disasm.Place{Line: span.Line, Column: span.Column + 1, Text: code.Lines[span.Line-1]}
		}
		entry.Source[i].Variable = code.VariableUsed(i)
	}
}

// choose returns the functions that have one of the names or define it, each
// followed by those nested in it.
func choose(contents *loader.Contents, names []string) ([]*loader.Function, error) {
	if len(names) == 0 {
		return contents.Functions, nil
	}
	var chosen []*loader.Function
	for _, name := range names {
		within := map[*loader.Function]bool{}
		for _, f := range contents.Functions {
			if f.Name == name || f.Symbol.IsTrue() && f.Symbol.Name() == name || within[f.Parent] {
				within[f] = true
				chosen = append(chosen, f)
			}
		}
		if len(within) == 0 {
			return nil, noFunction(contents, name)
		}
	}
	return chosen, nil
}

func noFunction(contents *loader.Contents, name string) error {
	var names []string
	for _, f := range contents.Functions {
		names = append(names, f.Name)
	}
	hint := cmp.Or(near.Suggestion(name, names), "; 'elcdbg info' lists those that it has")
	return fmt.Errorf("%s has no function %s%s", contents.Name, name, hint)
}

// Heading returns a function's kind, name and argument list, safe for a terminal.
func Heading(f *loader.Function) (kind, signature string) { return entryOf(f).Heading() }

// Summary returns the first line of a function's doc string, safe for a terminal.
func Summary(f *loader.Function) string {
	line, _, _ := strings.Cut(f.Doc(), "\n")
	return safetext.Line(line)
}
