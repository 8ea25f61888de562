package rig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/snippet"
	"elcdbg/vm/lisp"
)

// Program is Lisp source, and an expression that puts it to use.
type Program struct {
	// File is the absolute name that it goes by while it is compiled or loaded.
	File    string
	Lexical bool
	Forms   []*Form
	Expr    string
}

// Form is a top-level form.
type Form struct {
	Value lisp.Value
	Text  string
	// Line is where it starts in its file, or 0.
	Line int
}

// NewForm returns the form that is v.
func NewForm(v lisp.Value) *Form { return &Form{Value: v, Text: sexp.Text(v)} }

// Head returns the name of the function or macro that the form calls, or "".
func (f *Form) Head() string { return sexp.Head(f.Value) }

// Defines returns the symbol that the form, or the first definition in it, defines; or nil.
func (f *Form) Defines() lisp.Value { return defined(f.Value, 0) }

func defined(form lisp.Value, depth int) lisp.Value {
	name := form.Nth(1)
	if sexp.Head(name) == "quote" {
		name = name.Nth(1)
	} else if name.IsCons() && strings.HasSuffix(sexp.Head(form), "defstruct") {
		name = name.Car()
	}
	if strings.Contains(sexp.Head(form), "def") && name.IsSymbol() {
		return name
	}
	if depth < 3 {
		for _, part := range sexp.Items(form) {
			if name := defined(part, depth+1); name.IsTrue() {
				return name
			}
		}
	}
	return lisp.Nil
}

// Name returns what the form defines, or else what it calls.
func (f *Form) Name() string {
	if name := f.Defines(); name.IsTrue() {
		return name.Name()
	}
	return f.Head()
}

// IsDefinition reports whether the form has no effect but on those who use its name.
func (f *Form) IsDefinition() bool {
	return f.Defines().IsTrue() && slices.Contains([]string{
		"defun", "defmacro", "defsubst", "cl-defun", "cl-defmacro", "cl-defsubst", "define-inline", "defalias",
		"defvar", "defvar-local", "defconst", "defcustom", "defface", "defgroup", "ert-deftest",
	}, f.Head())
}

// With returns the program with other forms.
func (p *Program) With(forms []*Form) *Program {
	return &Program{File: p.File, Lexical: p.Lexical, Forms: forms, Expr: p.Expr}
}

// Sliced returns the program without the definitions that nothing leads to.
func (p *Program) Sliced() *Program {
	byName, kept, seen := map[string][]*Form{}, map[*Form]bool{}, map[string]bool{}
	expr, _ := sexp.Read(p.Expr)
	queue := []lisp.Value{expr}
	for _, f := range p.Forms {
		if f.IsDefinition() {
			byName[f.Name()] = append(byName[f.Name()], f)
		} else {
			kept[f], queue = true, append(queue, f.Value)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for name := range sexp.Symbols(queue[0]) {
			if !seen[name] {
				seen[name] = true
				for _, f := range byName[name] {
					kept[f], queue = true, append(queue, f.Value)
				}
			}
		}
	}
	return p.With(slices.DeleteFunc(slices.Clone(p.Forms), func(f *Form) bool { return !kept[f] }))
}

// Header returns the first line of a file of the program.
func (p *Program) Header() string { return ";; -*- lexical-binding: " + flag(p.Lexical) + " -*-\n" }

// Texts returns the text of each form.
func (p *Program) Texts() []string {
	list := make([]string, len(p.Forms))
	for i, f := range p.Forms {
		list[i] = f.Text
	}
	return list
}

// Source returns the program as a file for people to read.
func (p *Program) Source() string {
	source := p.Header()
	for _, f := range p.Forms {
		source += sexp.Pretty(f.Value) + "\n"
	}
	return source
}

// names returns what the program defines, as a Lisp list.
func (p *Program) names() string {
	var names lisp.ListBuilder
	for _, f := range p.Forms {
		if name := f.Defines(); name.IsTrue() {
			names.Add(name)
		}
	}
	return sexp.Text(names.List())
}

// Read has Emacs read a source file, as it would decode it.
func (r *Rig) Read(path string) (*Program, error) {
	if !compile.IsSource(path) {
		return nil, fmt.Errorf("%s: give the .el file, as it has to be compiled", path)
	} else if err := compile.CheckFile(path); err != nil {
		return nil, err
	}
	file, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	p := &Program{File: filepath.ToSlash(file)}
	a, err := r.askCompiler("(elcdbg-lab-read %s)", snippet.Names(p.File))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	p.Lexical = a.get(":lexical").IsTrue()
	for entry := range a.get(":forms").Items {
		f := &Form{Line: entry.Car().Int(), Text: text(entry.Nth(1))}
		if f.Value, err = sexp.Read(f.Text); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, f.Line, err)
		}
		p.Forms = append(p.Forms, f)
	}
	return p, r.Err()
}
