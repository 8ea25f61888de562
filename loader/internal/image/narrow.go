package image

import (
	"bytes"
	"slices"

	"elcdbg/vm/lisp"
)

// leftOutName is the name of the object that stands for all that was left out.
const leftOutName = Placeholder + "of the saved run"

// A Narrowing is a copy of a capture, from which what a run did not read is taken.
type Narrowing struct {
	// Variables names those whose values were read.
	Variables []string

	draft
	decoder *Decoder
	leftOut ref
	refs    map[lisp.Value]ref // of the objects that the decoder has made
}

// Narrowing starts one that has only the cells that were filled, or hold a symbol.
func (d *Decoder) Narrowing() *Narrowing {
	n := &Narrowing{decoder: d, refs: map[lisp.Value]ref{}}
	for i := range d.img.len() - 1 {
		n.add(d.img.record(ref(2 * i)))
		if page := d.pages[i/pageSize]; page != nil {
			n.refs[page[i%pageSize]] = ref(2 * i)
		}
	}
	n.open()
	n.leftOut = n.add(record{kindOpaque, []ref{n.add(record{kindUninterned, []ref{0, 0}, []byte("left-out")})}, []byte(leftOutName)})
	for i, filled := range d.filled {
		for j, c := range []lisp.Cell{lisp.FunctionCell, lisp.PlistCell, lisp.ValueCell}[:len(n.records[i].refs)-1] {
			switch at := &n.records[i].refs[1+j]; {
			case filled&(1<<c) == 0 && !d.isSymbol(*at):
				*at = n.leftOut
			case filled&(1<<c) != 0 && c == lisp.ValueCell:
				n.Variables = append(n.Variables, d.img.names[i])
			}
		}
	}
	slices.Sort(n.Variables)
	return n
}

// Environment empties the entries of the environment whose names were not read.
func (n *Narrowing) Environment(wasRead func(name string) bool) {
	img := n.decoder.img
	for _, variable := range []string{"process-environment", "initial-environment"} {
		list := img.symbols[n.symbols[variable].number()].cells[lisp.ValueCell]
		for _, entry := range n.itemsOf(list) {
			if name, _, ok := bytes.Cut([]byte(n.text(entry)), []byte("=")); ok && !wasRead(string(name)) {
				n.records[entry.number()] = record{kind: kindUnibyte, text: []byte("(left out)")}
			}
		}
	}
}

// Blank replaces each character of a string that the decoder has made.
func (n *Narrowing) Blank(s lisp.Value) {
	n.records[n.refs[s].number()] = record{kind: kindUnibyte, text: bytes.Repeat([]byte("?"), s.Str().Len())}
}

// Clear makes nil of a part of an object that the decoder has made: see the kinds.
func (n *Narrowing) Clear(object lisp.Value, part int) { n.replace(object, part, 0) }

// LeaveOut is Clear that leaves a placeholder.
func (n *Narrowing) LeaveOut(object lisp.Value, part int) { n.replace(object, part, n.leftOut) }

func (n *Narrowing) replace(object lisp.Value, part int, with ref) {
	if at, ok := n.refs[object]; ok && part < len(n.records[at.number()].refs) {
		n.records[at.number()].refs[part] = with
	}
}

// Image ends the narrowing. Records that nothing leads to are emptied, and keep their numbers.
func (n *Narrowing) Image() *Image {
	reached, todo := make([]bool, len(n.records)), make([]ref, 0, len(n.records))
	for i := range len(n.decoder.symbols) + 1 { // The roots follow the symbols.
		todo = append(todo, ref(2*i))
	}
	for len(todo) > 0 {
		at := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !at.isFixnum() && !reached[at.number()] {
			reached[at.number()], todo = true, append(todo, n.records[at.number()].refs...)
		}
	}
	empty := record{kind: kindVector}
	for i, r := range n.records {
		if !reached[i] && r.kind != kindLateSymbol {
			n.records[i] = empty
		}
	}
	img := n.pack()
	img.readTables()
	return img
}

func (img *Image) isLeftOut(at ref) bool {
	return !at.isFixnum() && kind(img.packed(at.number())[0]) == kindOpaque && string(img.record(at).text) == leftOutName
}
