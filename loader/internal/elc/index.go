package elc

import (
	"strconv"

	"elcdbg/disasm"
	"elcdbg/vm/lisp"
)

// Kind says what a code object is for.
type Kind string

// The kinds of code object.
const (
	Defun  Kind = "function"
	Macro  Kind = "macro"
	Method Kind = "method"
	Lambda Kind = "lambda"
	// Expression is a (byte-code ...) form: a top-level form, the value of a
	// variable, or an interactive spec.
	Expression Kind = "form"
)

// Function is a code object under its name.
type Function struct {
	disasm.Code
	// Name is unique in its Index. It is the symbol's for a function or macro, else
	// like area/around/circle, foo/lambda-2, foo/interactive, my-var/value or
	// top-level-3. A name that is taken gets ~2, ~3 and so on.
	Name string
	Kind Kind
	// Symbol is what a function, macro or method defines. It is nil for the other kinds.
	Symbol lisp.Value
	// Inline marks a defsubst.
	Inline bool
	// Made marks a closure that is no object in the file, but is put together as its Parent runs.
	Made bool
	// Parent holds this object among its constants or as its interactive spec. It
	// is nil for a definition, even one that a top-level form makes.
	Parent *Function
	// Offset is where the top-level form that holds it starts.
	Offset int

	index *Index
}

// Doc returns the doc string with its usage line, or "" if there is none to be found.
func (f *Function) Doc() string { return f.index.Doc(f.Object) }

// Index names the code objects in the forms of one file.
type Index struct {
	// Functions are in the order of the text, each before those nested in it.
	Functions []*Function
	// Requires and Provides name the features that the top-level forms do.
	Requires, Provides []string

	text    []byte
	parts   int // conses and slots walked so far
	byName  map[string]*Function
	byCode  map[*lisp.String]*Function
	serials map[string]int // the last number given after each prefix

	// docs tells of each offset that a form refers to whether a text starts there.
	// It is kept only if fileName, the object that #$ was read as, is set.
	docs                   map[int]bool
	fileName               lisp.Value
	lostDocs, firstLostDoc int
}

// NewIndex returns an empty index for forms read from text, which gives their
// doc strings and may be nil.
func NewIndex(text []byte) *Index {
	return &Index{
		text: text, byName: map[string]*Function{}, byCode: map[*lisp.String]*Function{},
		serials: map[string]int{}, docs: map[int]bool{},
	}
}

// Add names the code in the next top-level form, and returns what is new. The
// same forms in the same order always get the same names. Add changes no object.
func (x *Index) Add(form lisp.Value, offset int) []*Function {
	before := len(x.Functions)
	w := walker{Index: x, offset: offset, path: make([]lisp.Value, 0, 16)}
	w.topLevel(form)
	return x.Functions[before:]
}

// Named returns the function with that name, or nil.
func (x *Index) Named(name string) *Function { return x.byName[name] }

// WithObject returns the function that is that very object, or nil.
func (x *Index) WithObject(v lisp.Value) *Function {
	code, _ := disasm.CodeOf(v)
	if f := x.byCode[code.Text]; f != nil && f.Object == v {
		return f
	}
	return nil
}

// WithCode returns the function whose code is that very string, or nil. A
// closure has the code string of the lambda that it was made from.
func (x *Index) WithCode(code *lisp.String) *Function { return x.byCode[code] }

// Doc returns the doc string of a function object from this file, or "".
func (x *Index) Doc(function lisp.Value) string {
	slots := function.Slots()
	if len(slots) <= lisp.FuncDoc {
		return ""
	}
	doc := slots[lisp.FuncDoc]
	// An inlined function can refer to the file that it came from.
	if doc.Cdr().IsFixnum() && (x.fileName.IsNil() || doc.Car() == x.fileName) {
		text, _ := lisp.LazyText(x.text, doc.Cdr().Int())
		return string(text)
	}
	if doc.IsString() {
		return doc.Str().String()
	}
	return ""
}

// serial returns prefix with the next number after it.
func (x *Index) serial(prefix string) string {
	x.serials[prefix]++
	return prefix + strconv.Itoa(x.serials[prefix])
}

func (x *Index) enter(f *Function) {
	for wanted := f.Name; x.byName[f.Name] != nil; {
		x.serials[wanted+"~"] = max(x.serials[wanted+"~"], 1)
		f.Name = x.serial(wanted + "~")
	}
	f.index, x.byName[f.Name] = x, f
	if x.byCode[f.Text] == nil {
		x.byCode[f.Text] = f
	}
	x.Functions = append(x.Functions, f)
}

// checkDoc notes whether a doc string is at the offset that the form at from gives.
func (x *Index) checkDoc(offset, from int) {
	if _, seen := x.docs[offset]; seen {
		return
	}
	if _, x.docs[offset] = lisp.LazyText(x.text, offset); !x.docs[offset] {
		if x.lostDocs++; x.lostDocs == 1 {
			x.firstLostDoc = from
		}
	}
}
