package lisp

import (
	"slices"
	"unsafe"
)

type vector struct{ slots []Value }

// Emacs has one empty vector. Nothing in it can change, so heaps share it.
var emptyVector vector

// Vector returns a vector that keeps slots.
func Vector(slots ...Value) Value {
	if len(slots) == 0 {
		return tagged(&emptyVector, KindVector)
	}
	return tagged(&vector{slots}, KindVector)
}

// WithSlots returns an object that keeps slots, of a kind that Slots serves.
func WithSlots(kind Kind, slots []Value) Value {
	switch kind {
	case KindVector:
		return Vector(slots...)
	case KindFunc:
		return tagged(&Func{vector: vector{slots}}, kind)
	}
	return tagged(&vector{slots}, kind)
}

// SetSlot changes an element of an object that Slots serves.
func (h *Heap) SetSlot(object Value, i int, v Value) { h.setIn(object, i, &object.Slots()[i], v) }

// The slots of a function object.
const (
	FuncArgs        = iota
	FuncCode        // a string; in an interpreted function, the body
	FuncConstants   // a vector; in an interpreted function, the environment
	FuncDepth       // the most stack slots that the code needs
	FuncDoc         // optional
	FuncInteractive // optional
)

// Func is a function object, which prints as #[...].
type Func struct {
	vector
	// Program is the machine's decoded form of the code, and Constants a window on
	// the constants. The machine sets both at once.
	Program   any
	Constants Window `checkpoint:"fixed"`
}

// Value returns f as a Value.
func (f *Func) Value() Value { return tagged(f, KindFunc) }

// Slots returns f's slots.
func (f *Func) Slots() []Value { return f.slots }

// Interpreted reports whether f holds source forms rather than byte-code. The
// lazy byte-code of Emacs 28, (FILE . OFFSET), is told from them by its depth.
func (f *Func) Interpreted() bool {
	return !f.slots[FuncCode].IsString() && (len(f.slots) <= FuncDepth || !f.slots[FuncDepth].IsFixnum())
}

// Closure returns a copy of the byte-code function f whose first constants are captured.
func (f *Func) Closure(captured []Value) *Func {
	old := f.slots[FuncConstants].Slots()
	both, slots := newClosure(len(f.slots) + len(old))
	both.slots, both.constants.slots = slots[:len(f.slots):len(f.slots)], slots[len(f.slots):]
	// For so few values, loops are quicker than copy.
	for i, v := range f.slots { //nolint:staticcheck
		slots[i] = v
	}
	for i, v := range old {
		if i < len(captured) {
			v = captured[i]
		}
		both.constants.slots[i] = v
	}
	if len(old) > 0 {
		both.slots[FuncConstants] = tagged(&both.constants, KindVector)
	}
	both.Program, both.Constants = f.Program, WindowOn(both.constants.slots)
	return &both.Func
}

type closure struct {
	Func
	constants vector
}

// newClosure makes one allocation serve for four, as programs make closures all the time.
func newClosure(slots int) (*closure, []Value) {
	switch {
	case slots <= 5:
		return closureWith[[5]Value](slots)
	case slots <= 7:
		return closureWith[[7]Value](slots)
	case slots <= 10:
		return closureWith[[10]Value](slots)
	case slots <= 15:
		return closureWith[[15]Value](slots)
	}
	return new(closure), make([]Value, slots)
}

func closureWith[Room [5]Value | [7]Value | [10]Value | [15]Value](slots int) (*closure, []Value) {
	all := new(struct {
		closure
		room Room
	})
	return &all.closure, unsafe.Slice(&all.room[0], len(all.room))[:slots]
}

// Values of Subr.Max that are not a count.
const (
	Many      = -1 // any number of arguments
	Unevalled = -2 // a special form
)

// Subr is a function that Emacs writes in C.
type Subr struct {
	Name     string
	Min, Max int
	// Interactive is the interactive spec of a command, else nil.
	Interactive Value
	// Body is the machine's implementation, or nil if it has none.
	Body any `checkpoint:"fixed"`
}

// Value returns s as a Value.
func (s *Subr) Value() Value { return tagged(s, KindSubr) }

// BoolVector is a row of bits.
type BoolVector struct {
	bits   []byte
	length int
}

// NewBoolVector returns a bool-vector that keeps bits, lowest bit first.
func NewBoolVector(length int, bits []byte) *BoolVector {
	if spare := length % 8; spare != 0 {
		bits[length/8] &= 1<<spare - 1
	}
	return &BoolVector{bits[:(length+7)/8], length}
}

// Value returns b as a Value.
func (b *BoolVector) Value() Value { return tagged(b, KindBoolVector) }

// Len returns the number of bits.
func (b *BoolVector) Len() int { return b.length }

// Bytes returns the bits, which must not be changed.
func (b *BoolVector) Bytes() []byte { return b.bits }

// At returns bit i.
func (b *BoolVector) At(i int) bool { return b.bits[i/8]>>(i%8)&1 != 0 }

// SetBit changes bit i of b.
func (h *Heap) SetBit(b *BoolVector, i int, on bool) {
	if b.At(i) != on {
		h.mutating(Change{Object: b.Value(), Key: Int(i), Old: Bool(!on), New: Bool(on)})
		Store(h, &b.bits[i/8], b.bits[i/8]^1<<(i%8))
	}
}

// SetBits replaces all bits of b, and keeps the slice.
func (h *Heap) SetBits(b *BoolVector, bits []byte) {
	h.replacing(b.Value(), func() Value { return NewBoolVector(b.length, slices.Clone(b.bits)).Value() })
	Store(h, &b.bits, NewBoolVector(b.length, bits).bits)
}

// Positioned is a symbol with the position at which it was read.
type Positioned struct {
	Symbol Value
	Pos    int
}

// WithPosition returns a new symbol with position.
func WithPosition(symbol Value, pos int) Value {
	return tagged(&Positioned{symbol, pos}, KindPositioned)
}

// Object is a Lisp object that another package defines: a buffer, a marker, a window.
type Object interface {
	// TypeOf returns the symbol that type-of gives.
	TypeOf() Value
	// String returns the printed form, such as #<buffer foo>.
	String() string
}

// Comparable is an Object for which equal is more than eq.
type Comparable interface {
	Object
	// Parts returns the values that equal compares.
	Parts() []Value
}

// Handle makes the struct that embeds it a Lisp value. Call Init once.
type Handle struct{ object Object }

// Init ties the handle to the struct that embeds it.
func (h *Handle) Init(object Object) { h.object = object }

// Value returns the object as a Value.
func (h *Handle) Value() Value { return tagged(h, KindObject) }

// As returns the object that v is, if its type is T.
func As[T Object](v Value) (T, bool) {
	object, ok := v.Object().(T)
	return object, ok
}
