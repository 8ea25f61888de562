package lisp

import "slices"

// String is a Lisp string: bytes, or characters in the multibyte encoding.
type String struct {
	data      []byte
	spans     *[]Span
	chars     int32
	multibyte bool
	// The last position looked up, which keeps a walk along the string linear.
	cachedChar, cachedByte int32
}

// Span gives the characters from Start up to End their text properties.
type Span struct {
	Start, End int
	Plist      Value
}

// Emacs has one empty string of each kind. Neither can change, so heaps share them.
var (
	emptyUnibyte   String
	emptyMultibyte = String{multibyte: true}
)

// NewString returns a string that keeps data, which must be well formed if multibyte.
func NewString(data []byte, multibyte bool) *String {
	if multibyte {
		return NewStringOf(data, CountChars(data), true)
	}
	return NewStringOf(data, len(data), false)
}

// NewStringOf is NewString for a caller that knows the number of characters.
func NewStringOf(data []byte, chars int, multibyte bool) *String {
	switch {
	case len(data) > 0:
		return &String{data: data, chars: int32(chars), multibyte: multibyte}
	case multibyte:
		return &emptyMultibyte
	}
	return &emptyUnibyte
}

// Str returns a new string of the Go text s. It is multibyte unless s is ASCII.
func Str(s string) Value {
	data := []byte(s)
	if IsASCII(data) {
		return NewString(data, false).Value()
	}
	return NewString(AppendDecoded(nil, data), true).Value()
}

// Value returns s as a Value.
func (s *String) Value() Value { return tagged(s, KindString) }

// Bytes returns the text, which must not be changed.
func (s *String) Bytes() []byte { return s.data }

// Len returns the number of characters.
func (s *String) Len() int { return int(s.chars) }

// Multibyte reports whether s holds characters rather than bytes.
func (s *String) Multibyte() bool { return s.multibyte }

// MultibyteBytes returns the text in the multibyte encoding. It must not be changed.
func (s *String) MultibyteBytes() []byte {
	if s.multibyte || IsASCII(s.data) {
		return s.data
	}
	return AppendRawBytes(nil, s.data)
}

// String returns the text as Go text, with each raw byte as itself.
func (s *String) String() string {
	if int(s.chars) == len(s.data) {
		return string(s.data)
	}
	return string(AppendEncoded(nil, s.data))
}

// At returns character i. In a unibyte string that is a byte.
func (s *String) At(i int) rune {
	if int(s.chars) == len(s.data) {
		return rune(s.data[i])
	}
	c, _ := DecodeChar(s.data[s.ByteIndex(i):])
	return c
}

// Chars yields each character, as At gives it.
func (s *String) Chars(yield func(c rune) bool) {
	for data := s.data; len(data) > 0; {
		c, size := rune(data[0]), 1
		if s.multibyte {
			c, size = DecodeChar(data)
		}
		if !yield(c) {
			return
		}
		data = data[size:]
	}
}

// ByteIndex returns the offset of character i, which may be Len.
func (s *String) ByteIndex(i int) int {
	if int(s.chars) == len(s.data) {
		return i
	} else if i == s.Len() {
		return len(s.data) // The cache stays with the walk that asks for its end.
	}
	char, offset := int(s.cachedChar), int(s.cachedByte)
	if i < char-i {
		char, offset = 0, 0
	} else if i-char > s.Len()-i {
		char, offset = s.Len(), len(s.data)
	}
	for ; char < i; char++ {
		offset += CharSize(s.data[offset])
	}
	for char > i {
		if offset--; IsCharStart(s.data[offset]) {
			char--
		}
	}
	s.cachedChar, s.cachedByte = int32(char), int32(offset)
	return offset
}

// CharIndex returns the index of the character at a byte offset.
func (s *String) CharIndex(offset int) int {
	if int(s.chars) == len(s.data) {
		return offset
	}
	char, from := int(s.cachedChar), int(s.cachedByte)
	switch {
	case offset >= from:
		char += CountChars(s.data[from:offset])
	case offset < from-offset:
		char = CountChars(s.data[:offset])
	default:
		char -= CountChars(s.data[offset:from])
	}
	s.cachedChar, s.cachedByte = int32(char), int32(offset)
	return char
}

// Spans returns the text properties: spans in order that do not overlap, with
// gaps where there are none. The slice must not be changed.
func (s *String) Spans() []Span {
	if s.spans == nil {
		return nil
	}
	return *s.spans
}

// WithSpans sets the properties of a string that nothing else can reach yet.
func (s *String) WithSpans(spans []Span) *String {
	if len(spans) > 0 && s.chars > 0 {
		kept := spans
		s.spans = &kept
	}
	return s
}

// SetSpans replaces the text properties of s, and keeps the slice.
func (h *Heap) SetSpans(s *String, spans []Span) {
	if s.chars > 0 {
		h.replacing(s.Value(), s.clone)
		Store(h, &s.spans, &spans)
	}
}

// SetText replaces the text of s and keeps data. The properties stay.
func (h *Heap) SetText(s *String, data []byte, multibyte bool) {
	if s.chars > 0 {
		h.replacing(s.Value(), s.clone)
		changed := *NewString(data, multibyte)
		changed.spans = s.spans
		Store(h, s, changed)
	}
}

// SetChar changes character i of s. In a unibyte string c must be a byte.
func (h *Heap) SetChar(s *String, i int, c rune) {
	start, encoded := s.ByteIndex(i), []byte{byte(c)}
	if s.multibyte {
		encoded = AppendChar(make([]byte, 0, 5), c)
		if end := start + CharSize(s.data[start]); end-start != len(encoded) {
			h.SetText(s, slices.Concat(s.data[:start], encoded, s.data[end:]), true)
			return
		}
	}
	if h.noting {
		h.mutating(Change{Object: s.Value(), Key: Int(i), Old: Int(s.At(i)), New: Int(c)})
	}
	for j, b := range encoded {
		Store(h, &s.data[start+j], b)
	}
}

func (s *String) clone() Value {
	c := *s
	c.data = slices.Clone(s.data)
	return c.Value()
}
