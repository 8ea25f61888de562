package lisp

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// Multibyte text is UTF-8 extended to five bytes. A raw byte, which is one of
// the last 128 characters, takes two bytes that start with C0 or C1.
const (
	MaxChar     = 0x3FFFFF
	rawByteBase = 0x3FFF00
)

// IsRawByte reports whether c stands for a byte that is no character.
func IsRawByte(c rune) bool { return c >= rawByteBase+0x80 }

// ByteToChar returns the character that b is in multibyte text.
func ByteToChar(b byte) rune {
	if b < 0x80 {
		return rune(b)
	}
	return rawByteBase + rune(b)
}

// CharSize returns the number of bytes of the character that starts with lead.
func CharSize(lead byte) int { return max(1, bits.LeadingZeros8(^lead)) }

// IsCharStart reports whether b is the first byte of a character.
func IsCharStart(b byte) bool { return b&0xC0 != 0x80 }

// AppendChar appends c in the multibyte encoding.
func AppendChar(text []byte, c rune) []byte {
	if c < 0x80 {
		return append(text, byte(c))
	}
	return appendWideChar(text, c)
}

func appendWideChar(text []byte, c rune) []byte {
	trail := func(shift int) byte { return 0x80 | byte(c>>shift)&0x3F }
	switch {
	case c < 0x800:
		return append(text, 0xC0|byte(c>>6), trail(0))
	case c < 0x10000:
		return append(text, 0xE0|byte(c>>12), trail(6), trail(0))
	case c < 0x200000:
		return append(text, 0xF0|byte(c>>18), trail(12), trail(6), trail(0))
	case IsRawByte(c):
		return append(text, 0xC0|byte(c>>6)&1, trail(0))
	}
	return append(text, 0xF8, trail(18), trail(12), trail(6), trail(0))
}

// DecodeChar returns the first character of well-formed multibyte text, and its size.
func DecodeChar(text []byte) (rune, int) {
	if text[0] < 0x80 {
		return rune(text[0]), 1
	}
	return decodeWideChar(text)
}

func decodeWideChar(text []byte) (rune, int) {
	size := CharSize(text[0])
	c := rune(text[0]) & (0x7F >> size)
	for _, b := range text[1:size] {
		c = c<<6 | rune(b&0x3F)
	}
	if text[0] < 0xC2 {
		c += rawByteBase + 0x80
	}
	return c, size
}

// DecodeLastChar returns the last character of well-formed multibyte text, and its size.
func DecodeLastChar(text []byte) (rune, int) {
	start := len(text) - 1
	for !IsCharStart(text[start]) {
		start--
	}
	return DecodeChar(text[start:])
}

// WellFormedSize returns the size of the character that text starts with, or 0
// if those bytes are not one. The two-byte form of a raw byte counts as one.
func WellFormedSize(text []byte) int {
	if text[0] < 0x80 {
		return 1
	}
	size := CharSize(text[0])
	if size < 2 || size > 5 || size > len(text) {
		return 0
	}
	for _, b := range text[1:size] {
		if IsCharStart(b) {
			return 0
		}
	}
	least := [...]rune{3: 0x800, 4: 0x10000, 5: 0x200000}[size]
	c, _ := decodeWideChar(text)
	if c < least || size == 5 && (text[0] != 0xF8 || text[1] > 0x8F || IsRawByte(c)) {
		return 0
	}
	return size
}

// CountChars returns the number of characters in well-formed multibyte text.
func CountChars(text []byte) int {
	n := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		n -= bits.OnesCount64(word &^ (word << 1) & 0x8080808080808080)
	}
	for _, b := range text {
		if !IsCharStart(b) {
			n--
		}
	}
	return n
}

// IsASCII reports whether text has no byte above 127.
func IsASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		all |= uint64(b)
	}
	return all&0x8080808080808080 == 0
}

// AppendRawBytes appends unibyte text to multibyte text, as string-to-multibyte does.
func AppendRawBytes(text, unibyte []byte) []byte {
	for _, b := range unibyte {
		text = AppendChar(text, ByteToChar(b))
	}
	return text
}

// AppendDecoded appends UTF-8 from outside to multibyte text. Bytes that are no
// character become raw bytes.
func AppendDecoded(text, outside []byte) []byte {
	if utf8.Valid(outside) {
		return append(text, outside...)
	}
	for len(outside) > 0 {
		size := WellFormedSize(outside)
		if size == 0 || outside[0]&0xFE == 0xC0 {
			text, size = AppendChar(text, ByteToChar(outside[0])), 1
		} else {
			text = append(text, outside[:size]...)
		}
		outside = outside[size:]
	}
	return text
}

// AppendEncoded appends multibyte text with each raw byte as itself, as
// string-as-unibyte does.
func AppendEncoded(outside, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		b := text[i]
		if b&0xFE == 0xC0 {
			i++
			b = text[i] | b<<6&0x40
		}
		outside = append(outside, b)
	}
	return outside
}
