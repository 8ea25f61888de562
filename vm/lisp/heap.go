package lisp

// Heap is one world of Lisp objects: its symbols, and the journal of its changes.
type Heap struct {
	noting  bool `checkpoint:"-"` // a journal or an observer is set
	floats  uint32
	known   []Symbol
	journal *Journal `checkpoint:"-"`
	// positions is the value cell of symbols-with-pos-enabled.
	positions *Value

	// Version is the major version of the Emacs whose C code is imitated.
	Version int
	// Fill gives the content of a deferred cell. What it does is not journaled.
	Fill func(s *Symbol, c Cell) Value
	// FindTest gives the hash table test that define-hash-table-test named.
	FindTest func(name Value) (*HashTest, error)

	obarray *Obarray
	slots   int32
	ids     map[Value]int

	onMutate func(object Value) `checkpoint:"-"`
	onChange func(*Change)      `checkpoint:"-"`
	change   Change             `checkpoint:"-"` // that is being reported
}

var symPositionsEnabled = Known("symbols-with-pos-enabled")

// NewHeap returns a heap that imitates that major version of Emacs.
func NewHeap(version int) *Heap {
	h := &Heap{Version: version, known: make([]Symbol, len(known.values)), ids: map[Value]int{}}
	h.obarray = NewObarray()
	h.obarray.byName.reserve(len(known.values))
	for i, v := range known.values {
		s := h.known[i].init(v.Name())
		s.self = v
		h.AddSymbol(h.obarray, s)
	}
	for _, v := range []Value{Nil, T} {
		s := h.Symbol(v)
		s.cells[ValueCell] = v
		s.flags |= Constant | Special
	}
	h.positions = h.Symbol(symPositionsEnabled).Raw(ValueCell)
	return h
}

// ID returns a number that stands for v's address where one must show. Objects
// are numbered as they are first asked for, so a run gives the same numbers again.
func (h *Heap) ID(v Value) int {
	id, ok := h.ids[v]
	if !ok {
		id = len(h.ids) + 1
		StoreKey(h, h.ids, v, id)
	}
	return id
}
