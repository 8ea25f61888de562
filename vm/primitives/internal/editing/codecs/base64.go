package codecs

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
)

var base64Primitives = []vm.Primitive{
	vm.Def("base64-encode-string", 1, 2, converter(encodeLines).string),
	vm.Def("base64-encode-region", 2, 3, converter(encodeLines).region),
	vm.Def("base64url-encode-string", 1, 2, converter(encodeURL).string),
	vm.Def("base64url-encode-region", 2, 3, converter(encodeURL).region),
	vm.Def("base64-decode-string", 1, 3, converter(decodeBase64).string),
	vm.Def("base64-decode-region", 2, 4, converter(decodeBase64).region),
}

// A converter turns text into bytes, as the optional arguments of its primitive say.
type converter func(m *vm.Machine, s *lisp.String, options []lisp.Value) ([]byte, error)

func (c converter) string(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	data, err := c(m, s, a[1:])
	return lisp.NewString(data, false).Value(), err
}

func (c converter) region(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	from, to, err := buffers.Region(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	data, err := c(m, m.Buffer().Substring(from, to), a[2:])
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(len(data)), coding.ReplaceRegion(m, from, to, lisp.NewString(data, false))
}

func encodeBase64(m *vm.Machine, s *lisp.String, encoding *base64.Encoding) ([]byte, error) {
	if err := m.Reserve(3 * s.Len()); err != nil {
		return nil, err
	}
	data := make([]byte, 0, s.Len())
	for c := range s.Chars {
		// Before Emacs 29 the characters of Latin-1 pass for bytes.
		if s.Multibyte() && !lisp.IsRawByte(c) && (c > 0xFF || c > 0x7F && m.Version >= since.Base64RefusesLatin1) {
			return nil, lisp.Errorf("Multibyte character in data for base64 encoding")
		}
		data = append(data, byte(c))
	}
	return encoding.AppendEncode(nil, data), nil
}

func encodeLines(m *vm.Machine, s *lisp.String, options []lisp.Value) ([]byte, error) {
	const lineLength = 76
	data, err := encodeBase64(m, s, base64.StdEncoding)
	if options[0].IsNil() {
		data = bytes.Join(slices.Collect(slices.Chunk(data, lineLength)), []byte("\n"))
	}
	return data, err
}

func encodeURL(m *vm.Machine, s *lisp.String, options []lisp.Value) ([]byte, error) {
	if options[0].IsTrue() {
		return encodeBase64(m, s, base64.RawURLEncoding)
	}
	return encodeBase64(m, s, base64.URLEncoding)
}

func decodeBase64(_ *vm.Machine, s *lisp.String, options []lisp.Value) (data []byte, err error) {
	url, lenient := options[0].IsTrue(), options[1].IsTrue()
	padded, symbols := base64.StdEncoding, "+/"
	if url {
		padded, symbols = base64.URLEncoding, "-_"
	}
	rest := bytes.Map(func(c rune) rune {
		alphanumeric := '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
		if strings.ContainsRune(" \t\n\f\r", c) || lenient && !alphanumeric && !strings.ContainsRune(symbols, c) {
			return -1
		}
		return c
	}, s.Bytes())
	// Padding need not be the end: another piece may follow it.
	for len(rest) > 0 && err == nil {
		encoding, end := padded, len(rest)
		if at := bytes.IndexByte(rest, '='); at >= 0 {
			end = min(at|3+1, end)
		} else if url || lenient {
			encoding = padded.WithPadding(base64.NoPadding)
		}
		data, err = encoding.AppendDecode(data, rest[:end])
		rest = rest[end:]
	}
	if err != nil {
		return nil, lisp.Errorf("Invalid base64 data")
	}
	return data, nil
}
