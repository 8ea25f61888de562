// Package outline reads Lisp source for what compiling loses: declarations, the
// names of lexical variables, and lines. It expands no macro and runs nothing.
package outline

import (
	"bytes"
	"strings"

	"elcdbg/vm/lisp"
)

// Kind says what a Definition makes.
type Kind uint8

// The kinds of Definition.
const (
	Function Kind = iota
	Macro
	Variable
	Alias
	Autoload
	MacroAutoload
	Other // a form such as define-minor-mode, which may make many names from this one
)

// Definition is a form that defines a name.
type Definition struct {
	Name   string
	Kind   Kind
	Target string // of an alias, or the library of an autoload
	// Plain marks a top-level defun, defsubst or defmacro, for which the compiled
	// file must have a function with that Arity and Doc.
	Plain bool
	Arity Arity
	Doc   string
	// CompileTime says that it is inside eval-when-compile.
	CompileTime bool
	// Cookie says that an autoload cookie comes before it.
	Cookie bool
}

// Arity is the fewest and the most arguments of a function. Most may be lisp.Many.
type Arity struct{ Fewest, Most int }

// ArityOf returns the arity that an argument list gives.
func ArityOf(args lisp.Value) (a Arity) {
	optional := false
	for arg := range args.Items {
		switch arg.Name() {
		case "&rest":
			return Arity{a.Fewest, lisp.Many}
		case "&optional":
			optional = true
		default:
			if a.Most++; !optional {
				a.Fewest++
			}
		}
	}
	return a
}

// Binding is a variable that let or one of its kin binds.
type Binding struct {
	Name string
	// Owner is the name that the top-level form defines, or "".
	Owner string
	// Used says that the body names the variable.
	Used bool
	// Declared says that a defvar without a value comes before it, and covers it.
	Declared bool
}

// Summary is the part of an Outline that holds no Lisp object.
type Summary struct {
	Definitions []Definition
	Bindings    []Binding
	// Requires are loaded with the file, CompileRequires only to compile it.
	Requires, CompileRequires, Provides []string
	// Functions maps each name of a declare-function to its library.
	Functions map[string]string
	// Variables holds each name of a defvar that has no value.
	Variables map[string]bool
	// Whole says that all of the text could be read.
	Whole bool
}

// Outline is a source file that has been read.
type Outline struct {
	Summary
	text  []byte
	forms []topLevel
}

type topLevel struct {
	form  lisp.Value
	owner string
}

// Read outlines as much of text as can be read.
func Read(h *lisp.Heap, text []byte) *Outline { return read(h, text, nil) }

func read(h *lisp.Heap, text []byte, onSymbol func(lisp.Value, int) lisp.Value) *Outline {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	o := &Outline{text: text, Summary: Summary{Functions: map[string]string{}, Variables: map[string]bool{}}}
	r := lisp.NewReader(h, text)
	r.Source, r.OnSymbol = lisp.FileSource, onSymbol
	w := walker{Outline: o, declared: map[string]int{}, patience: 4 * len(text)}
	for end := 0; r.More(); end = r.Offset() {
		w.cookie = bytes.Contains(text[end:r.Offset()], []byte("autoload"))
		form, err := r.Read()
		if err != nil {
			return o
		}
		w.owner = ownerOf(form)
		o.forms = append(o.forms, topLevel{form, w.owner})
		if onSymbol == nil {
			w.code(form, context{plain: true})
		}
	}
	// Shorthands rename symbols, so that the names here are not those compiled.
	o.Whole = !bytes.Contains(text[max(0, len(text)-3000):], []byte("read-symbol-shorthands:"))
	return o
}

// nameOf returns the name of a symbol, with or without a position, else "".
func nameOf(v lisp.Value) string {
	if p := v.Positioned(); p != nil {
		return p.Symbol.Name()
	}
	return v.Name()
}

// subjectOf returns the name in NAME, 'NAME, #'NAME, "NAME" or (NAME OPTIONS...).
func subjectOf(v lisp.Value) string {
	switch head := nameOf(v.Car()); {
	case v.IsString():
		return v.Str().String()
	case v.IsNil():
		return ""
	case !v.IsCons():
		return nameOf(v)
	case head == "quote" || head == "function":
		return nameOf(v.Nth(1))
	default:
		return head
	}
}

// Defines reports whether a function or macro is named like one that defines its
// first argument.
func Defines(head string) bool {
	return strings.HasPrefix(head, "def") && !strings.HasPrefix(head, "default") && head != "define-key" ||
		strings.Contains(head, "-def") && !strings.Contains(head, "-default")
}

func ownerOf(form lisp.Value) string {
	if Defines(nameOf(form.Car())) {
		return subjectOf(form.Nth(1))
	}
	return ""
}

// Names returns the symbols in the top-level forms that define owner.
func (o *Outline) Names(owner string) map[string]bool {
	names := map[string]bool{}
	for _, top := range o.forms {
		if top.owner == owner {
			for v := range Parts(top.form) {
				names[v.Name()] = true
			}
		}
	}
	return names
}

// Spells reports whether the text holds s anywhere.
func (o *Outline) Spells(s string) bool { return bytes.Contains(o.text, []byte(s)) }

// Parts yields v, and every element of the lists in it, outermost first. It gives
// up on a form that is huge or circular.
func Parts(v lisp.Value) func(yield func(lisp.Value) bool) {
	return func(yield func(lisp.Value) bool) {
		patience := 50_000
		parts(v, yield, &patience)
	}
}

func parts(v lisp.Value, yield func(lisp.Value) bool, patience *int) bool {
	if *patience--; *patience < 0 || !yield(v) {
		return false
	}
	for item := range v.Items {
		if !parts(item, yield, patience) {
			return false
		}
	}
	return true
}
