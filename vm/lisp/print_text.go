package lisp

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"elcdbg/internal/base/since"
)

var symCharset, symUnicode = Known("charset"), Known("unicode")

var numberSyntax = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE]([-+]?\d+|\+INF|\+NaN))?$`)

// reservedInName marks the bytes that need a backslash anywhere in a symbol.
var reservedInName = func() (set [256]bool) {
	for b := range set {
		set[b] = b <= ' ' || strings.IndexByte("\"\\';#(),`[]", byte(b)) >= 0
	}
	return set
}()

func (p *printer) symbol(v Value) {
	name := v.Name()
	if p.Gensym && !p.heap.Symbol(v).Has(Interned) {
		p.write("#:")
	} else if name == "" {
		p.write("##")
	}
	name = name[:p.fitting(len(name), func(i int) bool { return IsCharStart(name[i]) })]
	if !p.Escape || name == "" {
		p.write(name)
		return
	}
	old := p.heap.Version < since.NewPrinter
	dottedWord := p.heap.Version >= since.DottedNamesPlain && len(name) > 1 && name[1]|0x20-'a' < 26
	misleads := name[0] == '?' || name[0] == '.' && !dottedWord || looksLikeNumber(name)
	for i := range len(name) {
		b := name[i]
		if reservedInName[b] || i == 0 && misleads || old && (b == '?' || b == '.') ||
			b >= 0x80 && strings.HasPrefix(name[i:], string(rune(noBreakSpace))) {
			p.out = append(p.out, '\\')
		}
		p.out = append(p.out, b)
	}
}

func looksLikeNumber(name string) bool {
	return len(name) > 0 && name[0] <= '9' && name[0] >= '+' && numberSyntax.MatchString(name)
}

// fitting returns how many of size bytes are worth printing under the limit.
func (p *printer) fitting(size int, isBoundary func(i int) bool) int {
	if p.limit == 0 {
		return size
	}
	n := min(size, p.limit+1)
	for n < size && !isBoundary(n) {
		n++
	}
	return n
}

func (p *printer) string(s *String) {
	data := s.Bytes()
	data = data[:p.fitting(len(data), func(i int) bool { return !s.multibyte || IsCharStart(data[i]) })]
	if !p.Escape {
		p.plainText(data, s.multibyte)
		return
	}
	spans := p.shownSpans(s)
	if len(spans) == 0 {
		p.quotedText(data, s.multibyte)
		return
	}
	p.write("#(")
	p.quotedText(data, s.multibyte)
	p.enter(s.Value())
	for i := 0; i < len(spans) && !p.stopped(); i++ {
		for _, part := range []Value{Int(spans[i].Start), Int(spans[i].End), spans[i].Plist} {
			p.write(" ")
			p.object(part)
		}
	}
	p.leave()
	p.close(")")
}

func (p *printer) plainText(data []byte, multibyte bool) {
	switch {
	case IsASCII(data) || multibyte && !p.EscapeNonASCII:
		p.out = append(p.out, data...)
	case !p.EscapeNonASCII:
		p.out = AppendRawBytes(p.out, data)
	default:
		for len(data) > 0 {
			c, size := firstChar(data, multibyte)
			if data = data[size:]; IsRawByte(c) {
				p.octal(byte(c), data)
			} else {
				p.out = AppendChar(p.out, c)
			}
		}
	}
}

func firstChar(data []byte, multibyte bool) (rune, int) {
	if multibyte {
		return DecodeChar(data)
	}
	return ByteToChar(data[0]), 1
}

func (p *printer) quotedText(data []byte, multibyte bool) {
	p.write(`"`)
	for len(data) > 0 && p.err == nil {
		if p.Poll != nil && len(p.out) > p.polled+pollBytes {
			p.poll()
		}
		c, size := firstChar(data, multibyte)
		switch data = data[size:]; {
		case c < 0x80:
			p.quotedByte(byte(c), data)
		case IsRawByte(c) && (multibyte || p.EscapeNonASCII):
			p.octal(byte(c), data)
		case multibyte && p.EscapeMultibyte:
			p.out = appendHexEscape(p.out, c, data)
		default:
			p.out = AppendChar(p.out, c)
		}
	}
	p.close(`"`)
}

func (p *printer) quotedByte(b byte, rest []byte) {
	switch {
	case b == '"' || b == '\\':
		p.out = append(p.out, '\\', b)
	case b == '\n' && p.EscapeNewlines:
		p.write(`\n`)
	case b == '\f' && p.EscapeNewlines:
		p.write(`\f`)
	case b >= 0x80 || p.EscapeControl && (b < ' ' || b == 0x7F):
		p.octal(b, rest)
	default:
		p.out = append(p.out, b)
	}
}

// octal prints b with no more digits than keep it apart from the rest.
func (p *printer) octal(b byte, rest []byte) {
	p.out = append(p.out, '\\')
	full := b > 0o77 || len(rest) > 0 && rest[0] >= '0' && rest[0] <= '7'
	if full {
		p.out = append(p.out, '0'+b>>6)
	}
	if full || b > 7 {
		p.out = append(p.out, '0'+b>>3&7)
	}
	p.out = append(p.out, '0'+b&7)
}

func appendHexEscape(text []byte, c rune, rest []byte) []byte {
	text = fmt.Appendf(text, `\x%04x`, c)
	if len(rest) > 0 && unicode.Is(unicode.ASCII_Hex_Digit, rune(rest[0])) {
		text = append(text, `\ `...)
	}
	return text
}

func (p *printer) boolVector(b *BoolVector) {
	p.write("#&")
	p.number(b.Len())
	p.write(`"`)
	data := b.Bytes()
	for i := 0; i < len(data) && !p.stopped(); i++ {
		if i == p.Length {
			p.write(" ...")
			break
		}
		p.quotedByte(data[i], data[i+1:])
	}
	p.close(`"`)
}

// shownSpans returns the properties of s that are to be printed.
func (p *printer) shownSpans(s *String) []Span {
	spans := s.Spans()
	if p.limit > 0 {
		spans = spans[:min(len(spans), p.limit)]
	}
	hide := p.Charset == CharsetNever || p.Charset == CharsetUnusual && !p.hasUnusualCharset(s, spans)
	var shown []Span
	for _, span := range spans {
		if hide && p.heap.PlistMember(span.Plist, symCharset).IsTrue() {
			span.Plist = withoutProperty(span.Plist, symCharset)
		}
		if hide && p.heap.Version < since.NewPrinter {
			// Emacs 28 prints a copy of the string.
			span.Plist = CopiedProperties(span.Plist)
		}
		if span.Plist.IsTrue() {
			shown = append(shown, span)
		}
	}
	return shown
}

func (p *printer) hasUnusualCharset(s *String, spans []Span) bool {
	for _, span := range spans {
		found := p.heap.PlistMember(span.Plist, symCharset)
		if found.IsTrue() && found.Nth(1) != symUnicode &&
			!IsASCII(s.data[s.ByteIndex(span.Start):s.ByteIndex(span.End)]) {
			return true
		}
	}
	return false
}

func withoutProperty(plist, key Value) Value {
	var rest ListBuilder
	var cycle Cycle
	for ; plist.IsCons() && !cycle.Meets(plist); plist = plist.Cdr().Cdr() {
		if plist.Car() != key {
			rest.Add(plist.Car())
			rest.Add(plist.Nth(1))
		}
	}
	return rest.List()
}

// CopiedProperties returns a plist of text properties as it is once Emacs has
// copied it from one text to another, which turns its order round.
func CopiedProperties(plist Value) Value {
	if plist.Cdr().Cdr().IsNil() {
		return plist
	}
	var cycle Cycle
	copied := Nil
	for ; plist.IsCons() && !cycle.Meets(plist); plist = plist.Cdr().Cdr() {
		copied = ListOnto([]Value{plist.Car(), plist.Nth(1)}, copied)
	}
	return copied
}
