// Package listing writes the code of a compiled file as text, as Emacs's own
// disassembly, as LIMPLE, as flow graphs or as JSON.
package listing

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/cli"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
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

// writer holds what every format needs. Write errors wait in the bufio.Writer.
type writer struct {
	*loader.Contents
	out      *bufio.Writer
	terminal bool
	source   *srcmap.Map
	written  int // functions so far
}

type format struct {
	function    func(w *writer, f *loader.Function, l *disasm.Listing)
	open, close string
	// recursive says that function also writes the code nested in f.
	recursive bool
}

var formats = map[string]format{
	"text":   {function: (*writer).text},
	"emacs":  {function: (*writer).emacs, recursive: true},
	"dot":    {function: (*writer).dot, open: dotOpening, close: "}\n"},
	"limple": {function: (*writer).limple},
	"json":   {function: (*writer).json},
}

// Write lists a file on stdout, and names its damage and faults on stderr.
func Write(stdout, stderr io.Writer, contents *loader.Contents, options Options) error {
	format, ok := formats[options.Format]
	if !ok {
		return fmt.Errorf("no format %q; choose from %s", options.Format, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	var problems cli.Problems
	for _, damage := range contents.Damage {
		problems.Add(cli.BadInput, "%s: %v", contents.Name, damage)
	}
	chosen, err := choose(contents, options.Functions)
	if err != nil {
		problems.Add(cli.BadInput, "%v", err)
		return problems.Report(stderr).Err()
	}
	w := &writer{Contents: contents, out: bufio.NewWriter(stdout), terminal: options.Terminal, source: options.Source}
	w.print(format.open)
	for _, f := range chosen {
		l := disasm.List(f.Code, contents.Version)
		if l.Fault != nil {
			problems.Add(cli.Failed, "%s: %s: %v", contents.Name, f.Name, l.Fault)
		}
		if !format.recursive || f.Parent == nil || slices.Contains(options.Functions, f.Name) {
			format.function(w, f, l)
			w.written++
		}
	}
	w.print(format.close)
	if err := w.out.Flush(); err != nil {
		return err
	}
	return problems.Report(stderr).Err()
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

func (w *writer) print(text string) { _, _ = w.out.WriteString(text) }

func (w *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format, args...) }

// Heading returns a function's kind, name and argument list, safe for a terminal.
func Heading(f *loader.Function) (kind, signature string) {
	kind, signature = string(f.Kind), f.Name
	if _, isCommand := f.Interactive(); isCommand && f.Kind == loader.Defun {
		kind = "command"
	} else if f.Inline {
		kind = "inline"
	}
	if !f.IsForm() {
		signature += " " + f.Signature(f.Doc())
	}
	return kind, safetext.Line(signature)
}

// Summary returns the first line of a function's doc string, safe for a terminal.
func Summary(f *loader.Function) string {
	line, _, _ := strings.Cut(f.Doc(), "\n")
	return safetext.Line(line)
}
