package strings

import (
	"bytes"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symSequencep = lisp.Known("sequencep")
	symIntegerp  = lisp.Known("integerp")
	symArrayp    = lisp.Known("arrayp")
)

// Concat joins strings, and lists and vectors of characters, with their properties.
func Concat(m *vm.Machine, parts []lisp.Value) (lisp.Value, error) {
	size, chars, multibyte := 0, 0, false
	for _, part := range parts {
		if s := part.Str(); s != nil {
			size, chars, multibyte = size+len(s.Bytes()), chars+s.Len(), multibyte || s.Multibyte()
		} else if part.IsTrue() {
			return concatSequences(m, parts)
		}
	}
	if err := m.Reserve(size); err != nil {
		return lisp.Nil, err
	}
	var spans []lisp.Span
	data, at := make([]byte, 0, size), 0
	for _, part := range parts {
		s := part.Str()
		if s == nil {
			continue
		}
		if multibyte {
			data = append(data, s.MultibyteBytes()...)
		} else {
			data = append(data, s.Bytes()...)
		}
		if s.Spans() != nil {
			spans = AppendSpans(spans, s, 0, s.Len(), at)
		}
		at += s.Len()
	}
	return lisp.NewStringOf(data, chars, multibyte).WithSpans(spans).Value(), nil
}

func concatSequences(m *vm.Machine, parts []lisp.Value) (lisp.Value, error) {
	converted := slices.Clone(parts)
	for i, part := range parts {
		if part.IsString() {
			continue
		}
		items, err := charactersOf(m, part)
		if err == nil {
			converted[i], err = fromChars(items, false)
		}
		if err != nil {
			return lisp.Nil, err
		}
	}
	return Concat(m, converted)
}

func charactersOf(m *vm.Machine, v lisp.Value) ([]lisp.Value, error) {
	old := m.Version < since.NewConcat
	switch bits := v.BoolVector(); {
	case v.IsList():
		return lisp.AppendItems(nil, v)
	case v.Is(lisp.KindVector) || old && v.Is(lisp.KindFunc):
		return v.Slots(), nil
	case old && bits != nil && bits.Len() == 0:
		return nil, nil
	case old && bits != nil:
		return nil, lisp.WrongType(symIntegerp, lisp.Bool(bits.At(0)))
	}
	return nil, lisp.WrongType(symSequencep, v)
}

// fromChars makes a string that is unibyte if it can be. It cannot hold raw bytes
// then, if these are to stay characters.
func fromChars(items []lisp.Value, keepRaw bool) (lisp.Value, error) {
	data, multibyte := make([]byte, 0, len(items)), false
	for _, item := range items {
		c, err := lisp.CheckChar(item)
		if err != nil {
			return lisp.Nil, err
		}
		data = lisp.AppendChar(data, c)
		multibyte = multibyte || c >= 0x80 && (keepRaw || !lisp.IsRawByte(c))
	}
	if !multibyte && len(data) > len(items) {
		data = lisp.AppendEncoded(nil, data)
	}
	return lisp.NewStringOf(data, len(items), multibyte).Value(), nil
}

// AppendSpans appends copies of the properties of s between from and to, moved so
// that from falls on at.
func AppendSpans(spans []lisp.Span, s *lisp.String, from, to, at int) []lisp.Span {
	all := s.Spans()
	first, _ := slices.BinarySearchFunc(all, from+1, func(span lisp.Span, pos int) int { return span.End - pos })
	for _, span := range all[first:] {
		if span.Start >= to || from == to {
			break
		}
		if span.Plist.IsTrue() {
			start, end := max(span.Start, from)-from+at, min(span.End, to)-from+at
			spans = append(spans, lisp.Span{Start: start, End: end, Plist: lisp.CopiedProperties(span.Plist)})
		}
	}
	return spans
}

// Bounds checks the optional start and end of a part of an array. Negative ones
// count from its end.
func Bounds(array, start, end lisp.Value, length int) (from, to int, err error) {
	if from, err = bound(start, 0, length); err == nil {
		to, err = bound(end, length, length)
	}
	if err == nil && (from < 0 || from > to || to > length) {
		err = lisp.OutOfRange(array, start, end)
	}
	return from, to, err
}

func bound(v lisp.Value, fallback, length int) (int, error) {
	switch {
	case v.IsNatural():
		return v.Int(), nil
	case v.IsFixnum():
		return v.Int() + length, nil
	case v.IsNil():
		return fallback, nil
	}
	return 0, lisp.WrongType(symIntegerp, v)
}

func cut(s *lisp.String, from, to int) *lisp.String {
	text := s.Bytes()[s.ByteIndex(from):s.ByteIndex(to)]
	data := make([]byte, len(text))
	copy(data, text)
	return lisp.NewStringOf(data, to-from, s.Multibyte())
}

// Substring returns the characters of s between from and to, with their properties.
func Substring(s *lisp.String, from, to int) *lisp.String {
	if s.Spans() == nil {
		return cut(s, from, to)
	}
	return cut(s, from, to).WithSpans(AppendSpans(nil, s, from, to, 0))
}

func substring(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if s := a[0].Str(); s != nil {
		from, to, err := Bounds(a[0], a[1], a[2], s.Len())
		if err != nil {
			return lisp.Nil, err
		}
		return Substring(s, from, to).Value(), nil
	}
	if !a[0].Is(lisp.KindVector) {
		return lisp.Nil, lisp.WrongType(symArrayp, a[0])
	}
	from, to, err := Bounds(a[0], a[1], a[2], len(a[0].Slots()))
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Vector(slices.Clone(a[0].Slots()[from:to])...), nil
}

func substringNoProperties(_ *vm.Machine, s *lisp.String, a []lisp.Value) (lisp.Value, error) {
	from, to, err := Bounds(a[0], a[1], a[2], s.Len())
	if err != nil {
		return lisp.Nil, err
	}
	return cut(s, from, to).Value(), nil
}

func makeString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckNatural(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	c, err := lisp.CheckChar(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	unit := lisp.AppendChar(make([]byte, 0, 5), c)
	if err := m.ReserveItems(n, len(unit)); err != nil {
		return lisp.Nil, err
	}
	return lisp.NewStringOf(bytes.Repeat(unit, n), n, c >= 0x80 || a[2].IsTrue()).Value(), nil
}
