package paste

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"elcdbg/internal/base/problem"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Contents makes a compiled file of the byte-code in a text, and looks for that
// code's origin in the folders. It adds to problems what there is to say of it.
func Contents(text *loader.WrongKind, folders []string, problems *problem.List) (*loader.Contents, error) {
	h := lisp.NewHeap(version)
	pieces, err := Find(h, text.Data)
	if len(pieces) == 0 {
		if err = cmp.Or(err, Missing(text.Data)); err == nil {
			return nil, text
		}
		return nil, fmt.Errorf("%w: %w", text, err)
	}
	// A backtrace shows one object in many frames.
	seen := map[string]bool{}
	pieces = slices.DeleteFunc(pieces, func(p *Piece) bool {
		printed := h.Prin1(p.Object)
		again := seen[printed]
		seen[printed] = true
		return again
	})
	Trace(h, pieces, folders)
	contents := &loader.Contents{File: &loader.File{Name: text.Name, Version: version}, Index: loader.NewIndex(nil), Heap: h}
	for i, p := range pieces {
		name := "pasted"
		if len(p.Origins) == 1 {
			name = p.Origins[0].Name
		} else if len(pieces) > 1 {
			name += "-" + strconv.Itoa(i+1)
		}
		name = p.enter(contents, name)
		for _, note := range p.Notes() {
			problems.Add(problem.None, "%s: %s", name, note)
		}
		if p.Loss != "" {
			problems.Add(problem.Fault, "%s: %s", name, p.advice(folders))
		} else if p.Origins == nil && folders != nil {
			problems.Add(problem.None, "%s: no compiled file in the folders given has this code", name)
		}
	}
	return contents, nil
}

func (p *Piece) advice(folders []string) string {
	switch {
	case p.Restored:
		return "the listing is of the file's code, not of what was pasted"
	case folders == nil:
		return "the listing cannot be trusted; -L DIR looks for the original in compiled files"
	}
	return "the listing cannot be trusted; print the object again with print-escape-control-characters and print-escape-nonascii set"
}

var symDefalias = lisp.Known("defalias")

// enter adds the piece to contents, and returns the name that it got.
func (p *Piece) enter(contents *loader.Contents, name string) string {
	form := p.Object
	if slots := form.Slots(); !p.IsForm() {
		if len(p.Origins) == 1 && len(slots) > lisp.FuncDoc {
			slots[lisp.FuncDoc] = lisp.Str(p.Origins[0].Doc())
		}
		form = lisp.List(symDefalias, lisp.List(symQuote, contents.Heap.Intern(name)), form)
	}
	f := contents.Add(form, p.start)[0]
	if p.IsForm() {
		f.Name = name
	} else if len(p.Origins) == 1 {
		f.Kind = p.Origins[0].Kind
	}
	return f.Name
}
