package image

import (
	"slices"
	"strings"

	"elcdbg/vm/lisp"
)

// draft is a capture whose records can still be changed and added to.
type draft struct {
	records []record
	symbols map[string]ref // the interned ones
	roots   []ref
}

// open finds the roots, and reports whether every record is whole.
func (d *draft) open() bool {
	for _, r := range d.records {
		least, known := fixedRefs[r.kind]
		if !known || len(r.refs) < least || slices.ContainsFunc(r.refs, func(at ref) bool { return !at.isFixnum() && at.number() >= len(d.records) }) {
			return false
		}
	}
	first := slices.IndexFunc(d.records, func(r record) bool { return r.kind != kindSymbol })
	if first < 1 || string(d.records[0].text) != "nil" || len(d.records[first].refs) != rootCount {
		return false
	}
	d.roots, d.symbols = d.records[first].refs, make(map[string]ref, first)
	for i, r := range d.records[:first] {
		d.symbols[string(r.text)] = ref(2 * i)
	}
	return true
}

func (d *draft) add(r record) ref {
	d.records = append(d.records, r)
	return ref(2 * (len(d.records) - 1))
}

func (d *draft) text(at ref) string {
	if at.isFixnum() {
		return ""
	}
	return string(d.records[at.number()].text)
}

func (d *draft) pack() *Image {
	roots := slices.Clone(d.roots)
	for i, r := range d.records {
		if r.kind == kindLateSymbol {
			roots = append(roots, ref(2*i))
		}
	}
	d.add(record{kind: kindRoots, refs: roots})
	img := &Image{index: make([]byte, wordSize, wordSize*(len(d.records)+1))}
	for _, r := range d.records {
		img.records = r.appendTo(img.records)
		img.index = order.AppendUint32(img.index, uint32(len(img.records)))
	}
	return img
}

// Native is a function that the captured Emacs had as machine code.
type Native struct {
	// Name is its symbol's, or for a lambda one that the compiler made up.
	Name string
	// Unit is the .eln file that it came from.
	Unit        string
	Least, Most int // Most is lisp.Many if there is no limit
	Command     bool
	Doc         string // of a lambda
	// Code is for the finder to set to the byte-code, an object of its Heap.
	Code lisp.Value

	at int
}

// Natives is a request for the byte-code of native functions.
type Natives struct {
	Functions []*Native
	// Loaded is the files in load-history, newest first.
	Loaded []string
	// Folders is the load-path.
	Folders []string
	// Started is when Emacs started, in seconds of Unix time.
	Started int64
	Heap    *lisp.Heap
}

// listIn returns the elements of a variable's value, as far as that is a list.
func (d *draft) listIn(variable string) []ref {
	if parts := d.records[d.symbols[variable].number()].refs; len(parts) > 3 {
		return d.itemsOf(parts[3])
	}
	return nil
}

func (d *draft) itemsOf(list ref) (all []ref) {
	for !list.isFixnum() && d.records[list.number()].kind == kindCons && len(all) < len(d.records) {
		all, list = append(all, d.records[list.number()].refs[0]), d.records[list.number()].refs[1]
	}
	return all
}

func (d *draft) request() *Natives {
	n := &Natives{Heap: lisp.NewHeap(d.roots[rootMajor].number())}
	for _, entry := range d.listIn("load-history") {
		if !entry.isFixnum() && d.records[entry.number()].kind == kindCons {
			n.Loaded = append(n.Loaded, d.text(d.records[entry.number()].refs[0]))
		}
	}
	for _, folder := range d.listIn("load-path") {
		n.Folders = append(n.Folders, d.text(folder))
	}
	if !d.roots[rootFacts].isFixnum() {
		for fact := range slices.Chunk(d.records[d.roots[rootFacts].number()].refs, 2) {
			if d.text(fact[0]) == "started" {
				n.Started = int64(fact[len(fact)-1].number())
			}
		}
	}
	for i, r := range d.records {
		if r.kind == kindNative {
			f := &Native{
				Name: string(r.text), Unit: d.text(r.refs[3]), Least: r.refs[0].number(), Most: lisp.Many,
				Command: r.refs[2] != 0, Doc: d.text(r.refs[4]), at: i,
			}
			if r.refs[1].isFixnum() {
				f.Most = r.refs[1].number()
			}
			n.Functions = append(n.Functions, f)
		}
	}
	return n
}

// resolve turns each native function into its byte-code, or else into a primitive
// that no machine has.
func (d *draft) resolve(find func(*Natives)) {
	n := d.request()
	if find != nil {
		find(n)
	}
	e := encoder{draft: d, heap: n.Heap, refs: map[lisp.Value]ref{}}
	for _, f := range n.Functions {
		if f.Code.IsTrue() {
			e.refs[f.Code] = ref(2 * f.at)
			e.todo = append(e.todo, unwritten{f.Code, f.at})
			continue
		}
		r := d.records[f.at]
		// Only native code calls a trampoline, so none is missed.
		if !strings.Contains(f.Unit, "subr--trampoline-") {
			r.text = append(r.text, Uncarried...)
		}
		d.records[f.at] = record{kindSubr, r.refs[:4], r.text}
	}
	e.drain()
}

// Uncarried ends the name of a native function whose byte-code was not found.
const Uncarried = " (native code whose byte-code was not found)"

// encoder adds to a draft objects that were read from compiled files.
type encoder struct {
	*draft
	heap *lisp.Heap
	refs map[lisp.Value]ref
	todo []unwritten
}

type unwritten struct {
	object lisp.Value
	at     int
}

func (e *encoder) refer(values ...lisp.Value) []ref {
	refs := make([]ref, len(values))
	for i, v := range values {
		var known bool
		if v.IsFixnum() {
			refs[i], known = fixnum(v.Int()), true
		} else if refs[i], known = e.refs[v]; !known && v.IsSymbol() && e.heap.Symbol(v).Has(lisp.Interned) {
			refs[i], known = e.symbols[v.Name()]
		}
		if !known {
			refs[i] = e.add(record{})
			e.refs[v], e.todo = refs[i], append(e.todo, unwritten{v, refs[i].number()})
		}
	}
	return refs
}

func (e *encoder) drain() {
	for i := 0; i < len(e.todo); i++ {
		r := e.recordOf(e.todo[i].object)
		e.records[e.todo[i].at] = r
	}
}

func (e *encoder) recordOf(v lisp.Value) record {
	for kind, slotKind := range slotKinds {
		if v.Is(slotKind) {
			return record{kind: kind, refs: e.refer(v.Slots()...)}
		}
	}
	switch s, table := v.Str(), v.HashTable(); {
	case v.IsCons():
		return record{kind: kindCons, refs: e.refer(v.Car(), v.Cdr())}
	case v.IsSymbol() && e.heap.Symbol(v).Has(lisp.Interned):
		return record{kind: kindLateSymbol, text: []byte(v.Name())}
	case v.IsSymbol():
		return record{kindUninterned, []ref{0, 0}, []byte(v.Name())}
	case s != nil:
		r := record{kind: kindUnibyte, text: s.Bytes()}
		if s.Multibyte() {
			r.kind = kindMultibyte
		}
		for _, span := range s.Spans() {
			r.refs = append(r.refs, e.refer(lisp.Int(span.Start), lisp.Int(span.End), span.Plist)...)
		}
		return r
	case table != nil:
		refs := e.refer(table.Test(), table.Weakness, lisp.Int(table.Size))
		for key, value := range table.All {
			refs = append(refs, e.refer(key, value)...)
		}
		return record{kind: kindHashTable, refs: refs}
	}
	return record{kind: kindPrinted, text: []byte(e.heap.Prin1(v))}
}
