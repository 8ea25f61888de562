package lisp

import (
	"slices"

	"elcdbg/internal/base/since"
)

// Numbering is the state of print-continuous-numbering.
type Numbering struct {
	// Table is print-number-table. It maps an object to its label, negative while
	// that has not been printed, or from Emacs 30 to a string that stands for it.
	Table *HashTable
	// Last is the label given last.
	Last int
}

// A sharing is what one print knows of an object. The zero value is an object met once.
type sharing struct {
	number  int
	printed bool
	text    *String
}

func (l sharing) shows() bool { return l.number != 0 || l.text != nil }

// LabelShared enters the objects that occur more than once in v into the table of
// options.Numbering, and prints nothing.
func (h *Heap) LabelShared(v Value, options *PrintOptions) error {
	p := printer{PrintOptions: *options, heap: h}
	p.walkShared(v, false)
	p.saveLabels()
	return p.err
}

func (p *printer) findShared(v Value) { p.walkShared(v, p.Numbering != nil) }

// walkShared numbers objects in the order in which they are met for the second
// time. If more prints follow, an uninterned symbol may recur and is numbered at once.
func (p *printer) walkShared(root Value, continued bool) {
	p.labels = map[Value]sharing{}
	last := 0
	if p.Numbering != nil {
		last = p.Numbering.Last
	}
	for stack := []Value{root}; len(stack) > 0 && p.err == nil; p.poll() {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; !p.canShare(v) {
			continue
		}
		l, met := p.labels[v]
		if !met {
			l, met = p.earlierLabel(v)
		}
		if !l.shows() && (met || continued && v.IsSymbol()) {
			last++
			l.number = last
		}
		if p.labels[v] = l; !met {
			start := len(stack)
			stack = appendParts(stack, v)
			slices.Reverse(stack[start:])
		}
	}
	if p.Numbering != nil {
		p.Numbering.Last = last
	}
	if p.Labelled != nil {
		p.Labelled(last)
	}
}

func (p *printer) canShare(v Value) bool {
	if v.IsSymbol() {
		return p.Gensym && !p.heap.Symbol(v).Has(Interned)
	}
	if p.heap.Version >= since.EmptyObjectsUnlabelled && (v.IsString() && v.Str().Len() == 0 || v.Is(KindVector) && len(v.Slots()) == 0) {
		return false
	}
	return v.IsCons() || v.IsString() || v.HasSlots() || v.Is(KindHashTable)
}

func appendParts(parts []Value, v Value) []Value {
	switch v.Kind() {
	case KindCons:
		return append(parts, v.Car(), v.Cdr())
	case KindString:
		// Our spans may share a plist where Emacs has copies.
		for _, span := range v.Str().Spans() {
			parts = slices.AppendSeq(parts, span.Plist.Items)
		}
	case KindHashTable:
		for key, value := range v.HashTable().All {
			parts = append(parts, key, value)
		}
	}
	return append(parts, v.Slots()...)
}

func (p *printer) earlierLabel(v Value) (l sharing, met bool) {
	if p.Numbering == nil || p.Numbering.Table.Count() == 0 {
		return l, false
	}
	var entry Value
	entry, _, p.err = p.heap.GetHash(p.Numbering.Table, v)
	if entry.IsFixnum() {
		l = sharing{number: max(entry.Int(), -entry.Int()), printed: entry.Int() > 0}
	} else if p.heap.Version >= since.TextLabels {
		l.text = entry.Str()
	}
	return l, entry.IsTrue()
}

func (p *printer) saveLabels() {
	if p.Numbering == nil {
		return
	}
	var numbered []Value
	for v, l := range p.labels {
		if l.number != 0 {
			numbered = append(numbered, v)
		}
	}
	slices.SortFunc(numbered, func(a, b Value) int { return p.labels[a].number - p.labels[b].number })
	for _, v := range numbered {
		n := p.labels[v].number
		if !p.labels[v].printed {
			n = -n
		}
		if err := p.heap.PutHash(p.Numbering.Table, v, Int(n)); err != nil {
			p.err = err
		}
	}
}

// printLabel prints #N= or #N# if v has a label, and reports whether v is done with.
func (p *printer) printLabel(v Value) bool {
	if !p.canShare(v) {
		return false
	}
	l := p.labels[v]
	if l.text != nil {
		p.out = append(p.out, l.text.MultibyteBytes()...)
		return true
	}
	if l.number == 0 || p.skipsLabel(v) {
		return false
	}
	p.write("#")
	p.number(l.number)
	if l.printed {
		p.write("#")
		return true
	}
	p.write("=")
	p.labels[v] = sharing{number: l.number, printed: true}
	return false
}

// skipsLabel reports whether v is a plain string so near the top that Emacs 28
// gives it a number and yet prints it in full.
func (p *printer) skipsLabel(v Value) bool {
	return p.heap.Version < since.NewPrinter && v.IsString() && len(v.Str().Spans()) == 0 &&
		len(p.open) <= 1 && p.Numbering == nil
}
