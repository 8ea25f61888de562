package view

import (
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Part is a value for a front end that unfolds one level at a time.
type Part struct {
	Label, Value, Type string
	Size               int // the number of its own parts
}

// Part describes a value.
func (w Viewer) Part(label string, v lisp.Value) Part {
	p := Part{Label: label, Value: w.PreviewUpTo(v, inspect.LongPreview)}
	kind, parts := w.partsOf(v)
	switch p.Type = kind; {
	case parts == nil:
	case v.HashTable() != nil:
		p.Size = v.HashTable().Count()
	case v.HasSlots() && v.Func() == nil:
		p.Size = len(v.Slots())
	default:
		if n, err := lisp.Length(v); err == nil && !isKeymap(v) {
			p.Size = n
			break
		}
		for range parts {
			p.Size++
		}
	}
	return p
}

// Parts describes count parts of a value, from the one with index start.
func (w Viewer) Parts(v lisp.Value, start, count int) (list []Part) {
	if _, parts := w.partsOf(v); parts != nil {
		for label, part := range parts {
			if len(list) == count {
				break
			}
			if start--; start < 0 {
				list = append(list, w.Part(label, part))
			}
		}
	}
	return list
}

// Site is where a frame stands.
type Site struct {
	Frame
	Index int // of the instruction, in a Compiled frame
	// Path is that of the source, if there is one. Form is the place in its Lines.
	Path  string
	Form  Span
	Lines []string
}

// Site describes the frame at an index. It builds a source map for Emacs's own code,
// which takes seconds, only if eager is set.
func (w Viewer) Site(index int, eager bool) Site {
	f := w.M.Frame(index)
	site := Site{Frame: w.viewFrame(f, true), Index: f.Index}
	if f.Kind != vm.CodeFrame || site.Line == "" && !eager && w.IsEmacsOwn(f.Func) {
		return site
	}
	if m := w.SourceOf(f.Func); m.Code != nil {
		// An instruction that belongs to no form goes with the nearest before it that does.
		for i := range len(f.Code.Instructions()) {
			if span := m.Code.Span(i); span.Line > 0 && (site.Form.Line == 0 || i <= f.Index) {
				site.Path, site.Form, site.Lines = m.File.File, span, m.Code.Lines
			}
		}
	}
	return site
}
