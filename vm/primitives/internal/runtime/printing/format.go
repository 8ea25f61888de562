package printing

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
)

// Format is format.
func Format(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return styledFormat(m, a, symGrave) }

// FormatMessage is format-message.
func FormatMessage(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return styledFormat(m, a, quotingStyle(m))
}

// A spec is one %-sequence.
type spec struct {
	argument         int // its index in the call; that of the format is 0
	width, precision int // precision is negative if not given
	verb             byte

	left, plus, space, sharp, zero bool
}

// A formatter builds its result in the multibyte encoding, whatever that will be.
type formatter struct {
	m         *vm.Machine
	args      []lisp.Value
	style     lisp.Value
	out       []byte
	multibyte bool
	changed   bool

	// These are kept only if there are text properties to place.
	hasProperties bool
	fields        []field
	inserts       []insertion
}

func styledFormat(m *vm.Machine, a []lisp.Value, style lisp.Value) (lisp.Value, error) {
	format, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if len(a) > 1 && string(format.Bytes()) == "%s" && format.Spans() == nil {
		// Emacs makes no copy here, which eq can tell.
		if a[1].IsString() {
			return a[1], nil
		} else if a[1].IsSymbol() {
			return m.CallPrimitive("symbol-name", a[1])
		}
	}
	f := formatter{m: m, args: a, style: style, hasProperties: format.Spans() != nil}
	size := len(format.Bytes())
	for _, arg := range a {
		if s := arg.Str(); s != nil {
			f.multibyte = f.multibyte || s.Multibyte()
			size += min(len(s.Bytes()), 64)
		}
	}
	f.out = make([]byte, 0, size+4*len(a))
	if err := f.run(format.MultibyteBytes()); err != nil {
		return lisp.Nil, err
	}
	if !f.changed && (f.multibyte == format.Multibyte() || lisp.IsASCII(f.out)) {
		return a[0], nil
	}
	if !f.multibyte && !lisp.IsASCII(f.out) {
		return f.withProperties(lisp.NewString(lisp.AppendEncoded(nil, f.out), false))
	}
	return f.withProperties(lisp.NewString(f.out, f.multibyte))
}

func (f *formatter) run(format []byte) error {
	rest, argument := format, 0
	for {
		percent := bytes.IndexByte(rest, '%')
		if percent < 0 {
			f.literal(rest)
			return nil
		}
		f.literal(rest[:percent])
		from := len(format) - len(rest) + percent
		s := spec{argument: argument + 1, precision: -1}
		if rest = s.parse(rest[percent+1:]); len(rest) == 0 {
			return lisp.Errorf("Format string ends in middle of format specifier")
		}
		if s.verb, f.changed = rest[0], true; s.verb == '%' {
			f.out = append(f.out, '%')
		} else if err := f.convert(&s, rest); err != nil {
			return err
		} else {
			argument = s.argument
		}
		if rest = rest[1:]; f.hasProperties {
			f.noteField(format, from, len(format)-len(rest))
		}
	}
}

func (f *formatter) literal(text []byte) {
	if f.style == symGrave {
		f.out = append(f.out, text...)
		return
	}
	for _, b := range text {
		switch {
		case b == '`' && f.style == symStraight:
			f.out, f.changed = append(f.out, '\''), true
		case b == '`':
			f.out, f.changed, f.multibyte = append(f.out, "‘"...), true, true
		case b == '\'' && f.style == symCurve:
			f.out, f.changed, f.multibyte = append(f.out, "’"...), true, true
		default:
			f.out = append(f.out, b)
		}
	}
}

// parse reads what comes between the % and the verb, and returns the rest.
func (s *spec) parse(text []byte) []byte {
	if len(text) == 0 || text[0] > '9' {
		return text
	}
	if n, rest := cutCount(text); len(rest) < len(text) && len(rest) > 0 && rest[0] == '$' {
		s.argument, text = n, rest[1:]
	}
	for len(text) > 0 && s.flag(text[0]) {
		text = text[1:]
	}
	if s.width, text = cutCount(text); len(text) > 0 && text[0] == '.' {
		s.precision, text = cutCount(text[1:])
	}
	return text
}

func (s *spec) flag(b byte) bool {
	switch b {
	case '-':
		s.left = true
	case '+':
		s.plus = true
	case ' ':
		s.space = true
	case '#':
		s.sharp = true
	case '0':
		s.zero = true
	default:
		return false
	}
	return true
}

func cutCount(text []byte) (n int, rest []byte) {
	const tooMany = 1 << 40
	for ; len(text) > 0 && text[0]-'0' <= 9; text = text[1:] {
		n = min(10*n+int(text[0]-'0'), tooMany)
	}
	return n, text
}

// convert writes one argument. verb is the format from the spec's last character on.
func (f *formatter) convert(s *spec, verb []byte) error {
	if s.argument >= len(f.args) {
		return lisp.Errorf("Not enough arguments for format string")
	}
	if err := f.m.Reserve(s.width); err != nil {
		return err
	}
	switch v := f.args[s.argument]; s.verb {
	case 's', 'S':
		return f.object(s, v)
	case 'c':
		return f.character(s, v)
	case 'b', 'B':
		if f.m.Version >= since.BinaryFormat {
			return f.number(s, v)
		}
	case 'd', 'i', 'o', 'x', 'X', 'e', 'f', 'g':
		return f.number(s, v)
	}
	return lisp.Errorf("Invalid format operation %%%s", lisp.AppendEncoded(nil, verb[:lisp.CharSize(verb[0])]))
}

func errMismatch() error { return lisp.Errorf("Format specifier doesn't match argument type") }

func (f *formatter) character(s *spec, v lisp.Value) error {
	if !v.IsFixnum() {
		return errMismatch()
	}
	c, err := lisp.CheckChar(v)
	if err != nil {
		return err
	}
	if c < 0x80 && s.precision != 0 {
		f.out = append(f.out, byte(c))
		f.pad(s, len(f.out)-1, 1)
		return nil
	}
	return f.text(s, lisp.NewString(lisp.AppendChar(nil, c), c >= 0x80))
}

func (f *formatter) object(s *spec, v lisp.Value) error {
	if s.verb == 's' && v.IsString() {
		return f.text(s, v.Str())
	}
	if s.verb == 's' && f.m.Bare(v).IsSymbol() {
		return f.text(s, f.m.AsSymbol(v).NameString())
	}
	if v.IsFixnum() && f.m.Value(symIntegersAsChars).IsNil() && s.precision < 0 {
		restartLabels(f.m)
		return f.number(&spec{verb: 'd', width: s.width, precision: -1, left: s.left}, v)
	}
	printed, err := ToString(f.m, v, s.verb == 'S')
	if err != nil {
		return err
	}
	return f.text(s, printed)
}

func (f *formatter) text(s *spec, text *lisp.String) error {
	f.multibyte = f.multibyte || text.Multibyte()
	data, columns := text.MultibyteBytes(), 0
	if err := f.m.Reserve(len(data)); err != nil {
		return err
	}
	if s.width > 0 || s.precision >= 0 {
		var count int
		count, columns = f.measure(text, s.precision)
		data = data[:lisp.NewStringOf(data, text.Len(), true).ByteIndex(count)]
	}
	start := len(f.out)
	f.out = append(f.out, data...)
	f.pad(s, start, columns)
	if text.Spans() != nil {
		if !s.left {
			start = len(f.out) - len(data)
		}
		f.inserts = append(f.inserts, insertion{text, start, len(f.out)})
	}
	return nil
}

// measure returns the characters of text that fit in most columns, and their width.
func (f *formatter) measure(text *lisp.String, most int) (count, columns int) {
	if most == 0 {
		return 0, 0
	}
	for c := range text.Chars {
		width := 1
		if c < ' ' || c > '~' {
			width = chars.DisplayedWidth(f.m, chars.DisplayTable(f.m), c)
		}
		if most > 0 && columns+width > most {
			break
		}
		count, columns = count+1, columns+width
	}
	return count, columns
}

// pad fills the field that was written from start on, and is that many columns wide.
func (f *formatter) pad(s *spec, start, columns int) {
	if s.left {
		start = len(f.out)
	}
	f.fill(start, ' ', s.width-columns)
}

func (f *formatter) fill(at int, b byte, n int) {
	if n > 0 {
		f.out = slices.Grow(f.out, n)[:len(f.out)+n]
		copy(f.out[at+n:], f.out[at:])
		for i := range n {
			f.out[at+i] = b
		}
	}
}
