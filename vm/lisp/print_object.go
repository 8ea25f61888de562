package lisp

import (
	"strings"

	"elcdbg/internal/base/since"
)

var symBuffer = Known("buffer")

// Rehashing returns the rehash size and threshold of t, defaults filled in.
func (h *Heap) Rehashing(t *HashTable) (size, threshold Value) {
	// Made without Heap.Float, since printing must leave the heap as it was.
	var scratch Heap
	size, threshold = t.RehashSize, t.RehashThreshold
	if size.IsNil() || h.Version >= since.LeanHashTables {
		size = scratch.Float(1.5)
	}
	if threshold.IsNil() || h.Version >= since.LeanHashTables {
		threshold = scratch.Float(0.8125)
	}
	return size, threshold
}

func (p *printer) hashTable(t *HashTable) {
	verbose := p.heap.Version < since.LeanHashTables
	field := func(name string, v Value, wanted bool) {
		if wanted {
			p.write(" " + name + " ")
			p.object(v)
		}
	}
	p.write("#s(hash-table")
	if verbose {
		p.write(" size ")
		p.number(p.heap.Capacity(t))
	}
	size, threshold := p.heap.Rehashing(t)
	field("test", t.Test(), verbose || t.Test() != symEql)
	field("weakness", t.Weakness, t.Weakness.IsTrue())
	field("rehash-size", size, verbose)
	field("rehash-threshold", threshold, verbose)
	field("purecopy", T, t.Pure && p.heap.Version < since.NoPureSpace)
	if verbose || t.Count() > 0 {
		p.write(" data (")
		p.entries(t)
		p.close(")")
	}
	p.close(")")
}

func (p *printer) entries(t *HashTable) {
	i := 0
	for key, value := range t.All {
		if p.stopped() {
			return
		}
		if i > 0 {
			p.write(" ")
		}
		if i == p.Length && (i > 0 || p.heap.Version >= since.NewPrinter) {
			p.write("...")
			return
		}
		p.object(key)
		p.write(" ")
		p.object(value)
		i++
	}
}

// unreadable prints an object of the form #<...>.
func (p *printer) unreadable(v Value) {
	if positioned := v.Positioned(); positioned != nil && p.SymbolsBare {
		p.symbol(positioned.Symbol)
		return
	}
	if p.Unreadable != nil {
		var answer Value
		if answer, p.err = p.Unreadable(v); answer.IsString() {
			p.out = append(p.out, answer.Str().MultibyteBytes()...)
		}
		if p.err != nil || answer.IsTrue() {
			return
		}
	}
	switch v.Kind() {
	case KindPositioned:
		p.write("#<symbol ")
		p.symbol(v.Positioned().Symbol)
		p.write(" at ")
		p.number(v.Positioned().Pos)
		p.write(">")
	case KindSubr:
		p.write("#<subr " + v.Subr().Name + ">")
	case KindObarray:
		p.write("#<obarray n=")
		p.number(len(v.Obarray().Symbols()))
		p.write(">")
	case KindObject:
		p.foreign(v.Object())
	default:
		p.write("#<unbound>")
	}
}

func (p *printer) foreign(object Object) {
	text := object.String()
	if !p.Escape && object.TypeOf() == symBuffer {
		if name, live := strings.CutPrefix(text, "#<buffer "); live {
			text = strings.TrimSuffix(name, ">")
		}
	}
	p.out = AppendDecoded(p.out, []byte(text))
}
