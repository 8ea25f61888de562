package buffers

import (
	"cmp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/text"
)

var readPrimitives = []vm.Primitive{
	vm.Def("char-after", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := PositionOr(a[0], m.Buffer().Point())
		return charAfter(m.Buffer(), pos, lisp.Nil), err
	}),
	vm.Def("char-before", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := PositionOr(a[0], m.Buffer().Point())
		return charBefore(m.Buffer(), pos, lisp.Nil), err
	}),
	ofCurrent("following-char", func(b *text.Buffer) lisp.Value { return charAfter(b, b.Point(), lisp.Int(0)) }),
	ofCurrent("preceding-char", func(b *text.Buffer) lisp.Value { return charBefore(b, b.Point(), lisp.Int(0)) }),
	vm.Def("position-bytes", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := Position(a[0])
		if err != nil || pos < 1 || pos > m.Buffer().End() {
			return lisp.Nil, err
		}
		return lisp.Int(m.Buffer().Offset(pos) + 1), nil
	}),
	vm.Def("byte-to-position", 1, 1, byteToPosition),
	vm.Def("buffer-string", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return fontifiedSubstring(m, m.Buffer().Min(), m.Buffer().Max(), nil)
	}),
	ofRegion("buffer-substring", 2, 2, fontifiedSubstring),
	ofRegion("buffer-substring-no-properties", 2, 2, func(m *vm.Machine, from, to int, _ []lisp.Value) (lisp.Value, error) {
		return m.Buffer().Substring(from, to).Value(), nil
	}),
	vm.Def("compare-buffer-substrings", 6, 6, compareSubstrings),
	vm.Def("char-equal", 2, 2, charEqual),
	vm.Def("buffer-line-statistics", 0, 1, lineStatistics),
}

var (
	symCaseFold          = lisp.Known("case-fold-search")
	symAccessFunctions   = lisp.Known("buffer-access-fontify-functions")
	symFontifiedProperty = lisp.Known("buffer-access-fontified-property")
)

func charAfter(b *text.Buffer, pos int, none lisp.Value) lisp.Value {
	if pos < b.Min() || pos >= b.Max() {
		return none
	}
	return lisp.Int(b.CharAt(pos))
}

func charBefore(b *text.Buffer, pos int, none lisp.Value) lisp.Value {
	if pos <= b.Min() || pos > b.Max() {
		return none
	}
	c, _ := b.DecodeLast(b.Offset(pos))
	return lisp.Int(c)
}

// WideCharAt returns the character at pos as it would be in multibyte text.
func WideCharAt(b *text.Buffer, pos int) rune {
	if b.Multibyte() {
		return b.CharAt(pos)
	}
	return lisp.ByteToChar(b.ByteAt(pos - 1))
}

func byteToPosition(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	n, err := lisp.CheckFixnum(a[0])
	offset, end := n-1, b.Offset(b.End())
	if err != nil || offset < 0 || offset > end {
		return lisp.Nil, err
	}
	for b.Multibyte() && offset < end && !lisp.IsCharStart(b.ByteAt(offset)) {
		offset--
	}
	return lisp.Int(b.Position(offset)), nil
}

// Substring returns the text of b between two positions, with its properties.
func Substring(_ *vm.Machine, b *text.Buffer, from, to int) *lisp.String {
	spans := b.Spans(from, to, 0)
	if len(spans) == 1 && spans[0].Plist.IsNil() {
		spans = nil
	}
	return b.Substring(from, to).WithSpans(spans)
}

func fontifiedSubstring(m *vm.Machine, from, to int, _ []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	if err := fontify(m, from, to); err != nil {
		return lisp.Nil, err
	}
	return Substring(m, b, b.Clip(from), b.Clip(to)).Value(), nil
}

// fontify lets Lisp put properties on text that is about to be copied.
func fontify(m *vm.Machine, from, to int) error {
	if m.Value(symAccessFunctions).IsNil() {
		return nil
	}
	if property := m.Value(symFontifiedProperty); property.IsTrue() {
		lacking, err := m.CallPrimitive("text-property-any", lisp.Int(from), lisp.Int(to), property, lisp.Nil)
		if err != nil || lacking.IsNil() {
			return err
		}
	}
	return m.RunHooks(symAccessFunctions, lisp.Int(from), lisp.Int(to))
}

// An extract is some accessible text of a buffer.
type extract struct {
	*text.Buffer
	from, to int
}

// checkExtract takes the arguments BUFFER, START and END.
func checkExtract(m *vm.Machine, a []lisp.Value) (e extract, err error) {
	if e.Buffer, err = Live(m, a[0]); err != nil {
		return e, err
	}
	from, fromErr := PositionOr(a[1], e.Min())
	to, toErr := PositionOr(a[2], e.Max())
	e.from, e.to = min(from, to), max(from, to)
	if err = cmp.Or(fromErr, toErr); err == nil && (e.from < e.Min() || e.to > e.Max()) {
		err = lisp.OutOfRange(a[1], a[2])
	}
	return e, err
}

func compareSubstrings(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, xErr := checkExtract(m, a[:3])
	y, yErr := checkExtract(m, a[3:])
	if err := cmp.Or(xErr, yErr); err != nil {
		return lisp.Nil, err
	}
	fold, n := m.Value(symCaseFold).IsTrue(), 0
	for ; x.from+n < x.to && y.from+n < y.to; n++ {
		c, d := WideCharAt(x.Buffer, x.from+n), WideCharAt(y.Buffer, y.from+n)
		if c != d && fold {
			c, d = chars.Canonical(m, c), chars.Canonical(m, d)
		}
		if c != d {
			return lisp.Int(cmp.Compare(c, d) * (n + 1)), nil
		}
	}
	return lisp.Int(cmp.Compare(x.to-x.from, y.to-y.from) * (n + 1)), nil
}

func charEqual(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, cErr := lisp.CheckChar(a[0])
	d, dErr := lisp.CheckChar(a[1])
	if err := cmp.Or(cErr, dErr); err != nil || c == d || m.Value(symCaseFold).IsNil() {
		return lisp.Bool(c == d), err
	}
	fold := func(c rune) rune {
		if c < 0x100 && !m.Buffer().Multibyte() {
			c = lisp.ByteToChar(byte(c))
		}
		return chars.Downcase(m, c)
	}
	return lisp.Bool(fold(c) == fold(d)), nil
}

// lineStatistics gives the number of lines, and their greatest and mean size in bytes.
func lineStatistics(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, err := namedOrCurrent(m, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	lines, longest, mean := 0, 0, 0.0
	for offset, end := 0, b.Offset(b.End()); offset < end; {
		stop := b.IndexByte(offset, end, '\n')
		if stop < 0 {
			stop = end
		}
		lines++
		longest, mean = max(longest, stop-offset), mean+(float64(stop-offset)-mean)/float64(lines)
		offset = stop + 1
	}
	return lisp.List(lisp.Int(lines), lisp.Int(longest), m.Float(mean)), nil
}
