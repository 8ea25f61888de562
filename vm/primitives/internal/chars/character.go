package chars

import (
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// The modifier bits of a character.
const (
	shiftBit   = 1 << 25
	controlBit = 1 << 26
	// Modifiers is all of them, from alt to meta.
	Modifiers = 0x3F << 22
)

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
