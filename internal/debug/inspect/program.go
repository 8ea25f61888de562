// Package inspect knows the code in one paused machine: what it is called, where its
// source is, which variables a frame has, and what an expression gives there. Nothing
// here changes the run.
package inspect

import (
	"slices"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Program is a machine with all that is known of its code.
type Program struct {
	M *vm.Machine
	*File
	names

	mapped  map[*lisp.String]Mapped
	layouts map[*vm.Code]layout
}

// New returns the Program of a machine that has yet to load the file.
func New(m *vm.Machine, file *File) *Program {
	return &Program{M: m, File: file, mapped: map[*lisp.String]Mapped{}, layouts: map[*vm.Code]layout{}}
}

// AnyCodeNamed is CodeNamed, but also finds what the file has yet to load.
func (p *Program) AnyCodeNamed(name string) (disasm.Code, bool) {
	code, ok := p.CodeNamed(name)
	if f := p.FileFunction(name); !ok && f != nil {
		return f.Code, true
	}
	return code, ok
}

// WithCode returns the index's entry for a code string, or nil.
func (n *names) WithCode(text *lisp.String) *loader.Function {
	n.catchUp()
	return n.byCode[text]
}

// Own returns the index of what has been loaded of the file being debugged, which is
// empty before that, and nil if there is no such file.
func (p *Program) Own() *loader.Index {
	if p.catchUp(); p.own == nil && p.Setup.File() != nil {
		return loader.NewIndex(nil)
	}
	return p.own
}

// Sighted notes that f's code is about to run, perhaps for the first time.
func (p *Program) Sighted(f *lisp.Func) {
	if p.seen == nil {
		p.seen = map[any]bool{}
		for _, s := range p.sighted {
			p.seen[s.f.Program] = true
		}
	}
	if !p.seen[f.Program] {
		p.seen[f.Program], p.sighted = true, append(p.sighted, sighting{f, p.nameCalled(f)})
	}
}

// A Mark is what a Program had been told of at some time.
type Mark struct {
	forms   []loadedForm
	sighted []sighting
}

// Mark returns the mark of the present.
func (p *Program) Mark() Mark { return Mark{slices.Clip(p.forms), slices.Clip(p.sighted)} }

// Rewind goes with a checkpoint being restored. The index stays if it is of forms that
// had been loaded by then, as most are.
func (p *Program) Rewind(mark Mark) {
	if n := p.indexed; n > len(mark.forms) || n > 0 && mark.forms[n-1].Value != p.forms[n-1].Value {
		p.names = names{}
		clear(p.mapped)
	}
	clear(p.layouts)
	p.forms, p.sighted, p.seen, p.adopted = mark.forms, mark.sighted, nil, 0
}

// nameCalled returns the symbol that the top frame calls, if f is its definition.
func (p *Program) nameCalled(f *lisp.Func) lisp.Value {
	name := p.M.Frame(p.M.Depth() - 1).Callee
	if def, _ := p.M.Indirect(name); !name.IsSymbol() || def != f.Value() {
		return lisp.Nil
	}
	for p.M.Function(name).IsSymbol() {
		name = p.M.Function(name)
	}
	return name
}

// IsCaptured reports whether closures of some code have a variable at an index of their constants.
func (n *names) IsCaptured(text *lisp.String, index int) bool {
	prototype := n.WithCode(text)
	return prototype != nil && index < len(prototype.Constants) && prototype.Constants[index].Name() == "V"+strconv.Itoa(index)
}
