package lisp

// Symbol holds a symbol's cells in one Heap.
type Symbol struct {
	cells  [3]Value
	flags  Flags
	slot   int32 // where Locals keeps it, or 0; in a Known value, its index
	alias  *Symbol
	self   Value
	name   string
	string *String
	// Origin is free for whoever fills pending cells.
	Origin int32
}

// Cell names one of a symbol's three cells.
type Cell int

// The cells of a symbol.
const (
	ValueCell Cell = iota
	FunctionCell
	PlistCell
)

// Flags says what kind of variable a symbol is.
type Flags uint16

// The flags of a symbol.
const (
	Special     Flags = 1 << iota // let binds it dynamically
	Interned                      // it is in the standard obarray
	BuiltIn                       // Emacs defines it in C
	Constant                      // it cannot be set
	Aliased                       // it stands for another variable
	Localized                     // some buffer may have a value of its own
	AutoLocal                     // setting it makes it local
	PerBuffer                     // a built-in variable of buffers; also AutoLocal
	AlwaysLocal                   // a PerBuffer variable that is local in every buffer
	IntegerOnly                   // a built-in variable that holds an integer
	BooleanOnly                   // a built-in variable that holds t or nil
	Watched                       // it has Lisp watchers
	Trapped                       // the debugger watches it
	Urgent                        // the machine must know at once when it is set

	// Indirect are the flags with which the value may not be in the value cell.
	Indirect = Aliased | Localized
	// Guarded are the flags with which setting is more than storing.
	Guarded = ^(Special | Interned | BuiltIn)
)

var known = struct {
	values []Value
	byName map[string]Value
}{[]Value{Nil}, map[string]Value{"nil": Nil}}

// Known returns a symbol that is the same Value in every Heap, each of which has
// its own cells for it. Call it only to initialise package variables.
func Known(name string) Value {
	v, ok := known.byName[name]
	if !ok {
		v = knownValue(&Symbol{name: name, slot: int32(len(known.values))})
		known.values = append(known.values, v)
		known.byName[name] = v
	}
	return v
}

func (s *Symbol) init(name string) *Symbol {
	s.name, s.self, s.cells[ValueCell] = name, tagged(s, KindSymbol), Unbound
	return s
}

// NewSymbol returns an uninterned symbol. The name is in the multibyte encoding.
func NewSymbol(name string) *Symbol { return new(Symbol).init(name) }

// NewSymbolOf returns an uninterned symbol whose name is that very string.
func NewSymbolOf(name *String) *Symbol {
	s := NewSymbol(string(name.MultibyteBytes()))
	s.string = name
	return s
}

// Value returns s as a Value.
func (s *Symbol) Value() Value { return s.self }

// Name returns the name in the multibyte encoding.
func (s *Symbol) Name() string { return s.name }

// NameString returns the name as symbol-name does: the same string each time.
func (s *Symbol) NameString() *String {
	if s.string == nil {
		data := []byte(s.name)
		s.string = NewString(data, !IsASCII(data))
	}
	return s.string
}

// Has reports whether s has any of the flags.
func (s *Symbol) Has(flags Flags) bool { return s.flags&flags != 0 }

// IsKeyword reports whether s is a keyword.
func (s *Symbol) IsKeyword() bool { return s.Has(Interned) && s.name != "" && s.name[0] == ':' }

// Base returns the variable that s stands for: s itself, unless it is an alias.
func (s *Symbol) Base() *Symbol {
	for s.alias != nil {
		s = s.alias
	}
	return s
}

// Alias returns the variable that s is an alias of, or nil.
func (s *Symbol) Alias() *Symbol { return s.alias }

// Raw returns the place of a cell for a fast path, which must leave it to the
// Heap's methods if the content IsMissing or the Heap is Noting.
func (s *Symbol) Raw(c Cell) *Value { return &s.cells[c] }

// Defer leaves a cell to be filled by the Heap's Fill when it is first used.
func (s *Symbol) Defer(c Cell) { s.cells[c] = pending }

// IsDeferred reports whether a cell has yet to be filled.
func (s *Symbol) IsDeferred(c Cell) bool { return s.cells[c].Is(kindPending) }

// Cell returns the content of a cell. The value cell holds the default value.
func (h *Heap) Cell(s *Symbol, c Cell) Value {
	if s.IsDeferred(c) {
		h.fill(s, c)
	}
	return s.cells[c]
}

func (h *Heap) fill(s *Symbol, c Cell) {
	h.Quietly(func() { s.cells[c] = h.Fill(s, c) })
}

// SetCell changes a cell, with no regard for flags.
func (h *Heap) SetCell(s *Symbol, c Cell, v Value) { h.setIn(s.self, int(c), &s.cells[c], v) }

// SetFlags turns flags on or off.
func (h *Heap) SetFlags(s *Symbol, flags Flags, on bool) {
	switch {
	case !on:
		flags = s.flags &^ flags
	case flags&(Localized|AutoLocal) != 0:
		if s.slot == 0 {
			h.slots++
			s.slot = h.slots
		}
		flags |= s.flags | Localized
	default:
		flags |= s.flags
	}
	// Only the changed flags are journaled, as the debugger sets Trapped at any time.
	changed := flags ^ s.flags
	if s.flags = flags; changed != 0 && h.journal != nil {
		h.Note(func() { s.flags ^= changed })
	}
}

// SetAlias makes s stand for the variable base, or for itself again if that is nil.
func (h *Heap) SetAlias(s, base *Symbol) {
	Store(h, &s.alias, base)
	h.SetFlags(s, Aliased, base != nil)
}

// Function returns the content of a bare symbol's function cell.
func (h *Heap) Function(symbol Value) Value { return h.Cell(h.Symbol(symbol), FunctionCell) }

// Get returns a property of a symbol, and nil if it is not one.
func (h *Heap) Get(symbol, property Value) Value {
	s := h.AsSymbol(symbol)
	if s == nil {
		return Nil
	}
	return h.PlistGet(h.Cell(s, PlistCell), property)
}

// Put sets a property of a symbol.
func (h *Heap) Put(symbol, property, v Value) error {
	s, err := h.CheckSymbol(symbol)
	if err != nil {
		return err
	}
	plist, err := h.PlistPut(h.Cell(s, PlistCell), property, v)
	if err == nil {
		h.SetCell(s, PlistCell, plist)
	}
	return err
}

// AsSymbol returns the cells of v if symbolp holds for it, else nil.
func (h *Heap) AsSymbol(v Value) *Symbol { return h.Symbol(h.Bare(v)) }
