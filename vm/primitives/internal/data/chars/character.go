package chars

import (
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// The modifier bits of a character.
const (
	shiftBit   = 1 << 25
	controlBit = 1 << 26
	// Modifiers is all of them, from alt to meta.
	Modifiers = 0x3F << 22
)

var symIntegerOrMarkerP = lisp.Known("integer-or-marker-p")

func characterp(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Bool(a[0].IsChar()), nil
}

func maxChar(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsTrue() {
		return lisp.Int(unicode.MaxRune), nil
	}
	return lisp.Int(lisp.MaxChar), nil
}

func charResolveModifiers(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := lisp.CheckFixnum(a[0])
	c, bits := n&^Modifiers, n&Modifiers
	if err != nil || c < 0 || c > unicode.MaxASCII {
		return a[0], err
	}
	letter := unicode.IsLetter(rune(c))
	if bits&shiftBit != 0 && (letter || c <= ' ') {
		c, bits = int(unicode.ToUpper(rune(c))), bits&^shiftBit
	}
	if bits&controlBit != 0 {
		switch {
		case c == '?':
			c, bits = unicode.MaxASCII, bits&^controlBit
		case letter || c == ' ' || '@' <= c && c <= '_':
			c, bits = c&0x1F, bits&^controlBit
		}
	}
	return lisp.Int(c | bits), nil
}

func getByte(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var c rune
	var err error
	multibyte := m.Buffer().Multibyte()
	if a[1].IsNil() {
		c, err = charInBuffer(m.Buffer(), a[0])
	} else if c, err = charInString(a[1], a[0]); err == nil {
		multibyte = a[1].Str().Multibyte()
	}
	if multibyte && c > unicode.MaxASCII && !lisp.IsRawByte(c) {
		err = lisp.Errorf("Not an ASCII nor an 8-bit character: %d", c)
	}
	return lisp.Int(byte(c)), err
}

// charInBuffer returns the character at a position or at point; at the end, zero.
func charInBuffer(b *text.Buffer, position lisp.Value) (rune, error) {
	pos := b.Point()
	switch marker, ok := lisp.As[*text.Marker](position); {
	case ok:
		pos = marker.Position()
	case position.IsFixnum():
		pos = position.Int()
	case position.IsTrue():
		return 0, lisp.WrongType(symIntegerOrMarkerP, position)
	case pos == b.End():
		return 0, nil
	}
	if position.IsTrue() && (pos < b.Min() || pos >= b.Max()) {
		return 0, lisp.OutOfRange(position, lisp.Int(b.Min()), lisp.Int(b.Max()))
	}
	return b.CharAt(pos), nil
}

// charInString returns the character at an index, or the first; if there is none, zero.
func charInString(subject, index lisp.Value) (rune, error) {
	s, err := lisp.CheckString(subject)
	i := 0
	if err == nil && index.IsTrue() {
		if i, err = lisp.CheckNatural(index); err == nil && i >= s.Len() {
			err = lisp.OutOfRange(subject, index)
		}
	}
	if err != nil || s.Len() == 0 {
		return 0, err
	}
	return s.At(i), nil
}
