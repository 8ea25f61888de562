package text

import (
	"bytes"

	"elcdbg/vm/lisp"
)

// Offset returns the offset of a position.
func (b *Buffer) Offset(pos int) int {
	switch end := b.text.end; {
	case pos == b.point.char:
		return b.point.offset
	case end.char-1 == end.offset || pos == 1:
		return pos - 1
	case pos == end.char:
		return end.offset
	}
	s := &b.text.storage
	near := s.nearest(spot{char: pos}, true, b.point)
	s.recent = spot{pos, s.walk(near.offset, pos-near.char)}
	s.anchorIfFar(near)
	return s.recent.offset
}

// Position returns the position of an offset at which a character starts.
func (b *Buffer) Position(offset int) int {
	if end := b.text.end; end.char-1 == end.offset {
		return offset + 1
	}
	s := &b.text.storage
	near := s.nearest(spot{offset: offset}, false, b.point)
	if offset >= near.offset {
		s.recent = spot{near.char + s.countChars(near.offset, offset), offset}
	} else {
		s.recent = spot{near.char - s.countChars(offset, near.offset), offset}
	}
	s.anchorIfFar(near)
	return s.recent.char
}

func (b *Buffer) spot(pos int) spot { return spot{pos, b.Offset(pos)} }

// ByteAt returns the byte at an offset.
func (b *Buffer) ByteAt(offset int) byte {
	b.text.read = true
	return b.text.data[b.text.index(offset)]
}

// WasRead reports whether the text or its properties have been read since it last did.
func (b *Buffer) WasRead() (read bool) {
	read, b.text.read = b.text.read, false
	return read
}

// CharAt returns the character at a position. In a unibyte buffer that is a byte.
func (b *Buffer) CharAt(pos int) rune {
	c, _ := b.Decode(b.Offset(pos))
	return c
}

// Decode returns the character that starts at an offset, as CharAt does, and its size.
func (b *Buffer) Decode(offset int) (rune, int) {
	b.text.read = true
	rest := b.text.data[b.text.index(offset):]
	if rest[0] < 0x80 || !b.text.multibyte {
		return rune(rest[0]), 1
	}
	return lisp.DecodeChar(rest)
}

// DecodeLast returns the character that ends at an offset, as CharAt does, and its size.
func (b *Buffer) DecodeLast(offset int) (rune, int) {
	offset--
	for b.text.multibyte && !lisp.IsCharStart(b.ByteAt(offset)) {
		offset--
	}
	return b.Decode(offset)
}

// View returns a slice of length to, in which the byte at each offset from `from`
// on has that offset as its index. The bytes before mean nothing. The slice must not
// be changed, and holds until the next edit or View of this text.
//
// The cost is the distance from the last edit or View to the nearer end, if that
// was between them, and else nothing. So ask for no more than is needed.
func (b *Buffer) View(from, to int) []byte {
	s := &b.text.storage
	if s.read = true; from < s.gap && s.gap < to {
		if s.gap-from <= to-s.gap {
			s.moveGap(from)
		} else {
			s.moveGap(to)
		}
	}
	if s.gap <= from {
		return s.data[s.gapSize:][:to:to]
	}
	return s.data[:to:to]
}

// Bytes returns a copy of the text between two positions.
func (b *Buffer) Bytes(from, to int) []byte {
	b.text.read = true
	return b.text.appendTo(nil, b.Offset(from), b.Offset(to))
}

// Substring returns the text between two positions, without its properties.
func (b *Buffer) Substring(from, to int) *lisp.String {
	return lisp.NewStringOf(b.Bytes(from, to), to-from, b.Multibyte())
}

// IndexByte returns the offset of the first c between two offsets, or -1.
func (b *Buffer) IndexByte(from, to int, c byte) int {
	before, after := b.text.parts(from, to)
	if i := bytes.IndexByte(before, c); i >= 0 {
		return from + i
	}
	if i := bytes.IndexByte(after, c); i >= 0 {
		return from + len(before) + i
	}
	return -1
}

// LastIndexByte returns the offset of the last c between two offsets, or -1.
func (b *Buffer) LastIndexByte(from, to int, c byte) int {
	before, after := b.text.parts(from, to)
	if i := bytes.LastIndexByte(after, c); i >= 0 {
		return from + len(before) + i
	}
	if i := bytes.LastIndexByte(before, c); i >= 0 {
		return from + i
	}
	return -1
}

// CountByte returns the number of bytes c between two offsets.
func (b *Buffer) CountByte(from, to int, c byte) int {
	before, after := b.text.parts(from, to)
	return bytes.Count(before, []byte{c}) + bytes.Count(after, []byte{c})
}
