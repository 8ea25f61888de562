package lisp

import (
	"bytes"
	"fmt"

	"elcdbg/internal/base/since"
)

// MaxReadDepth is the deepest nesting that a Reader accepts.
const MaxReadDepth = 100_000

// Source says how the bytes under a Reader stand for characters.
type Source uint8

// The kinds of Source.
const (
	// MultibyteSource is the text of a multibyte string or buffer.
	MultibyteSource Source = iota
	// UnibyteSource is the text of a unibyte string: each byte is the character
	// of that number.
	UnibyteSource
	// FileSource is a whole compiled file. Bytes that are no character are raw
	// bytes, #@N skips N bytes, and lazy byte-code is fetched at once.
	FileSource
	// RawSource is the text of a unibyte buffer: each byte past ASCII is a raw byte.
	RawSource
)

// Reader reads Lisp objects from text, as the Emacs of its heap does. Its
// exported fields may change between calls.
type Reader struct {
	Source Source
	// FileName is what #$ reads as, and the data of an end-of-file error.
	FileName Value
	// Obarray is where symbols are interned; nil for the standard one.
	Obarray *Obarray
	// Shorthands is the value of read-symbol-shorthands.
	Shorthands Value
	// NoLabels refuses #N= and #N#, as when read-circle is nil.
	NoLabels bool
	// FetchDocs reads (#$ . OFFSET) in a file as its text, as load-force-doc-strings asks.
	FetchDocs bool
	// OnSymbol, if set, is given each symbol that Emacs notes the position of,
	// with its byte offset, and returns the object to stand for it.
	OnSymbol func(symbol Value, offset int) Value
	// Unescaped gathers characters written like ?( that want a backslash.
	Unescaped []rune

	heap    *Heap
	src     []byte
	pos     int
	depth   int
	items   []Value // the elements so far of every open list and vector
	scratch []byte
	labels  labelTable

	// spare is memory taken in bulk for the objects of a file.
	spare struct {
		cells   []cell
		slots   []Value
		strings []String
		bytes   []byte
	}
}

// NewReader returns a Reader at the start of src, which it never changes.
func NewReader(h *Heap, src []byte) *Reader { return &Reader{heap: h, src: src} }

// Offset returns the byte offset just past what was last read.
func (r *Reader) Offset() int { return r.pos }

// Seek moves to a byte offset.
func (r *Reader) Seek(offset int) { r.pos = min(max(offset, 0), len(r.src)) }

// More skips blanks and comments, and reports whether anything is left.
func (r *Reader) More() bool {
	for r.pos < len(r.src) {
		switch b := r.src[r.pos]; {
		case b <= ' ':
			r.pos++
		case b == ';':
			r.skipPast('\n')
		case b >= 0x80 && r.peek() == noBreakSpace:
			r.next()
		default:
			return true
		}
	}
	return false
}

// Read returns the next object. Errors are Lisp signals: mostly end-of-file or
// invalid-read-syntax.
func (r *Reader) Read() (Value, error) {
	r.labels = labelTable{dense: r.labels.dense[:0]}
	r.depth, r.items = 0, r.items[:0]
	return r.object()
}

const (
	endOfInput   = -1
	noBreakSpace = 0xA0
)

var (
	symEndOfFile     = Known("end-of-file")
	symInvalidSyntax = Known("invalid-read-syntax")
)

func (r *Reader) old() bool { return r.heap.Version < since.NewReader }

// terse reports whether errors leave out the text that is at fault.
func (r *Reader) terse() bool { return r.heap.Version < since.ReadErrorsQuote }

// either picks the wording of Emacs 28 or that of later versions.
func (r *Reader) either(old, current string) string {
	if r.old() {
		return old
	}
	return current
}

// carve returns n new elements. Those of a file come out of larger allocations,
// since its objects are many and mostly live as long as each other.
func carve[T any](r *Reader, spare *[]T, n int) []T {
	const bulk = 255
	if n > len(*spare) {
		if r.Source != FileSource || n > bulk/4 {
			return make([]T, n)
		}
		*spare = make([]T, bulk)
	}
	part := (*spare)[:n:n]
	*spare = (*spare)[n:]
	return part
}

// listOf is ListOnto with carved conses.
func (r *Reader) listOf(items []Value, tail Value) Value {
	cells := carve(r, &r.spare.cells, len(items))
	for i := len(cells) - 1; i >= 0; i-- {
		cells[i] = cell{items[i], tail}
		tail = tagged(&cells[i], KindCons)
	}
	return tail
}

func invalidSyntax(what string) error { return NewSignal(symInvalidSyntax, Str(what)) }

func (r *Reader) endOfFile() error {
	if r.FileName.IsString() {
		return NewSignal(symEndOfFile, r.FileName)
	}
	return NewSignal(symEndOfFile)
}

// next consumes a character, or returns endOfInput.
func (r *Reader) next() rune {
	if r.pos == len(r.src) {
		return endOfInput
	}
	c, size := rune(r.src[r.pos]), 1
	if c >= 0x80 && r.Source != UnibyteSource {
		if rest := r.src[r.pos:]; r.Source == RawSource || WellFormedSize(rest) == 0 {
			c = ByteToChar(rest[0])
		} else {
			c, size = DecodeChar(rest)
		}
	}
	r.pos += size
	return c
}

func (r *Reader) peek() rune {
	start := r.pos
	c := r.next()
	r.pos = start
	return c
}

// take consumes the ASCII character b if it comes next.
func (r *Reader) take(b byte) bool {
	if r.pos < len(r.src) && r.src[r.pos] == b {
		r.pos++
		return true
	}
	return false
}

func (r *Reader) skipPast(b byte) {
	if i := bytes.IndexByte(r.src[r.pos:], b); i >= 0 {
		r.pos += i + 1
	} else {
		r.pos = len(r.src)
	}
}

// token moves to the next object or delimiter, and returns its first byte
// without consuming it. It passes over #@ blocks and #! lines.
func (r *Reader) token() (byte, error) {
	for r.More() {
		b := r.src[r.pos]
		if b != '#' || !r.skipHidden() {
			return b, nil
		}
	}
	return 0, r.endOfFile()
}

// atDot reports whether the "." that comes next is the dot of a dotted pair.
func (r *Reader) atDot() bool {
	r.pos++
	c := r.peek()
	r.pos--
	return c != ')' && c != ']' && (c == '?' || endsSymbol(c))
}

func (r *Reader) object() (Value, error) {
	b, err := r.token()
	if err != nil {
		return Nil, err
	}
	return r.objectAt(b)
}

// objectAt reads the object whose first byte, b, comes next.
func (r *Reader) objectAt(b byte) (Value, error) {
	switch b {
	case '"':
		r.pos++
		return r.stringLiteral()
	case '?':
		r.pos++
		return r.charLiteral()
	case '(', '[', '#', '\'', '`', ',':
		if r.depth++; r.depth > MaxReadDepth {
			return Nil, invalidSyntax(fmt.Sprintf("nested more than %d levels deep", MaxReadDepth))
		}
		r.pos++
		v, err := r.compound(b)
		r.depth--
		return v, err
	case ')', ']', '.':
		if b != '.' || r.atDot() {
			r.pos++
			return Nil, invalidSyntax(string(rune(b)))
		}
	}
	return r.atom()
}

func (r *Reader) compound(opener byte) (Value, error) {
	switch opener {
	case '(':
		return r.list()
	case '[':
		slots, err := r.slots()
		return Vector(slots...), err
	case '#':
		return r.sharp()
	case '\'':
		return r.prefixed(symQuote)
	case '`':
		return r.prefixed(symBackquote)
	}
	if r.take('@') {
		return r.prefixed(symCommaAt)
	}
	return r.prefixed(symComma)
}

func (r *Reader) prefixed(symbol Value) (Value, error) {
	v, err := r.object()
	return r.listOf([]Value{symbol, v}, Nil), err
}

// elements pushes objects on r.items up to a closing bracket or a dot, which it
// consumes and returns.
func (r *Reader) elements() (byte, error) {
	for {
		b, err := r.token()
		if err != nil {
			return 0, err
		}
		if b == ')' || b == ']' || b == '.' && r.atDot() {
			r.pos++
			return b, nil
		}
		v, err := r.objectAt(b)
		if err != nil {
			return 0, err
		}
		r.items = append(r.items, v)
	}
}

func (r *Reader) list() (Value, error) {
	base, tail := len(r.items), Nil
	closer, err := r.elements()
	switch {
	case closer == ']':
		err = invalidSyntax(r.either("] in a list", "]"))
	case closer == '.' && len(r.items) == base && !r.old():
		err = invalidSyntax(".")
	case closer == '.':
		tail, err = r.dottedTail()
	}
	if err != nil {
		return Nil, err
	}
	list := r.listOf(r.items[base:], tail)
	r.items = r.items[:base]
	if r.FetchDocs && tail.IsFixnum() {
		return r.fetchDoc(list), nil
	}
	return list, nil
}

func (r *Reader) dottedTail() (Value, error) {
	tail, err := r.object()
	if err != nil {
		return Nil, err
	}
	b, err := r.token()
	if err != nil || r.take(')') {
		return tail, err
	}
	if !r.old() {
		r.next()
		return Nil, invalidSyntax("expected )")
	}
	// Emacs 28 reads what is there before it complains.
	if b == ']' || b == '.' && r.atDot() {
		r.pos++
	} else if _, err := r.objectAt(b); err != nil {
		return Nil, err
	}
	return Nil, invalidSyntax(". in wrong context")
}

// slots reads objects up to a closing square bracket.
func (r *Reader) slots() ([]Value, error) {
	base := len(r.items)
	closer, err := r.elements()
	if err != nil {
		return nil, err
	}
	if closer != ']' {
		return nil, invalidSyntax(r.either(") or . in a vector", string(rune(closer))))
	}
	slots := carve(r, &r.spare.slots, len(r.items)-base)
	copy(slots, r.items[base:])
	r.items = r.items[:base]
	return slots, nil
}
