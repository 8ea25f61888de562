package image

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/vm/lisp"
)

// A capture is laid over a machine that already has a library. That gives what a
// running Emacs cannot tell without changing, such as which variables are constant.

// Borrow returns a decoder for a capture, which has not yet changed any symbol.
func (img *Image) Borrow(h *lisp.Heap, maker Maker) *Decoder {
	d := &Decoder{img: img, heap: h, maker: maker, symbols: make([]*lisp.Symbol, len(img.names))}
	d.pages = make([]*[pageSize]lisp.Value, len(img.index)/wordSize/pageSize+1)
	for i, name := range slices.Backward(img.names) {
		d.symbols[i] = h.Symbol(h.Intern(name))
	}
	for _, late := range img.roots[rootCount:] {
		d.decode(late)
	}
	return d
}

// Cover gives the symbols of the capture their cells, which are decoded when they
// are first used. Other symbols keep theirs.
func (d *Decoder) Cover() error {
	const told = lisp.Special | lisp.AutoLocal | lisp.Watched
	h, below, origins := d.heap, d.heap.Fill, make([]int32, len(d.symbols))
	d.filled = make([]uint8, len(d.symbols))
	h.Fill = func(s *lisp.Symbol, c lisp.Cell) lisp.Value {
		if s.Origin >= 0 {
			return below(s, c)
		}
		i := ^s.Origin
		at := d.img.symbols[i].cells[c]
		// The library's own function serves a look better than a placeholder does.
		if c != lisp.ValueCell && origins[i] > 0 && d.img.isLeftOut(at) {
			if v := below(&lisp.Symbol{Origin: origins[i]}, c); v.IsTrue() {
				return v
			}
		}
		d.filled[i] |= 1 << c
		return d.decode(at)
	}
	for i, s := range d.symbols {
		stored := &d.img.symbols[i]
		origins[i], s.Origin = s.Origin, ^int32(i)
		h.SetFlags(s, stored.flags&told, true)
		switch value := stored.cells[lisp.ValueCell]; {
		case stored.flags&lisp.Aliased != 0:
			base := d.symbols[value.number()]
			if s.Has(lisp.Constant|lisp.BuiltIn) && s.Alias() == nil || leadsTo(base, s) {
				return fmt.Errorf("%s cannot be an alias of %s", s.Name(), base.Name())
			}
			h.SetAlias(s, base)
			h.SetCell(s, lisp.ValueCell, lisp.Unbound)
		case s.Has(lisp.Constant) && !s.IsDeferred(lisp.ValueCell):
		case s.Has(lisp.IntegerOnly|lisp.Urgent) && stored.bound:
			h.SetCell(s, lisp.ValueCell, h.Fill(s, lisp.ValueCell)) // The machine reads these with no check.
		case stored.bound:
			d.setCell(s, stored, lisp.ValueCell)
		default:
			h.SetCell(s, lisp.ValueCell, lisp.Unbound)
		}
		d.setCell(s, stored, lisp.FunctionCell)
		d.setCell(s, stored, lisp.PlistCell)
	}
	return nil
}

func leadsTo(from, to *lisp.Symbol) bool {
	return from != nil && (from == to || leadsTo(from.Alias(), to))
}

// Opaques yields each object that the maker makes, with what the capture tells of it.
func (d *Decoder) Opaques(yield func(object, details lisp.Value) bool) {
	for i := len(d.symbols); i < d.img.len(); i++ {
		if kind(d.img.packed(i)[0]) != kindOpaque {
			continue
		}
		details := lisp.Nil
		if refs := d.img.record(ref(2 * i)).refs; len(refs) > 1 {
			details = d.decode(refs[1])
		}
		if !yield(d.decode(ref(2*i)), details) {
			return
		}
	}
}

// Value returns the default value that a capture has for a variable, or nil.
func (d *Decoder) Value(name string) lisp.Value {
	if i := slices.Index(d.img.names, name); i >= 0 && d.img.symbols[i].bound {
		return d.decode(d.img.symbols[i].cells[lisp.ValueCell])
	}
	return lisp.Nil
}

// Placeholder starts the name of an object that could not be carried.
const Placeholder = "\x00"

// Census counts what a capture holds.
type Census struct {
	Symbols, Objects int
	// Placeholders counts, by type, the objects that could not be carried.
	Placeholders map[string]int
	// Uncarried names the native functions that have no byte-code.
	Uncarried []string
	// Program is the captured Emacs.
	Program string
}

// Census goes through the records.
func (img *Image) Census() Census {
	c := Census{Symbols: len(img.symbols), Objects: img.len(), Placeholders: map[string]int{}}
	for _, witness := range img.record(img.roots[rootWitnesses]).refs {
		c.Program = string(img.record(witness).text)
	}
	for i := len(img.symbols); i < img.len(); i++ {
		switch kind(img.packed(i)[0]) {
		case kindSubr:
			if name, ok := strings.CutSuffix(string(img.record(ref(2*i)).text), Uncarried); ok {
				c.Uncarried = append(c.Uncarried, name)
			}
		case kindOpaque:
			r := img.record(ref(2 * i))
			// Nothing that runs here has a use for a unit of native code.
			if typ := string(img.record(r.refs[0]).text); strings.HasPrefix(string(r.text), Placeholder) && typ != "native-comp-unit" && string(r.text) != leftOutName {
				c.Placeholders[typ]++
			}
		}
	}
	return c
}
