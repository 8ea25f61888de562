package system

import (
	"math"
	"math/big"
	"time"

	"elcdbg/vm/lisp"
)

// A stamp is a number of ticks since 1970, of which hz make a second.
type stamp struct {
	ticks, hz *big.Int
	isPair    bool // it was given as (TICKS . HZ)
}

var (
	one      = big.NewInt(1)
	million  = big.NewInt(1e6)
	billion  = big.NewInt(1e9)
	trillion = big.NewInt(1e12)
)

func invalidTime() error  { return lisp.ErrorWith("Invalid time specification") }
func timeOverflow() error { return lisp.ErrorWith("Specified time is not representable") }

func mul(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }
func add(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }

// div and mod round down, for a positive b.
func div(a, b *big.Int) *big.Int { return new(big.Int).Div(a, b) }
func mod(a, b *big.Int) *big.Int { return new(big.Int).Mod(a, b) }

func stampOf(t time.Time) stamp {
	return stamp{ticks: add(mul(big.NewInt(t.Unix()), billion), big.NewInt(int64(t.Nanosecond()))), hz: billion}
}

// parseStamp takes any time value but nil.
func parseStamp(v lisp.Value) (stamp, error) {
	switch {
	case v.IsInteger():
		return stamp{ticks: v.Big(), hz: one}, nil
	case v.IsFloat():
		return floatStamp(v.Float())
	case !v.Car().IsInteger():
		return stamp{}, invalidTime()
	case v.Cdr().IsInteger() && v.Cdr().Big().Sign() > 0:
		return stamp{v.Car().Big(), v.Cdr().Big(), true}, nil
	case !v.Nth(1).IsInteger():
		return stamp{}, invalidTime()
	}
	s := stamp{ticks: add(mul(v.Car().Big(), big.NewInt(1<<16)), v.Nth(1).Big()), hz: one}
	var fractions []lisp.Value
	switch rest := v.Cdr().Cdr(); {
	case rest.Cdr().IsCons():
		fractions = []lisp.Value{rest.Car(), rest.Nth(1)}
	case rest.IsCons():
		fractions = []lisp.Value{rest.Car()}
	case rest.IsTrue():
		fractions = []lisp.Value{rest}
	}
	for _, millionths := range fractions {
		if !millionths.IsFixnum() {
			return stamp{}, invalidTime()
		}
		s.ticks, s.hz = add(mul(s.ticks, million), millionths.Big()), mul(s.hz, million)
	}
	return s, nil
}

// floatStamp makes a tick of the float's last bit, unless that is above a second.
func floatStamp(f float64) (stamp, error) {
	switch {
	case math.IsNaN(f):
		return stamp{}, invalidTime()
	case math.IsInf(f, 0):
		return stamp{}, timeOverflow()
	case f == 0:
		return stamp{ticks: new(big.Int), hz: one}, nil
	}
	scale := min(max(52-math.Ilogb(f), 0), 1074)
	ticks, _ := big.NewFloat(math.Ldexp(f, scale)).Int(nil)
	return stamp{ticks: ticks, hz: new(big.Int).Lsh(one, uint(scale))}, nil
}

// at counts the ticks of another clock, rounding down.
func (s stamp) at(hz *big.Int) *big.Int { return div(mul(s.ticks, hz), s.hz) }

func (s stamp) pair() lisp.Value { return lisp.Cons(lisp.BigInteger(s.ticks), lisp.BigInteger(s.hz)) }

// list gives the form (HIGH LOW MICRO PICO).
func (s stamp) list() lisp.Value {
	n, list := s.at(trillion), lisp.Nil
	for _, unit := range []*big.Int{million, million, big.NewInt(1 << 16)} {
		n, list = div(n, unit), lisp.Cons(lisp.BigInteger(mod(n, unit)), list)
	}
	return lisp.Cons(lisp.BigInteger(n), list)
}

func (s stamp) float() float64 {
	f, _ := new(big.Rat).SetFrac(s.ticks, s.hz).Float64()
	return f
}

func (s stamp) compare(t stamp) int { return mul(s.ticks, t.hz).Cmp(mul(t.ticks, s.hz)) }

// plus adds in lowest terms, but on a clock no coarser than both of the given ones.
func (s stamp) plus(t stamp) stamp {
	sum := stamp{add(s.ticks, t.ticks), s.hz, s.isPair || t.isPair}
	if s.hz.Cmp(t.hz) == 0 {
		return sum
	}
	exact := new(big.Rat).SetFrac(add(mul(s.ticks, t.hz), mul(t.ticks, s.hz)), mul(s.hz, t.hz))
	sum.ticks, sum.hz = exact.Num(), exact.Denom()
	coarser := s.hz
	if t.hz.Cmp(coarser) < 0 {
		coarser = t.hz
	}
	if sum.hz.Cmp(coarser) < 0 {
		factor := add(div(new(big.Int).Sub(coarser, one), sum.hz), one)
		sum.ticks, sum.hz = mul(sum.ticks, factor), mul(sum.hz, factor)
	}
	return sum
}

// maxSeconds keeps the year within 32 bits, as the C library needs.
const maxSeconds = 67768036191676799

func (s stamp) time() (time.Time, error) {
	seconds := s.at(one)
	if seconds.CmpAbs(big.NewInt(maxSeconds)) > 0 {
		return time.Time{}, timeOverflow()
	}
	return time.Unix(seconds.Int64(), mod(s.at(billion), billion).Int64()), nil
}
