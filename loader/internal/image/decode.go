package image

import (
	"bytes"
	"fmt"
	"slices"

	"elcdbg/vm/lisp"
)

// Maker makes the objects that only a machine can.
type Maker interface {
	// Subr returns the primitive of that name.
	Subr(name string, least, most int) *lisp.Subr
	// Opaque returns an object, such as a marker, for which type-of gives typ.
	// The name of a buffer is its own; see also Placeholder.
	Opaque(typ lisp.Value, name string) lisp.Value
}

// Decoder makes an image's objects in one heap, each once.
type Decoder struct {
	img     *Image `checkpoint:"fixed"`
	heap    *lisp.Heap
	maker   Maker
	symbols []*lisp.Symbol
	pages   []*[pageSize]lisp.Value // the objects made so far, by number
	filled  []uint8                 // of a capture, by symbol: a bit for each lisp.Cell

	// An object is first made empty, so that cycles and long lists need no
	// recursion. Hash tables are filled last, when their keys are complete.
	empty  []ref
	tables []emptyTable
}

type emptyTable struct {
	table   *lisp.HashTable
	entries []lisp.Value
}

// Attach interns the image's symbols in a new heap. Their cells are decoded when
// they are first used.
func (img *Image) Attach(h *lisp.Heap, maker Maker) *Decoder {
	d := &Decoder{img: img, heap: h, maker: maker, symbols: h.InternAll(img.names)}
	d.pages = make([]*[pageSize]lisp.Value, len(img.index)/wordSize/pageSize+1)
	h.Fill = func(s *lisp.Symbol, c lisp.Cell) lisp.Value { return d.decode(img.symbols[s.Origin].cells[c]) }
	for i, s := range d.symbols {
		stored := &img.symbols[i]
		s.Origin = int32(i)
		h.SetFlags(s, stored.flags, true)
		switch {
		case stored.flags&lisp.Aliased != 0:
			h.SetAlias(s, d.symbols[stored.cells[lisp.ValueCell].number()])
		case stored.bound:
			d.setCell(s, stored, lisp.ValueCell)
		}
		d.setCell(s, stored, lisp.FunctionCell)
		d.setCell(s, stored, lisp.PlistCell)
	}
	// The obarray must not depend on which cells have been looked at.
	for _, late := range img.roots[rootCount:] {
		d.decode(late)
	}
	return d
}

func (d *Decoder) setCell(s *lisp.Symbol, stored *symbol, c lisp.Cell) {
	// A number in a capture may be private, so it must be seen whether that is read.
	if at := stored.cells[c]; d.isSymbol(at) || at.isFixnum() && d.filled == nil {
		d.heap.SetCell(s, c, d.value(at))
	} else {
		s.Defer(c)
	}
}

// Fact returns the value of one of the recipe's facts, if Emacs gave one.
func (d *Decoder) Fact(name string) (v lisp.Value, ok bool) {
	if at, ok := d.img.facts[name]; ok {
		d.heap.Quietly(func() { v = d.decode(at) })
		return v, true
	}
	return lisp.Nil, false
}

// Buffers returns a list with (BUFFER SYNTAX-TABLE KEYMAP . LOCALS) for each
// buffer. LOCALS is as buffer-local-variables gives it.
func (d *Decoder) Buffers() lisp.Value { return d.decode(d.img.roots[rootBuffers]) }

// decode returns an object, with all that it leads to short of symbols' cells.
func (d *Decoder) decode(at ref) lisp.Value {
	v := d.value(at)
	var r record
	for len(d.empty) > 0 {
		at, d.empty = d.empty[len(d.empty)-1], d.empty[:len(d.empty)-1]
		r.unpack(d.img.packed(at.number()))
		d.fill(*d.place(at), r)
	}
	tables := d.tables
	d.tables = nil
	for _, t := range tables {
		for entry := range slices.Chunk(t.entries, 2) {
			// Only keys that equal cannot compare fail, and Emacs could not find those either.
			_ = d.heap.PutHash(t.table, entry[0], entry[1])
		}
	}
	return v
}

func (d *Decoder) isSymbol(at ref) bool { return !at.isFixnum() && at.number() < len(d.symbols) }

// value returns an object, which may still be empty.
func (d *Decoder) value(at ref) lisp.Value {
	switch {
	case at.isFixnum():
		return lisp.Int(at.number())
	case d.isSymbol(at):
		return d.symbols[at.number()].Value()
	}
	place := d.place(at)
	if place.IsNil() {
		*place = d.make(at)
	}
	return *place
}

// An object's parts have numbers near its own, so most pages are never needed.
const pageSize = 32

func (d *Decoder) place(at ref) *lisp.Value {
	page := &d.pages[at.number()/pageSize]
	if *page == nil {
		*page = new([pageSize]lisp.Value)
	}
	return &(*page)[at.number()%pageSize]
}

var slotKinds = map[kind]lisp.Kind{kindVector: lisp.KindVector, kindRecord: lisp.KindRecord, kindFunc: lisp.KindFunc}

func (d *Decoder) make(at ref) lisp.Value {
	d.empty = append(d.empty, at)
	if kind(d.img.packed(at.number())[0]) == kindCons {
		return lisp.Cons(lisp.Nil, lisp.Nil)
	}
	switch r := d.img.record(at); r.kind {
	case kindUnibyte, kindMultibyte:
		return lisp.NewString(bytes.Clone(r.text), r.kind == kindMultibyte).Value()
	case kindVector, kindRecord, kindFunc:
		return lisp.WithSlots(slotKinds[r.kind], make([]lisp.Value, len(r.refs)))
	case kindLateSymbol:
		return d.heap.Intern(string(r.text))
	case kindUninterned:
		return lisp.NewSymbol(string(r.text)).Value()
	case kindHashTable:
		return d.makeHashTable(r)
	case kindCharTable:
		return lisp.NewCharTable(d.value(r.refs[0]), r.refs[3].number(), lisp.Nil).Value()
	case kindObarray:
		return d.makeObarray(lisp.NewObarray(), d.value(r.refs[0]))
	case kindMainObarray:
		return d.makeObarray(d.heap.Obarray(), d.value(r.refs[0]))
	case kindSubr:
		return d.maker.Subr(string(r.text), r.refs[0].number(), d.mostArguments(r.refs[1])).Value()
	case kindOpaque:
		return d.maker.Opaque(d.value(r.refs[0]), string(r.text))
	default:
		return must(lisp.NewReader(d.heap, r.text).Read())
	}
}

func (d *Decoder) mostArguments(at ref) int {
	switch d.value(at).Name() {
	case "many":
		return lisp.Many
	case "unevalled":
		return lisp.Unevalled
	}
	return at.number()
}

func (d *Decoder) makeHashTable(r record) lisp.Value {
	table := must(d.heap.NewHashTable(d.value(r.refs[0])))
	table.Weakness, table.Size = d.value(r.refs[1]), r.refs[2].number()
	return table.Value()
}

// makeObarray returns o itself or, given a length, a vector that stands for it.
func (d *Decoder) makeObarray(o *lisp.Obarray, length lisp.Value) lisp.Value {
	if o.SetSize(max(length.Int(), -length.Int())); length.Int() < 0 {
		return o.Value()
	}
	slots := slices.Repeat([]lisp.Value{lisp.Int(0)}, length.Int())
	slots[0] = o.Value()
	return lisp.Vector(slots...)
}

// fill gives an empty object its parts.
func (d *Decoder) fill(v lisp.Value, r record) {
	if r.kind == kindCons {
		lisp.InitCar(v, d.value(r.refs[0]))
		lisp.InitCdr(v, d.value(r.refs[1]))
		return
	}
	parts := make([]lisp.Value, len(r.refs))
	for i, at := range r.refs {
		parts[i] = d.value(at)
	}
	switch r.kind {
	case kindVector, kindRecord, kindFunc:
		copy(v.Slots(), parts)
	case kindUnibyte, kindMultibyte:
		var spans []lisp.Span
		for span := range slices.Chunk(parts, 3) {
			spans = append(spans, lisp.Span{Start: span[0].Int(), End: span[1].Int(), Plist: span[2]})
		}
		v.Str().WithSpans(spans)
	case kindUninterned:
		for i, c := range []lisp.Cell{lisp.FunctionCell, lisp.PlistCell, lisp.ValueCell}[:len(parts)] {
			d.heap.SetCell(d.heap.Symbol(v), c, parts[i])
		}
	case kindObarray:
		for _, s := range slices.Backward(parts[1:]) {
			d.heap.AddSymbol(must(d.heap.CheckObarray(v)), d.heap.Symbol(s))
		}
	case kindCharTable:
		d.fillCharTable(v.CharTable(), parts)
	case kindHashTable:
		d.tables = append(d.tables, emptyTable{v.HashTable(), parts[3:]})
	case kindSubr:
		v.Subr().Interactive = parts[2]
	}
}

func (d *Decoder) fillCharTable(t *lisp.CharTable, parts []lisp.Value) {
	d.heap.SetParent(t, parts[1])
	d.heap.SetDefault(t, parts[2])
	extras := copy(t.Extras(), parts[4:])
	for run := range slices.Chunk(parts[4+extras:], 3) {
		d.heap.SetRange(t, rune(run[0].Int()), rune(run[1].Int()), run[2])
	}
}

// must is for steps that cannot fail on an image that was validated.
func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("the image holds an object that cannot be made: %v", err))
	}
	return v
}
