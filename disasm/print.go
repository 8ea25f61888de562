package disasm

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/vm/lisp"
)

// Entry is a code object with what its file says of it.
type Entry struct {
	Code
	Name string
	// Kind is function, macro, method, lambda or form.
	Kind string
	// Inline marks a defsubst.
	Inline bool
	// Parent names the entry that holds this one, if any.
	Parent string
	// Doc is the doc string, with its usage line.
	Doc string

	// Source, if set, tells where each instruction comes from. Else NoSource may
	// say why that is unknown, and Stale that the source has changed.
	Source   []Place
	NoSource string
	Stale    bool
}

// Place is where an instruction comes from.
type Place struct {
	// Line and Column count from 1. They are 0 if the place is unknown.
	Line, Column int
	// Text is the whole line, and Variable the one whose slot is used.
	Text, Variable string
}

// Heading returns the entry's kind, and its name with its arguments, safe for a terminal.
func (e *Entry) Heading() (kind, signature string) {
	kind, signature = e.Kind, e.Name
	if _, isCommand := e.Interactive(); isCommand && e.Kind == "function" {
		kind = "command"
	} else if e.Inline {
		kind = "inline"
	}
	if !e.IsForm() {
		signature += " " + e.Signature(e.Doc)
	}
	return kind, safetext.Line(signature)
}

// Printer writes listings of the code of one file.
type Printer struct {
	// Format is text, emacs, limple, dot or json. That of Emacs lists nested code in place.
	Format string
	// Terminal says that the output is one, so even Emacs's format is escaped.
	Terminal bool
	// Heap holds the code, and has the version of the Emacs that compiled it.
	Heap *lisp.Heap
	// Describe returns the name and the doc string of a constant that is a code
	// object of the file. Either is "" if there is none.
	Describe func(object lisp.Value) (name, doc string)
}

// writer holds what every format needs. Write errors wait in the bufio.Writer.
type writer struct {
	*Printer
	out     *bufio.Writer
	written int // entries so far
}

type format struct {
	entry       func(w *writer, f *Entry, l *Listing)
	open, close string
}

var formats = map[string]format{
	"text":   {entry: (*writer).text},
	"emacs":  {entry: (*writer).emacs},
	"dot":    {entry: (*writer).dot, open: dotOpening, close: "}\n"},
	"limple": {entry: (*writer).limple},
	"json":   {entry: (*writer).json},
}

// Print lists the entries. Code that fails verification is listed with its fault.
func (p *Printer) Print(out io.Writer, entries []Entry) error {
	format, ok := formats[p.Format]
	if !ok {
		return fmt.Errorf("no format %q; choose from %s", p.Format, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
	}
	w := &writer{Printer: p, out: bufio.NewWriter(out)}
	w.print(format.open)
	for ; w.written < len(entries); w.written++ {
		f := &entries[w.written]
		format.entry(w, f, List(f.Code, p.Heap.Version))
	}
	w.print(format.close)
	return w.out.Flush()
}

func (w *writer) print(text string) { _, _ = w.out.WriteString(text) }

func (w *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w.out, format, args...) }

func (w *writer) nameOf(object lisp.Value) string {
	name, _ := w.Describe(object)
	return name
}
