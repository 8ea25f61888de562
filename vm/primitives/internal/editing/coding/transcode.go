package coding

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf16"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/consult"
)

var (
	symASCII       = lisp.Known("ascii")
	symInhibitEOL  = lisp.Known("inhibit-eol-conversion")
	keyDefaultChar = lisp.Known(":default-char")

	lineEnds = [...]string{eolUnix: "\n", eolDOS: "\r\n", eolMac: "\r"}
)

// isForeign reports whether a conversion is by ISO 2022, Shift JIS, CCL or the like, and
// would not leave the text as it is. Those are left to the user's Emacs.
func (s system) isForeign(data []byte) bool {
	switch s.get(keyType) {
	case symUTF8, symUTF16, symRawText, symUndecided, symCharset:
		return false
	}
	plain := s.get(keyASCIICompatible).IsTrue() || s.get(keyType).Name() == "iso-2022"
	return !plain || !lisp.IsASCII(data) || bytes.ContainsAny(data, "\x0E\x0F\x1B")
}

// askEmacs has Emacs convert by one of its own systems, hooks and line ends included.
func askEmacs(m *vm.Machine, function string, source *lisp.String, s system) (lisp.Value, error) {
	what := "coding system " + s.base.Name()
	if systems.Of(m).defined[s.base] {
		return lisp.Nil, vm.Unsupported(what, "one of its type that the program has defined")
	}
	if m.Value(symInhibitEOL).IsTrue() {
		s, _ = lookUp(m, s.base)
		s = s.withLineEnd(m, eolUnix)
	}
	return consult.Call(m, what, function, source.Value(), s.name)
}

// decodeText turns data, the bytes of source, into multibyte text, and says which system
// that took. Characters in source that are not bytes stay as they are.
func decodeText(m *vm.Machine, source *lisp.String, data []byte, s system) (*lisp.String, system) {
	var text []byte
	switch s.get(keyType) {
	case symUTF8:
		if s.get(keyBOM).IsTrue() {
			data = bytes.TrimPrefix(data, utf8BOM)
		}
		text = decodeUTF8(data)
	case symUTF16:
		text = decodeUTF16(data, s)
	default:
		text = bytes.Clone(source.MultibyteBytes())
	}
	if m.Value(symInhibitEOL).IsNil() {
		s = s.withLineEnd(m, lineEndOf(text))
		if eol := s.lineEnd(); eol == eolDOS || eol == eolMac {
			text = bytes.ReplaceAll(text, []byte(lineEnds[eol]), []byte("\n"))
		}
	}
	if s.get(keyType) == symCharset && (!lisp.IsASCII(text) || s.get(keyASCIICompatible).IsNil()) {
		return decodeCharsets(text, s.charsets(m)), s
	}
	return lisp.NewString(text, true), s
}

func decodeUTF8(data []byte) []byte {
	text := make([]byte, 0, len(data))
	for {
		// A surrogate is well formed inside Emacs, but not in a file.
		at := bytes.IndexByte(data, 0xED)
		if at < 0 || at+1 == len(data) {
			return lisp.AppendDecoded(text, data)
		}
		end := min(at+3, len(data))
		if data[at+1] >= 0xA0 || lisp.WellFormedSize(data[at:]) == 0 {
			end = at + 1
		}
		text, data = lisp.AppendDecoded(text, data[:end]), data[end:]
	}
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func (v *variant) byteOrder() byteOrder {
	if v.get(keyEndian) == symLittle {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

const byteOrderMark = 0xFEFF

func decodeUTF16(data []byte, s system) (text []byte) {
	order := s.byteOrder()
	if s.get(keyBOM) == lisp.T && len(data) >= 2 && order.Uint16(data) == byteOrderMark {
		data = data[2:]
	}
	for ; len(data) >= 2; data = data[2:] {
		c := rune(order.Uint16(data))
		if utf16.IsSurrogate(c) && len(data) >= 4 {
			if joined := utf16.DecodeRune(c, rune(order.Uint16(data[2:]))); joined != unicode.ReplacementChar {
				c, data = joined, data[2:]
			}
		}
		text = lisp.AppendChar(text, c)
	}
	return lisp.AppendRawBytes(text, data)
}

// decodeOne decodes the character that data starts with. The size is 0 if no set has it.
func decodeOne(sets []*charset, data []byte) (c rune, set *charset, size int) {
	code := 0
	for size = 1; size <= min(len(data), 4); size++ {
		code = code<<8 | int(data[size-1])
		for _, set := range sets {
			if set.dimension != size {
				continue
			}
			if c, ok := set.decode(code); ok {
				return c, set, size
			}
		}
	}
	return 0, nil, 0
}

// decodeCharsets decodes the raw bytes of multibyte text. Like Emacs, it gives
// each stretch the property charset, which runs on over ASCII.
func decodeCharsets(source []byte, sets []*charset) *lisp.String {
	var text []byte
	var spans []lisp.Span
	var current *charset
	chars := 0
	for len(source) > 0 {
		end := slices.IndexFunc(source, func(b byte) bool { return b >= 0xC2 })
		if end == 0 { // a character already
			size := lisp.CharSize(source[0])
			text, source, chars = append(text, source[:size]...), source[size:], chars+1
			continue
		} else if end < 0 {
			end = len(source)
		}
		for data := lisp.AppendEncoded(nil, source[:end]); len(data) > 0; chars++ {
			c, set, size := decodeOne(sets, data)
			if size == 0 {
				c, size = lisp.ByteToChar(data[0]), 1
			} else if set != current && set.name != symASCII {
				current, spans = set, append(spans, lisp.Span{Start: chars, Plist: lisp.List(symCharset, set.name)})
			}
			text, data = lisp.AppendChar(text, c), data[size:]
		}
		source = source[end:]
	}
	for i, end := len(spans)-1, chars; i >= 0; i-- {
		spans[i].End, end = end, spans[i].Start
	}
	return lisp.NewStringOf(text, chars, true).WithSpans(spans)
}

// encodeText turns multibyte text into bytes.
func encodeText(m *vm.Machine, text []byte, s system) []byte {
	if eol := s.lineEnd(); (eol == eolDOS || eol == eolMac) && m.Value(symInhibitEOL).IsNil() {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte(lineEnds[eol]))
	}
	substitute := ' '
	if c := s.get(keyDefaultChar); c.IsChar() {
		substitute = rune(c.Int())
	}
	data, bom := make([]byte, 0, len(text)), s.get(keyBOM)
	switch s.get(keyType) {
	case symUTF8:
		if bom.IsTrue() && (!bom.IsCons() || m.Version >= since.AutoSignatureWritten) {
			data = append(data, utf8BOM...)
		}
	case symUTF16:
		return encodeUTF16(data, text, s, substitute)
	case symCharset:
		return encodeCharsets(data, text, s.charsets(m), substitute)
	}
	return lisp.AppendEncoded(data, text)
}

func encodeUTF16(data, text []byte, s system, substitute rune) []byte {
	order := s.byteOrder()
	if s.get(keyBOM).IsTrue() {
		data = order.AppendUint16(data, byteOrderMark)
	}
	for c := range lisp.NewString(text, true).Chars {
		if c > unicode.MaxRune {
			c = substitute
		}
		if c > 0xFFFF {
			var high rune
			high, c = utf16.EncodeRune(c)
			data = order.AppendUint16(data, uint16(high))
		}
		data = order.AppendUint16(data, uint16(c))
	}
	return data
}

func encodeCharsets(data, text []byte, sets []*charset, substitute rune) []byte {
	for c := range lisp.NewString(text, true).Chars {
		set, code := firstWith(sets, c)
		switch {
		case lisp.IsRawByte(c):
			data = append(data, byte(c))
		case set == nil:
			data = append(data, byte(substitute))
		default:
			for i := set.dimension - 1; i >= 0; i-- {
				data = append(data, byte(code>>(8*i)))
			}
		}
	}
	return data
}
