package lisp

import (
	"slices"

	"elcdbg/internal/base/since"
)

// Obarray is a table of symbols by name.
type Obarray struct {
	byName nameIndex
	order  []*Symbol
	size   int // see SetSize
}

// NewObarray returns an empty obarray.
func NewObarray() *Obarray { return new(Obarray) }

// Value returns o as a Value.
func (o *Obarray) Value() Value { return tagged(o, KindObarray) }

// Find returns the symbol whose name is that multibyte text, or nil.
func (o *Obarray) Find(name []byte) *Symbol { return o.byName.find(name) }

// Symbols returns the symbols, oldest first. The slice must not be changed.
func (o *Obarray) Symbols() []*Symbol { return o.order }

// Obarray returns the standard obarray.
func (h *Heap) Obarray() *Obarray { return h.obarray }

// Intern returns the symbol of that name in the standard obarray. The name is in
// the multibyte encoding.
func (h *Heap) Intern(name string) Value {
	s := h.obarray.byName.get(name)
	if s == nil {
		s = NewSymbol(name)
		h.AddSymbol(h.obarray, s)
	}
	return s.self
}

// internIn is Intern for any obarray. It does not keep name.
func (h *Heap) internIn(o *Obarray, name []byte) Value {
	s := o.Find(name)
	if s == nil {
		s = NewSymbol(string(name))
		h.AddSymbol(o, s)
	}
	return s.self
}

// InternAll interns many names at once, in few allocations. They come as mapatoms
// gave them, the newest of a bucket first, and count as older than all others.
func (h *Heap) InternAll(names []string) []*Symbol {
	o := h.obarray
	o.byName.reserve(len(names))
	earlier, others := len(o.order), make(map[*Symbol]bool, len(o.order))
	for _, s := range o.order {
		others[s] = true
	}
	o.order = slices.Grow(o.order, len(names))
	symbols, fresh := make([]*Symbol, len(names)), make([]Symbol, len(names))
	for i, name := range names {
		if symbols[i] = o.byName.get(name); symbols[i] == nil {
			symbols[i] = fresh[i].init(name)
			h.AddSymbol(o, symbols[i])
		} else {
			delete(others, symbols[i])
		}
	}
	later := slices.DeleteFunc(o.order[:earlier], func(s *Symbol) bool { return !others[s] })
	o.order = slices.Concat(symbols, later)
	slices.Reverse(o.order[:len(symbols)])
	return symbols
}

// AddSymbol puts a new symbol, whose name is not there yet, into o.
func (h *Heap) AddSymbol(o *Obarray, s *Symbol) {
	if o == h.obarray {
		if s.flags |= Interned; s.IsKeyword() {
			s.cells[ValueCell] = s.self
			s.flags |= Constant | Special
		}
	}
	o.add(s, len(o.order))
	if h.journal != nil {
		h.noteSymbol(o, s, len(o.order)-1)
	}
}

// RemoveSymbol takes s out of o, where it must be.
func (h *Heap) RemoveSymbol(o *Obarray, s *Symbol) {
	i := slices.Index(o.order, s)
	o.remove(s, i)
	h.SetFlags(s, Interned, false)
	if h.journal != nil {
		h.noteSymbol(o, s, i)
	}
}

// ClearObarray takes all symbols out of o.
func (h *Heap) ClearObarray(o *Obarray) {
	Store(h, o, Obarray{size: 8})
}

func (h *Heap) noteSymbol(o *Obarray, s *Symbol, i int) {
	h.Note(func() {
		if o.byName.get(s.name) == s {
			o.remove(s, i)
		} else {
			o.add(s, i)
		}
	})
}

func (o *Obarray) add(s *Symbol, i int) {
	o.byName.add(s)
	o.order = slices.Insert(o.order, i, s)
}

func (o *Obarray) remove(s *Symbol, i int) {
	o.byName.remove(s)
	o.order = slices.Delete(o.order, i, i+1)
}

var symObarrayp, symVectorp = Known("obarrayp"), Known("vectorp")

// CheckObarray returns the obarray that v stands for. A vector serves as one, as
// it did before Emacs 30: its first slot then holds the table.
func (h *Heap) CheckObarray(v Value) (*Obarray, error) {
	if o := v.Obarray(); o != nil {
		return o, nil
	}
	if slots := v.Slots(); v.Is(KindVector) && len(slots) > 0 {
		if slots[0] == Int(0) {
			o := NewObarray()
			if h.Version < since.ObarrayObjects {
				o.size = len(slots)
			}
			h.SetSlot(v, 0, o.Value())
		}
		if o := slots[0].Obarray(); o != nil {
			return o, nil
		}
		if h.Version < since.ObarrayObjects && slots[0].IsSymbol() {
			return h.obarrayOf(slots), nil
		} else if h.Version < since.ObarrayObjects {
			return nil, Errorf("Bad data in guts of obarray")
		}
	}
	if h.Version < since.ObarrayObjects {
		return nil, WrongType(symVectorp, v)
	}
	return nil, WrongType(symObarrayp, v)
}

// obarrayOf serves for a vector that was written with symbols in it, as some tests
// do to look among just those.
func (h *Heap) obarrayOf(slots []Value) *Obarray {
	o := NewObarray()
	for _, v := range slices.Backward(slots) {
		if s := h.Symbol(v); s != nil && o.byName.get(s.name) == nil {
			o.add(s, len(o.order))
		}
	}
	return o
}
