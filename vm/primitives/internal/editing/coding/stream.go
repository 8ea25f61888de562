package coding

import (
	"bytes"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// WithUnixLines returns the variant of a system that ends lines with a newline, unless it
// has a line end of its own. Nil is raw text.
func WithUnixLines(m *vm.Machine, name lisp.Value) (lisp.Value, error) {
	return decided(m, name, eolUnix, nil)
}

// Unfinished returns how many bytes at the end of data cannot be decoded until more come.
func Unfinished(m *vm.Machine, data []byte, name lisp.Value) (n int) {
	s, ok := lookUp(m, name)
	if !ok {
		return 0
	}
	switch s.get(keyType) {
	case symUTF8, symUndecided:
		for size := 1; size < utf8.UTFMax && size <= len(data); size++ {
			if tail := data[len(data)-size:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
				return size
			}
		}
	case symUTF16:
		if n = len(data) % 2; len(data) >= n+2 && s.byteOrder().Uint16(data[len(data)-n-2:])&0xFC00 == 0xD800 {
			n += 2
		}
		return n
	case symCharset:
		sets := s.charsets(m)
		for rest := data; len(rest) > 0; {
			_, _, size := decodeOne(sets, rest)
			for _, set := range sets {
				if first := set.space[set.dimension-1]; size == 0 && set.dimension > len(rest) && first.low <= int(rest[0]) && int(rest[0]) <= first.high {
					return len(rest)
				}
			}
			rest = rest[max(size, 1):]
		}
	}
	if s.lineEnd() == eolDOS && bytes.HasSuffix(data, []byte("\r")) {
		return 1
	}
	return 0
}
