package numbers

import (
	"math"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// The sign of a NaN shows when it is printed. These are the ones that the C
// library gives on x86-64.
var (
	positiveNaN = math.Float64frombits(0x7FF8 << 48)
	negativeNaN = math.Float64frombits(0xFFF8 << 48)
)

// settleNaN replaces Go's NaN by that among the operands, or else by fresh.
func settleNaN(result, fresh, x, y float64) float64 {
	switch {
	case !math.IsNaN(result):
		return result
	case math.IsNaN(x):
		return x
	case math.IsNaN(y):
		return y
	}
	return fresh
}

func function(f func(float64) float64, invalid float64) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		v, err := number(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		x := ToFloat(v)
		return m.Float(settleNaN(f(x), invalid, x, x)), nil
	}
}

func toFloat(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := number(a[0])
	if err != nil || x.IsFloat() {
		return x, err
	}
	return m.Float(ToFloat(x)), nil
}

func arcTangent(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	run := a[1]
	if run.IsNil() {
		run = lisp.Int(1)
	}
	rise, run, err := both(number, []lisp.Value{a[0], run})
	if err != nil {
		return lisp.Nil, err
	}
	y, x := ToFloat(rise), ToFloat(run)
	return m.Float(settleNaN(atan2(wide{hi: y}, wide{hi: x}), positiveNaN, x, y)), nil
}

func logarithm(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[1].IsNil() {
		return function(log, negativeNaN)(m, a)
	}
	v, base, err := both(number, a)
	if err != nil {
		return lisp.Nil, err
	}
	x, b := ToFloat(v), ToFloat(base)
	switch b {
	case 10:
		return m.Float(settleNaN(log10(x), positiveNaN, x, x)), nil
	case 2:
		return m.Float(settleNaN(log2(x), negativeNaN, x, x)), nil
	}
	return m.Float(settleNaN(log(x)/log(b), negativeNaN, x, b)), nil
}

func logb(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	v, err := number(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	switch x := ToFloat(v); {
	case x == 0:
		return m.Float(math.Inf(-1)), nil
	case v.IsInteger():
		return lisp.Int(v.Big().BitLen() - 1), nil
	case math.IsNaN(x):
		return v, nil
	case math.IsInf(x, 0):
		return m.Float(math.Inf(1)), nil
	default:
		return lisp.Int(math.Ilogb(x)), nil
	}
}

func isNaN(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := float(a[0])
	return lisp.Bool(math.IsNaN(x.Float())), err
}

func copysign(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := float(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	y, err := float(a[1])
	if err != nil || math.Signbit(x.Float()) == math.Signbit(y.Float()) {
		return x, err
	}
	return m.Float(-x.Float()), nil
}

func frexp(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	x, err := number(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	fraction, exponent := math.Frexp(ToFloat(x))
	return lisp.Cons(m.Float(fraction), lisp.Int(exponent)), nil
}

func ldexp(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	exponent, err := lisp.CheckFixnum(a[1])
	if err != nil {
		return lisp.Nil, err
	}
	x, err := number(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	return m.Float(math.Ldexp(ToFloat(x), exponent)), nil
}
