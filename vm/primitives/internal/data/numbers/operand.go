package numbers

import (
	"cmp"
	"math/big"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var (
	symNumberp          = lisp.Known("numberp")
	symIntegerp         = lisp.Known("integerp")
	symFloatp           = lisp.Known("floatp")
	symNumberOrMarkerp  = lisp.Known("number-or-marker-p")
	symIntegerOrMarkerp = lisp.Known("integer-or-marker-p")
	symArithError       = lisp.Known("arith-error")
	symOverflowError    = lisp.Known("overflow-error")
	symIntegerWidth     = lisp.Known("integer-width")
)

func errArith() error { return lisp.NewSignal(symArithError) }

func errOverflow() error { return lisp.NewSignal(symOverflowError) }

func require(ok bool, predicate, v lisp.Value) (lisp.Value, error) {
	if !ok {
		return lisp.Nil, lisp.WrongType(predicate, v)
	}
	return v, nil
}

func number(v lisp.Value) (lisp.Value, error) { return require(v.IsNumber(), symNumberp, v) }

func integer(v lisp.Value) (lisp.Value, error) { return require(v.IsInteger(), symIntegerp, v) }

func float(v lisp.Value) (lisp.Value, error) { return require(v.IsFloat(), symFloatp, v) }

func numberOrMarker(v lisp.Value) (lisp.Value, error) {
	if v.IsNumber() {
		return v, nil
	}
	return markerPosition(v, symNumberOrMarkerp)
}

func integerOrMarker(v lisp.Value) (lisp.Value, error) {
	if v.IsInteger() {
		return v, nil
	}
	return markerPosition(v, symIntegerOrMarkerp)
}

func markerPosition(v, predicate lisp.Value) (lisp.Value, error) {
	marker, ok := lisp.As[*text.Marker](v)
	switch {
	case !ok:
		return lisp.Nil, lisp.WrongType(predicate, v)
	case marker.Buffer() == nil:
		return lisp.Nil, lisp.Errorf("Marker does not point anywhere")
	}
	return lisp.Int(marker.Position()), nil
}

// both checks the first two arguments, with a check that any fixnum passes.
func both(check func(lisp.Value) (lisp.Value, error), a []lisp.Value) (x, y lisp.Value, err error) {
	if a[0].IsFixnum() && a[1].IsFixnum() {
		return a[0], a[1], nil
	}
	if x, err = check(a[0]); err == nil {
		y, err = check(a[1])
	}
	return x, y, err
}

// ToFloat returns the float nearest to a number.
func ToFloat(v lisp.Value) float64 {
	switch {
	case v.IsFloat():
		return v.Float()
	case v.IsFixnum():
		return float64(v.Int64())
	}
	f, _ := v.Bignum().Float64()
	return f
}

func sign(n lisp.Value) int {
	if n.IsFixnum() {
		return cmp.Compare(n.Int64(), 0)
	}
	return n.Bignum().Sign()
}

const (
	// Integers of two machine words are allowed whatever integer-width says.
	alwaysAllowedBits = 128
	defaultWidth      = 65536
)

// checkWidth fails if an integer of that many bits is too large to make.
func checkWidth(m *vm.Machine, bits float64) error {
	if bits <= alwaysAllowedBits {
		return nil
	}
	width := m.Value(symIntegerWidth)
	if !width.IsFixnum() {
		width = lisp.Int(defaultWidth)
	}
	if bits > float64(uint64(width.Int64())) || bits >= 1<<37 {
		return errOverflow()
	}
	return m.Reserve(int(bits / 8))
}

func withinWidth(m *vm.Machine, v lisp.Value) (lisp.Value, error) {
	if n := v.Bignum(); n != nil {
		return v, checkWidth(m, float64(n.BitLen()))
	}
	return v, nil
}

// Truncated returns the integer part of f, which must be finite.
func Truncated(f float64) lisp.Value {
	if f > -1<<62 && f < 1<<62 {
		return lisp.Integer(int64(f))
	}
	n, _ := big.NewFloat(f).Int(nil)
	return lisp.BigInteger(n)
}

// Lengthy is lisp.Lengthy that yields to Ctrl-C, and otherwise takes no step.
func Lengthy[T any](m *vm.Machine, bits int, work func() T) (T, error) {
	return lisp.Lengthy(bits, func() (err error) {
		for err == nil && m.Interrupted() {
			err = m.Poll()
		}
		return err
	}, work)
}

// compute gives the integer that op makes of two others, in a way that yields to Ctrl-C.
func compute(m *vm.Machine, op func(z, x, y *big.Int) *big.Int, x, y *big.Int) (lisp.Value, error) {
	return Lengthy(m, min(x.BitLen(), y.BitLen()), func() lisp.Value { return lisp.BigInteger(op(new(big.Int), x, y)) })
}
