// Package outline reads Lisp source for what compiling loses: declarations, the
// names of lexical variables, and lines. It expands no macro and runs nothing.
package outline

import (
	"bytes"
	"regexp"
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
	// Nested says that it is inside a form that the compiler neither runs nor looks into.
	Nested bool
	// Form is the number of the top-level form, from 1.
	Form int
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
	// Callee is the head of the first call in the body, or "".
	Callee string
}

// Mention is a name in some top-level form.
type Mention struct {
	Name string
	// By is the function or macro that is given the name.
	By    string
	Owner string
	Form  int
}

// Summary is the part of an Outline that holds no Lisp object.
type Summary struct {
	Definitions []Definition
	Bindings    []Binding
	// Requires are loaded with the file, CompileRequires only to compile it.
	Requires, CompileRequires, Provides []string
	// LaterRequires are loaded by its functions.
	LaterRequires []string
	// Conditional are those of Requires that loading the file may pass over.
	Conditional []string
	// Leading are the features that the file requires before it does anything else.
	Leading []string
	// Functions maps each name of a declare-function to its library.
	Functions map[string]string
	// Variables holds each name of a defvar that has no value.
	Variables map[string]bool
	// Heads gives, for each name that starts a form of code, the top-level forms that have one.
	Heads map[string][]int32
	// Owners is the name that each top-level form defines, or "".
	Owners []string
	// Quoted holds the local variables that are reached by their names, as with symbol-value.
	Quoted []Mention
	// Settings holds the variables that top-level forms set on loading, and not while compiling.
	Settings []Mention
	// Folded holds the calls in each eval-when-compile whose value is kept. The Name is the first argument.
	Folded []Mention
	// OwnNames holds each use of #$.
	OwnNames []Mention
	// Lexical says that the first line asks for lexical binding, and LateCookie that only another does.
	Lexical, LateCookie bool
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
	form       lisp.Value
	owner      string
	start, end int
}

var (
	firstCookie = regexp.MustCompile(`\A(?:#!.*\n)?.*-\*-.*lexical-binding: *(?:[^n ]|n[^i])`)
	laterCookie = regexp.MustCompile(`(?m)^;.*lexical-binding: *t\b`)
)

const (
	cookieReach = 1000
	// ownName is the name of the symbol that #$ is read as.
	ownName = "#$"
)

// Read outlines as much of text as can be read.
func Read(h *lisp.Heap, text []byte) *Outline { return read(h, text, nil) }

func read(h *lisp.Heap, text []byte, onSymbol func(lisp.Value, int) lisp.Value) *Outline {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	o := &Outline{text: text, Summary: Summary{Functions: map[string]string{}, Variables: map[string]bool{}}}
	o.Heads, o.Lexical = map[string][]int32{}, firstCookie.Match(text[:min(len(text), cookieReach)])
	o.LateCookie = !o.Lexical && bytes.Contains(text, []byte("lexical-binding:")) && laterCookie.Match(text)
	r := lisp.NewReader(h, text)
	r.Source, r.OnSymbol, r.FileName = lisp.FileSource, onSymbol, lisp.NewSymbol(ownName).Value()
	w := walker{Outline: o, declared: map[string]int{}, patience: 4 * len(text)}
	for end := 0; r.More(); end = r.Offset() {
		start := r.Offset()
		w.cookie = bytes.Contains(text[end:start], []byte("autoload"))
		form, err := r.Read()
		if err != nil {
			return o
		}
		w.owner = ownerOf(form)
		o.forms, o.Owners = append(o.forms, topLevel{form, w.owner, start, r.Offset()}), append(o.Owners, w.owner)
		if onSymbol == nil {
			w.code(form, context{plain: true})
			w.noteLeading(form)
			w.findOwnName(form, text[start:r.Offset()])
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

// Forms yields each top-level form with its number.
func (o *Outline) Forms(yield func(number int, form lisp.Value) bool) {
	for i, top := range o.forms {
		if !yield(i+1, top.form) {
			return
		}
	}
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
