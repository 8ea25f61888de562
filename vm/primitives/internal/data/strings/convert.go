package strings

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func stringOf(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return fromChars(a, true) }

func unibyteString(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	data := make([]byte, len(a))
	for i, v := range a {
		if !v.IsInteger() {
			return lisp.Nil, lisp.WrongType(symIntegerp, v)
		}
		if !v.IsNatural() || v.Int() > 0xFF {
			return lisp.Nil, lisp.OutOfRange(v, lisp.Int(0), lisp.Int(0xFF))
		}
		data[i] = byte(v.Int())
	}
	return lisp.NewString(data, false).Value(), nil
}

func byteToString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b, err := lisp.CheckFixnum(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if b < 0 || b > 0xFF {
		return lisp.Nil, lisp.Errorf("Invalid byte")
	}
	return unibyteString(m, a)
}

func unibyteCharToMultibyte(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	if err == nil && c > 0xFF {
		err = lisp.Errorf("Not a unibyte character: %d", c)
	}
	return lisp.Int(lisp.ByteToChar(byte(c))), err
}

func multibyteCharToUnibyte(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	if c > 0xFF && !lisp.IsRawByte(c) {
		return lisp.Int(-1), err
	}
	return lisp.Int(byte(c)), err
}

func stringToChar(_ *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
	if s.Len() == 0 {
		return lisp.Int(0), nil
	}
	return lisp.Int(s.At(0)), nil
}

func stringBytes(_ *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
	return lisp.Int(len(s.Bytes())), nil
}

func clearString(m *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
	m.SetText(s, make([]byte, len(s.Bytes())), false)
	return lisp.Nil, nil
}

// converting returns a primitive that makes a string multibyte or unibyte, and
// leaves one alone that is so already.
func converting(multibyte bool, convert func(s *lisp.String) []byte) vm.Func {
	return onString(func(_ *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
		if s.Multibyte() == multibyte {
			return s.Value(), nil
		}
		return lisp.NewString(convert(s), multibyte).Value(), nil
	})
}

func eachByteRaw(s *lisp.String) []byte { return lisp.AppendRawBytes(nil, s.Bytes()) }

func decoded(s *lisp.String) []byte { return lisp.AppendDecoded(nil, s.Bytes()) }

func encoded(s *lisp.String) []byte { return lisp.AppendEncoded(nil, s.Bytes()) }

func lowBytes(s *lisp.String) []byte {
	data := make([]byte, 0, s.Len())
	for c := range s.Chars {
		data = append(data, byte(c))
	}
	return data
}

func stringToUnibyte(m *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
	if !s.Multibyte() {
		return s.Value(), nil
	}
	for i := range s.Len() {
		switch c := s.At(i); {
		case c < 0x80 || lisp.IsRawByte(c):
		case m.Version < since.UnibyteErrorReworded:
			return lisp.Nil, lisp.Errorf("Can't convert the %dth character to unibyte", i)
		default:
			return lisp.Nil, lisp.Errorf("Cannot convert character at index %d to unibyte", i)
		}
	}
	return lisp.NewString(lowBytes(s), false).Value(), nil
}

func stringMakeMultibyte(_ *vm.Machine, s *lisp.String, _ []lisp.Value) (lisp.Value, error) {
	if s.Multibyte() || lisp.IsASCII(s.Bytes()) {
		return s.Value(), nil
	}
	return lisp.NewString(s.MultibyteBytes(), true).Value(), nil
}
