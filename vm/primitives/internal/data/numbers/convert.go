package numbers

import (
	"bytes"
	"math/big"
	"regexp"
	"strconv"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var symFloatOutputFormat = lisp.Known("float-output-format")

// FloatFormat returns the value of float-output-format, or "".
func FloatFormat(m *vm.Machine) string {
	if format := m.Value(symFloatOutputFormat).Str(); format != nil {
		return format.String()
	}
	return ""
}

func numberToString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	v, err := number(a[0])
	var text []byte
	switch {
	case err != nil:
	case v.IsFixnum():
		text = strconv.AppendInt(nil, v.Int64(), 10)
	case v.IsFloat():
		text = lisp.AppendFloat(nil, v.Float(), FloatFormat(m))
	default:
		text, err = Lengthy(m, v.Bignum().BitLen(), func() []byte { return v.Bignum().Append(nil, 10) })
	}
	return lisp.NewString(text, false).Value(), err
}

var decimalPrefix = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE]([-+]?\d+|\+INF|\+NaN))?`)

func stringToNumber(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	base := 10
	if a[1].IsTrue() {
		if base, err = lisp.CheckFixnum(a[1]); err != nil {
			return lisp.Nil, err
		}
		if base < 2 || base > 16 {
			return lisp.Nil, lisp.OutOfRange(a[1])
		}
	}
	text := bytes.TrimLeft(s.Bytes(), " \t")
	end := integerEnd(text, base)
	if base == 10 && end < len(text) && (text[end] == '.' || text[end]|0x20 == 'e') {
		if found := decimalPrefix.Find(text); found != nil {
			return lisp.NewReader(m.Heap, found).Read()
		}
	}
	return parseInteger(m, text[:end], base)
}

// integerEnd returns the length of the sign and digits that text starts with.
func integerEnd(text []byte, base int) int {
	for i, b := range text {
		digit := int(b - '0')
		if b > '9' {
			digit = 10 + int(b|0x20-'a')
		}
		if digit >= base && (i > 0 || b != '+' && b != '-') {
			return i
		}
	}
	return len(text)
}

func parseInteger(m *vm.Machine, text []byte, base int) (lisp.Value, error) {
	const alwaysSmall = 15 // digits, in base 16
	if len(text) <= alwaysSmall {
		n, _ := strconv.ParseInt(string(text), base, 64) // no digits make 0
		return lisp.Int(n), nil
	}
	digits := string(text)
	return Lengthy(m, 4*len(digits), func() lisp.Value {
		n, _ := new(big.Int).SetString(digits, base) // the caller checked the digits
		return lisp.BigInteger(n)
	})
}
