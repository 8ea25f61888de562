package numbers

import (
	"math"
	"math/big"
	"math/bits"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// An operator is one step of +, logand or the like, for each kind of number.
type operator struct {
	// small works on fixnums, and reports false to leave the step to big.
	small func(x, y int64) (int64, bool)
	big   func(z, x, y *big.Int) *big.Int
	float func(x, y float64) float64 // nil if only integers will do
}

var (
	addition = &operator{
		func(x, y int64) (int64, bool) { return x + y, true },
		(*big.Int).Add,
		func(x, y float64) float64 { return x + y },
	}
	subtraction = &operator{
		func(x, y int64) (int64, bool) { return x - y, true },
		(*big.Int).Sub,
		func(x, y float64) float64 { return x - y },
	}
	multiplication = &operator{
		multiplySmall,
		(*big.Int).Mul,
		func(x, y float64) float64 { return x * y },
	}
	division = &operator{
		func(x, y int64) (int64, bool) { return x / y, true },
		(*big.Int).Quo,
		func(x, y float64) float64 { return x / y },
	}
)

func multiplySmall(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y)))
	return x * y, high == 0 && low <= math.MaxInt64
}

func (op *operator) operand(v lisp.Value) (lisp.Value, error) {
	if op.float == nil {
		return integerOrMarker(v)
	}
	return numberOrMarker(v)
}

// fold applies op from the left to one or more arguments.
func (op *operator) fold(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	sum, err := op.operand(a[0])
	if err != nil || len(a) == 1 {
		return sum, err
	}
	for _, v := range a[1:] {
		if !v.IsFixnum() {
			if v, err = numberOrMarker(v); err == nil {
				v, err = op.operand(v)
			}
			if err != nil {
				return lisp.Nil, err
			}
		}
		if op == division && v == lisp.Int(0) && !sum.IsFloat() {
			return lisp.Nil, errArith()
		}
		if sum, err = op.apply(m, sum, v); err != nil {
			return lisp.Nil, err
		}
	}
	return withinWidth(m, sum)
}

func (op *operator) apply(m *vm.Machine, x, y lisp.Value) (lisp.Value, error) {
	if x.IsFixnum() && y.IsFixnum() {
		if n, ok := op.small(x.Int64(), y.Int64()); ok {
			return lisp.Integer(n), nil
		}
	} else if x.IsFloat() || y.IsFloat() {
		return m.Float(op.float(ToFloat(x), ToFloat(y))), nil
	}
	return compute(m, op.big, x.Big(), y.Big())
}

func times(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if len(a) == 0 {
		return lisp.Int(1), nil
	}
	return multiplication.fold(m, a)
}

func plus(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var sum int64
	for _, v := range a {
		if sum += v.Int64(); !v.IsFixnum() || !lisp.FitsFixnum(sum) {
			return addition.fold(m, a)
		}
	}
	return lisp.Int(sum), nil
}

func minus(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch {
	case len(a) == 0:
		return lisp.Int(0), nil
	case len(a) > 1:
		return subtraction.fold(m, a)
	case a[0].IsFloat():
		return m.Float(-a[0].Float()), nil
	}
	return subtraction.fold(m, []lisp.Value{lisp.Int(0), a[0]})
}

func divide(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if len(a) == 1 {
		return division.fold(m, []lisp.Value{lisp.Int(1), a[0]})
	}
	// One float anywhere makes every step a float division.
	for _, v := range a[2:] {
		if v.IsFloat() {
			first, err := numberOrMarker(a[0])
			if err != nil {
				return lisp.Nil, err
			}
			return division.fold(m, append([]lisp.Value{m.Float(ToFloat(first))}, a[1:]...))
		}
	}
	return division.fold(m, a)
}

func adding(step int) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return addition.fold(m, []lisp.Value{a[0], lisp.Int(step)})
	}
}

func remainder(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, y, err := both(integerOrMarker, a)
	if err != nil {
		return lisp.Nil, err
	}
	return integerRemainder(m, x, y, false)
}

func modulo(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, y, err := both(numberOrMarker, a)
	if err != nil {
		return lisp.Nil, err
	}
	if x.IsInteger() && y.IsInteger() {
		return integerRemainder(m, x, y, true)
	}
	dividend, divisor := ToFloat(x), ToFloat(y)
	r := settleNaN(math.Mod(dividend, divisor), negativeNaN, dividend, divisor)
	if divisor < 0 && r > 0 || !(divisor < 0) && r < 0 {
		r += divisor
	}
	return m.Float(r), nil
}

// integerRemainder gives its result the sign of y if floored, else that of x.
func integerRemainder(m *vm.Machine, x, y lisp.Value, floored bool) (lisp.Value, error) {
	if y == lisp.Int(0) {
		return lisp.Nil, errArith()
	}
	if x.IsFixnum() && y.IsFixnum() {
		r := x.Int64() % y.Int64()
		if floored && r != 0 && r^y.Int64() < 0 {
			r += y.Int64()
		}
		return lisp.Int(r), nil
	}
	return compute(m, func(r, x, y *big.Int) *big.Int {
		if r.Rem(x, y); floored && r.Sign() == -y.Sign() {
			r.Add(r, y)
		}
		return r
	}, x.Big(), y.Big())
}

func abs(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := number(a[0])
	if err == nil && (x.IsFloat() && math.Signbit(x.Float()) || x.IsInteger() && sign(x) < 0) {
		return minus(m, a)
	}
	return x, err
}

func expt(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, y, err := both(number, a)
	if err != nil {
		return lisp.Nil, err
	}
	if x.IsFloat() || y.IsFloat() || sign(y) < 0 {
		base, power := ToFloat(x), ToFloat(y)
		return m.Float(settleNaN(pow(base, power), negativeNaN, base, power)), nil
	}
	base, bits := x.Big(), 0.0
	if base.BitLen() > 1 {
		bits = float64(base.BitLen()-1) * ToFloat(y)
	}
	if err := checkWidth(m, bits); err != nil {
		return lisp.Nil, err
	}
	power, err := Lengthy(m, int(bits), func() *big.Int { return new(big.Int).Exp(base, y.Big(), nil) })
	if err != nil {
		return lisp.Nil, err
	}
	return withinWidth(m, lisp.BigInteger(power))
}
