package numbers

import (
	"cmp"
	"math"
	"math/big"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A rounding is one way to make a quotient whole.
type rounding struct {
	float func(float64) float64
	// away says whether an inexact quotient moves away from zero. half compares
	// the part that was cut off with one half.
	away func(negative, odd bool, half int) bool
}

var (
	down       = rounding{math.Floor, func(negative, _ bool, _ int) bool { return negative }}
	up         = rounding{math.Ceil, func(negative, _ bool, _ int) bool { return !negative }}
	towardZero = rounding{math.Trunc, func(_, _ bool, _ int) bool { return false }}
	nearest    = rounding{math.RoundToEven, func(_, odd bool, half int) bool { return half > 0 || half == 0 && odd }}
)

func (r rounding) toFloat(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := float(a[0])
	if err != nil || math.IsNaN(x.Float()) {
		return x, err
	}
	return m.Float(r.float(x.Float())), nil
}

func (r rounding) toInteger(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[1].IsTrue() {
		return r.quotient(m, a)
	}
	x, err := number(a[0])
	switch {
	case err != nil || x.IsInteger():
		return x, err
	case !isFinite(x):
		return lisp.Nil, errOverflow()
	}
	return withinWidth(m, Truncated(r.float(x.Float())))
}

func isFinite(v lisp.Value) bool { return !v.IsFloat() || v.Float()-v.Float() == 0 }

func (r rounding) quotient(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, y, err := both(number, a)
	switch {
	case err != nil:
		return lisp.Nil, err
	case ToFloat(y) == 0:
		return lisp.Nil, errArith()
	case x.IsFixnum() && y.IsFixnum():
		return lisp.Integer(r.divideSmall(x.Int64(), y.Int64())), nil
	case !isFinite(x) || math.IsNaN(ToFloat(y)):
		return lisp.Nil, errOverflow()
	case !isFinite(y):
		return lisp.Int(0), nil
	}
	// Floats are divided exactly, as integers on a common scale.
	dividend, xScale := scaled(x)
	divisor, yScale := scaled(y)
	dividend = new(big.Int).Lsh(dividend, uint(max(xScale-yScale, 0)))
	divisor = new(big.Int).Lsh(divisor, uint(max(yScale-xScale, 0)))
	q, err := compute(m, r.divideBig, dividend, divisor)
	if err != nil {
		return lisp.Nil, err
	}
	return withinWidth(m, q)
}

// scaled returns a finite number as n × 2**exponent.
func scaled(v lisp.Value) (n *big.Int, exponent int) {
	if v.IsInteger() {
		return v.Big(), 0
	}
	fraction, exponent := math.Frexp(v.Float())
	return big.NewInt(int64(fraction * (1 << 53))), exponent - 53
}

func (r rounding) divideSmall(x, y int64) int64 {
	q, rest := x/y, x%y
	negative := x^y < 0
	switch {
	case rest == 0 || !r.away(negative, q&1 != 0, cmp.Compare(2*max(rest, -rest), max(y, -y))):
		return q
	case negative:
		return q - 1
	}
	return q + 1
}

func (r rounding) divideBig(z, x, y *big.Int) *big.Int {
	q, rest := z.QuoRem(x, y, new(big.Int))
	direction := x.Sign() * y.Sign()
	if rest.Sign() != 0 && r.away(direction < 0, q.Bit(0) != 0, rest.Lsh(rest, 1).CmpAbs(y)) {
		q.Add(q, big.NewInt(int64(direction)))
	}
	return q
}
