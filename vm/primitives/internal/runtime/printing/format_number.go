package printing

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/numbers"
)

var symOverflowError, symBinaryAsUnsigned = lisp.Known("overflow-error"), lisp.Known("binary-as-unsigned")

func (f *formatter) number(s *spec, v lisp.Value) error {
	if !v.IsNumber() {
		return errMismatch()
	}
	if err := f.m.Reserve(max(s.precision, 0)); err != nil {
		return err
	}
	start, x := len(f.out), numbers.ToFloat(v)
	finite, fractional := x-x == 0, s.verb == 'e' || s.verb == 'f' || s.verb == 'g'
	var digits int
	var err error
	switch {
	case fractional && finite:
		digits = f.float(s, v)
	case !fractional && v.IsInteger():
		digits, err = f.integer(s, v)
	case finite:
		if s.precision == 0 && s.base() == 10 {
			s.precision = 1 // of a float, even a zero is shown
		}
		digits, err = f.integer(s, numbers.Truncated(x))
	case fractional || s.base() == 10:
		f.nonFinite(s, x)
	default:
		return lisp.NewSignal(symOverflowError)
	}
	if err != nil {
		return err
	}
	if s.zero && !s.left && (finite || v.IsInteger() && !fractional) && (fractional || s.precision < 0) {
		f.fill(digits, '0', s.width-(len(f.out)-start))
	}
	f.pad(s, start, len(f.out)-start)
	return nil
}

func (s *spec) base() int {
	switch s.verb {
	case 'b', 'B':
		return 2
	case 'o':
		return 8
	case 'x', 'X':
		return 16
	}
	return 10
}

func (f *formatter) sign(s *spec, negative bool) {
	switch {
	case negative:
		f.out = append(f.out, '-')
	case s.plus:
		f.out = append(f.out, '+')
	case s.space:
		f.out = append(f.out, ' ')
	}
}

func (f *formatter) nonFinite(s *spec, x float64) {
	if f.sign(s, math.Signbit(x)); math.IsNaN(x) {
		f.out = append(f.out, "nan"...)
	} else {
		f.out = append(f.out, "inf"...)
	}
}

// integer writes v, and returns where its digits start.
func (f *formatter) integer(s *spec, v lisp.Value) (int, error) {
	base, zero := s.base(), v == lisp.Int(0)
	if base != 10 && v.IsFixnum() && v.Int() < 0 && f.m.Value(symBinaryAsUnsigned).IsTrue() {
		v = lisp.Integer(v.Int64() & (2*lisp.MaxFixnum + 1))
	}
	f.sign(s, numbers.ToFloat(v) < 0)
	if s.sharp && (base == 16 || base == 2) && !zero {
		f.out = append(f.out, '0', s.verb)
	}
	start := len(f.out)
	if !v.IsFixnum() {
		digits, err := numbers.Lengthy(f.m, v.Bignum().BitLen(), func() string { return new(big.Int).Abs(v.Bignum()).Text(base) })
		if err != nil {
			return 0, err
		}
		f.out = append(f.out, digits...)
	} else if !zero || s.precision != 0 {
		f.out = strconv.AppendInt(f.out, max(v.Int64(), -v.Int64()), base)
	}
	if s.verb == 'X' {
		copy(f.out[start:], bytes.ToUpper(f.out[start:]))
	}
	least := s.precision
	if !v.IsFixnum() && v.Bignum().Sign() < 0 {
		least-- // Emacs counts the sign of a bignum among its digits
	}
	f.fill(start, '0', least-(len(f.out)-start))
	if s.sharp && base == 8 && !bytes.HasPrefix(f.out[start:], []byte("0")) {
		f.fill(start, '0', 1)
	}
	return start, nil
}

// float writes the finite v, and returns where its digits start.
func (f *formatter) float(s *spec, v lisp.Value) int {
	f.sign(s, math.Signbit(numbers.ToFloat(v)))
	start, verb, precision := len(f.out), s.verb, s.precision
	if precision < 0 {
		precision = 6
	}
	if verb == 'g' {
		precision = max(precision, 1)
	}
	if verb == 'g' && s.sharp {
		// The zeros that %g drops must stay, so take the form that it would choose.
		scientific := appendMagnitude(nil, v, 'e', precision-1)
		exponent, _ := strconv.Atoi(string(scientific[bytes.IndexByte(scientific, 'e')+1:]))
		if exponent >= -4 && exponent < precision {
			verb, precision = 'f', precision-1-exponent
		} else {
			verb, precision = 'e', precision-1
		}
	}
	f.out = appendMagnitude(f.out, v, verb, precision)
	if written := f.out[start:]; s.sharp && !slices.Contains(written, '.') {
		mantissa, _, _ := bytes.Cut(written, []byte("e"))
		f.fill(start+len(mantissa), '.', 1)
	}
	return start
}

// appendMagnitude keeps all digits of an integer that fits a machine word.
func appendMagnitude(text []byte, v lisp.Value, verb byte, precision int) []byte {
	x := math.Abs(numbers.ToFloat(v))
	if v.IsInteger() && x >= 1<<53 && (v.Big().IsInt64() || v.Big().IsUint64()) {
		exact := new(big.Float).SetInt(v.Big())
		return exact.Abs(exact).Append(text, verb, precision)
	}
	return strconv.AppendFloat(text, x, verb, precision, 64)
}
