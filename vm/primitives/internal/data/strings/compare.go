package strings

import (
	"bytes"
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// comparing returns a primitive over two strings, for which symbols may stand.
func comparing(holds func(x, y *lisp.String) bool) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		x, y, err := twoNames(m, a)
		return lisp.Bool(err == nil && holds(x, y)), err
	}
}

func twoNames(m *vm.Machine, a []lisp.Value) (x, y *lisp.String, err error) {
	if x, err = nameOf(m, a[0]); err == nil {
		y, err = nameOf(m, a[1])
	}
	return x, y, err
}

func nameOf(m *vm.Machine, v lisp.Value) (*lisp.String, error) {
	if !v.IsString() {
		if symbol := m.AsSymbol(v); symbol != nil {
			return symbol.NameString(), nil
		}
	}
	return lisp.CheckString(v)
}

func less(x, y *lisp.String) bool { return Compare(x, y) < 0 }

// Compare orders two strings by their characters, as string< does.
func Compare(x, y *lisp.String) int {
	a, b := x.Bytes(), y.Bytes()
	if x.Len() == len(a) && y.Len() == len(b) {
		return bytes.Compare(a, b)
	}
	for len(a) > 0 && len(b) > 0 {
		c, d := nextChar(&a, x.Multibyte()), nextChar(&b, y.Multibyte())
		if c != d {
			return cmp.Compare(c, d)
		}
	}
	return cmp.Compare(len(a), len(b))
}

func nextChar(text *[]byte, multibyte bool) rune {
	c, size := rune((*text)[0]), 1
	if multibyte {
		c, size = lisp.DecodeChar(*text)
	}
	*text = (*text)[size:]
	return c
}

// A part is the stretch of a string that compare-strings has yet to look at.
type part struct {
	text      []byte
	multibyte bool
}

func partOf(v, start, end lisp.Value) (part, error) {
	s := v.Str()
	if end.IsFixnum() && end.Int() > s.Len() {
		end = lisp.Int(s.Len())
	}
	from, to, err := Bounds(v, start, end, s.Len())
	if err != nil {
		return part{}, err
	}
	return part{s.Bytes()[s.ByteIndex(from):s.ByteIndex(to)], s.Multibyte()}, nil
}

// next returns -1 at the end, and a byte as the character that it is in multibyte text.
func (p *part) next() rune {
	if len(p.text) == 0 {
		return -1
	}
	c := nextChar(&p.text, p.multibyte)
	if p.multibyte {
		return c
	}
	return lisp.ByteToChar(byte(c))
}

func compareStrings(m *vm.Machine, _ *lisp.String, a []lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckString(a[3]); err != nil {
		return lisp.Nil, err
	}
	x, err := partOf(a[0], a[1], a[2])
	if err != nil {
		return lisp.Nil, err
	}
	y, err := partOf(a[3], a[4], a[5])
	if err != nil {
		return lisp.Nil, err
	}
	for n := 1; ; n++ {
		c, d := x.next(), y.next()
		if c != d && a[6].IsTrue() && c >= 0 && d >= 0 {
			c, d = upcase(m, c), upcase(m, d)
		}
		if c != d {
			return lisp.Int(n * cmp.Compare(c, d)), nil
		}
		if c < 0 {
			return lisp.T, nil
		}
	}
}

func stringSearch(_ *vm.Machine, needle *lisp.String, a []lisp.Value) (lisp.Value, error) {
	haystack, err := lisp.CheckString(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	start := 0
	if a[2].IsTrue() {
		if start, err = lisp.CheckFixnum(a[2]); err != nil {
			return lisp.Nil, err
		}
	}
	if start < 0 || start > haystack.Len() {
		return lisp.Nil, lisp.OutOfRange(a[2])
	}
	wanted := needle.Bytes()
	if haystack.Multibyte() {
		wanted = needle.MultibyteBytes()
	} else if needle.Multibyte() {
		// Only ASCII and raw bytes can occur in a unibyte string.
		if wanted = encoded(needle); len(wanted) != needle.Len() {
			return lisp.Nil, nil
		}
	}
	from := haystack.ByteIndex(start)
	found := bytes.Index(haystack.Bytes()[from:], wanted)
	if found < 0 {
		return lisp.Nil, nil
	}
	return lisp.Int(haystack.CharIndex(from + found)), nil
}

func stringDistance(m *vm.Machine, first *lisp.String, a []lisp.Value) (lisp.Value, error) {
	second, err := lisp.CheckString(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if a[2].IsTrue() {
		first, second = lisp.NewString(first.Bytes(), false), lisp.NewString(second.Bytes(), false)
	}
	across := slices.Collect(first.Chars)
	row := make([]int, len(across)+1)
	for i := range row {
		row[i] = i
	}
	for c := range second.Chars {
		if err := m.Spend(1 + len(across)/64); err != nil {
			return lisp.Nil, err
		}
		diagonal := row[0]
		row[0]++
		for i, d := range across {
			if c != d {
				diagonal++
			}
			diagonal, row[i+1] = row[i+1], min(diagonal, row[i]+1, row[i+1]+1)
		}
	}
	return lisp.Int(row[len(across)]), nil
}

func upcase(m *vm.Machine, c rune) rune {
	v, _ := m.CallPrimitive("upcase", lisp.Int(c))
	return rune(v.Int())
}
