package numbers

import (
	"cmp"
	"math"
	"math/big"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Order is the outcome of a comparison. A union of orders is a relation.
type Order uint8

// The outcomes of Compare.
const (
	Less Order = 1 << iota
	Equal
	Greater
	Unordered // one of the two is a NaN
)

func orderOf(sign int) Order { return 1 << (sign + 1) }

// Compare orders two numbers exactly, whatever their kinds.
func Compare(x, y lisp.Value) Order {
	switch {
	case x.IsFixnum() && y.IsFixnum():
		return orderOf(cmp.Compare(x.Int64(), y.Int64()))
	case x.IsInteger() && y.IsInteger():
		return orderOf(x.Big().Cmp(y.Big()))
	}
	f, g := ToFloat(x), ToFloat(y)
	switch {
	case math.IsNaN(f) || math.IsNaN(g):
		return Unordered
	case f != g || math.Abs(f) < 1<<53:
		return orderOf(cmp.Compare(f, g))
	}
	// Rounding the integer may have hidden a difference.
	return orderOf(exactly(x).Cmp(exactly(y)))
}

func exactly(v lisp.Value) *big.Float {
	if v.IsFloat() {
		return big.NewFloat(v.Float())
	}
	return new(big.Float).SetInt(v.Big())
}

// chain returns the primitive that tests each argument against the next.
func chain(relation Order) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		for ; len(a) > 1; a = a[1:] {
			x, y, err := both(numberOrMarker, a)
			if err != nil || Compare(x, y)&relation == 0 {
				return lisp.Nil, err
			}
		}
		return lisp.T, nil
	}
}

// extreme returns max or min.
func extreme(better Order) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		best, err := numberOrMarker(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		for _, v := range a[1:] {
			if v, err = numberOrMarker(v); err != nil {
				return lisp.Nil, err
			}
			if Compare(v, best) == better {
				best = v
			} else if v.IsFloat() && math.IsNaN(v.Float()) {
				return v, nil
			}
		}
		return best, nil
	}
}
