// Package lisp holds Emacs Lisp's values, its reader and its printer.
//
// Objects belong to one Heap, and change only through the Heap's setters, so
// that a Journal can take every change back.
package lisp

import (
	"math"
	"math/big"
	"unsafe"
)

// Value is a Lisp object. The zero Value is nil, and == is eq.
//
// This is the only file that knows the encoding:
//
//	nil      p is nil
//	fixnum   p is &marks[0], n the number
//	float    p is elsewhere in marks and gives it an identity for eq, n the bits
//	others   p points to the object, n is a tag
//
// Tags are signalling NaNs outside the range of fixnums, so no number is
// mistaken for one and most type tests are a single comparison.
type Value struct {
	p unsafe.Pointer
	n int64
}

// Kind is the representation of a Value.
type Kind uint8

// The kinds of Value.
const (
	KindUnbound Kind = iota // the content of a void variable; Lisp never sees it
	kindPending             // a cell that the image has yet to fill
	KindSymbol
	KindFixnum
	KindFloat
	KindBignum
	KindCons
	KindString
	KindVector
	KindRecord
	KindFunc // #[...]: byte-code or, from Emacs 30, an interpreted function
	KindCharTable
	KindSubCharTable
	KindBoolVector
	KindHashTable
	KindSubr
	KindObarray
	KindPositioned // a symbol with position
	KindObject     // a buffer, marker, window or the like: see Handle
)

const (
	tagBase   = 0x7FF4_E1CD_B600_0000
	tagSymbol = tagBase | int64(KindSymbol)
	tagKnown  = tagSymbol | 0x80
	floatIDs  = 1 << 22
)

// marks is never read or written: only its addresses are used.
var marks [1 + floatIDs]byte

// The range of fixnums.
const (
	MaxFixnum = 1<<61 - 1
	MinFixnum = -1 << 61
)

var (
	// Nil is nil.
	Nil Value
	// T is t.
	T = Known("t")
	// Unbound is the value of a void variable.
	Unbound = Value{unsafe.Pointer(new(byte)), tagBase | int64(KindUnbound)}

	pending = Value{unsafe.Pointer(new(byte)), tagBase | int64(kindPending)}
)

func tagged[T any](p *T, k Kind) Value { return Value{unsafe.Pointer(p), tagBase | int64(k)} }

func pointer[T any](v Value, k Kind) *T {
	if v.n != tagBase|int64(k) {
		return nil
	}
	return (*T)(v.p)
}

// Kind returns v's representation.
func (v Value) Kind() Kind {
	switch {
	case v.n>>8 == tagBase>>8:
		return Kind(v.n & 0x7F)
	case v.p == nil:
		return KindSymbol
	case v.IsFixnum():
		return KindFixnum
	}
	return KindFloat
}

// Is reports whether v is of kind k, which must not be a symbol, fixnum or float.
func (v Value) Is(k Kind) bool { return v.n == tagBase|int64(k) }

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.p == nil }

// IsTrue reports whether v is anything but nil.
func (v Value) IsTrue() bool { return v.p != nil }

// IsMissing reports whether a raw cell is void or not yet filled.
func (v Value) IsMissing() bool { return v.n>>1 == tagBase>>1 }

// Bool returns t or nil.
func Bool(b bool) Value {
	if b {
		return T
	}
	return Value{}
}

// Int returns n, which must be within the range of fixnums.
func Int[N ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32](n N) Value {
	return Value{unsafe.Pointer(&marks), int64(n)}
}

// IsFixnum reports whether v is a fixnum.
func (v Value) IsFixnum() bool { return v.p == unsafe.Pointer(&marks) }

// Int returns the number in a fixnum.
func (v Value) Int() int { return int(v.n) }

// Int64 returns the number in a fixnum.
func (v Value) Int64() int64 { return v.n }

// Float returns a new float. As in Emacs, it is eq to no other.
func (h *Heap) Float(f float64) Value {
	h.floats++
	return Value{unsafe.Pointer(&marks[1+h.floats%floatIDs]), int64(math.Float64bits(f))}
}

// IsFloat reports whether v is a float.
func (v Value) IsFloat() bool { return uintptr(v.p)-uintptr(unsafe.Pointer(&marks[1])) < floatIDs }

// Float returns the number in a float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.n)) }

// Bignum returns the number in a bignum, which must not be changed, or nil.
func (v Value) Bignum() *big.Int { return pointer[big.Int](v, KindBignum) }

// IsCons reports whether v is a cons.
func (v Value) IsCons() bool { return v.n == tagBase|int64(KindCons) }

// Car returns the car of a cons, and nil for anything else.
func (v Value) Car() Value {
	if v.IsCons() {
		return (*cell)(v.p).car
	}
	return Value{}
}

// Cdr returns the cdr of a cons, and nil for anything else.
func (v Value) Cdr() Value {
	if v.IsCons() {
		return (*cell)(v.p).cdr
	}
	return Value{}
}

func (v Value) cell() *cell { return pointer[cell](v, KindCons) }

// IsSymbol reports whether v is a bare symbol. See also Heap.AsSymbol.
func (v Value) IsSymbol() bool { return v.n&^0x80 == tagSymbol || v.p == nil }

// Name returns the name of a bare symbol in Emacs's multibyte encoding, and ""
// for anything else.
func (v Value) Name() string {
	switch {
	case v.p == nil:
		return "nil"
	case v.IsSymbol():
		return (*Symbol)(v.p).name
	}
	return ""
}

// Symbol returns the cells of a bare symbol, or nil if v is not one.
func (h *Heap) Symbol(v Value) *Symbol {
	switch {
	case v.n == tagSymbol:
		return (*Symbol)(v.p)
	case v.n == tagKnown:
		return &h.known[(*Symbol)(v.p).slot]
	case v.p == nil:
		return &h.known[0]
	}
	return nil
}

func knownValue(s *Symbol) Value { return Value{unsafe.Pointer(s), tagKnown} }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.n == tagBase|int64(KindString) }

// Str returns the string that v is, or nil.
func (v Value) Str() *String { return pointer[String](v, KindString) }

// Slots returns the elements of a vector, record, function, char-table or sub
// char-table, and nil for anything else. Change them with Heap.SetSlot.
func (v Value) Slots() []Value {
	if v.HasSlots() {
		return (*vector)(v.p).slots
	}
	return nil
}

// HasSlots reports whether v is of a kind that Slots serves.
func (v Value) HasSlots() bool {
	return uint64(v.n-tagBase-int64(KindVector)) <= uint64(KindSubCharTable-KindVector)
}

// Func returns the function object that v is, or nil.
func (v Value) Func() *Func { return pointer[Func](v, KindFunc) }

// BoolVector returns the bool-vector that v is, or nil.
func (v Value) BoolVector() *BoolVector { return pointer[BoolVector](v, KindBoolVector) }

// HashTable returns the hash table that v is, or nil.
func (v Value) HashTable() *HashTable { return pointer[HashTable](v, KindHashTable) }

// Subr returns the primitive that v is, or nil.
func (v Value) Subr() *Subr { return pointer[Subr](v, KindSubr) }

// Obarray returns the obarray that v is, or nil.
func (v Value) Obarray() *Obarray { return pointer[Obarray](v, KindObarray) }

// Positioned returns the symbol with position that v is, or nil.
func (v Value) Positioned() *Positioned { return pointer[Positioned](v, KindPositioned) }

// Bare returns the symbol in a symbol with position, while those count as
// symbols. Anything else it returns as it is.
func (h *Heap) Bare(v Value) Value {
	// The fields are spelt out so that Go inlines this into loops over lists.
	if v.n == tagBase|int64(KindPositioned) && h.positions.p != nil && h.positions.n != tagBase|int64(KindUnbound) {
		return (*Positioned)(v.p).Symbol
	}
	return v
}

// Object returns the object behind a Handle, or nil.
func (v Value) Object() Object {
	if handle := pointer[Handle](v, KindObject); handle != nil {
		return handle.object
	}
	return nil
}

// Referent returns a pointer to the Go object that v stands for, or nil if there is
// none that a run can change.
func (v Value) Referent() any {
	switch v.Kind() {
	case KindCons:
		return (*cell)(v.p)
	case KindSymbol:
		if v.n == tagSymbol {
			return (*Symbol)(v.p)
		}
	case KindString:
		return (*String)(v.p)
	case KindVector, KindRecord, KindCharTable, KindSubCharTable:
		return (*vector)(v.p)
	case KindFunc:
		return (*Func)(v.p)
	case KindBoolVector:
		return (*BoolVector)(v.p)
	case KindHashTable:
		return (*HashTable)(v.p)
	case KindSubr:
		return (*Subr)(v.p)
	case KindObarray:
		return (*Obarray)(v.p)
	case KindPositioned:
		return (*Positioned)(v.p)
	case KindObject:
		return v.Object()
	}
	return nil
}

// address mixes v's two words. It may place v in a table, but must never show.
func (v Value) address() uint64 { return uint64(uintptr(v.p)) ^ uint64(v.n) }

// Window is a run of Values with no bounds check: the stack or the constants of
// verified code.
type Window struct{ first *Value }

// WindowOn returns a Window that starts at slots[0].
func WindowOn(slots []Value) Window { return Window{unsafe.SliceData(slots)} }

// Offset is the place of a slot in a Window.
type Offset uint32

// Slot is the Offset from one slot to the next.
const Slot = Offset(unsafe.Sizeof(Value{}))

// At returns the slot at an offset.
func (w Window) At(o Offset) *Value { return (*Value)(unsafe.Add(unsafe.Pointer(w.first), o)) }

// From returns the window that starts at an offset.
func (w Window) From(o Offset) Window { return Window{w.At(o)} }
