package lisp

import (
	"math/big"
	"time"
)

// FitsFixnum reports whether n is within the range of fixnums.
func FitsFixnum(n int64) bool { return n<<2>>2 == n }

// Integer returns n as a fixnum or, if it is too large, a bignum.
func Integer(n int64) Value {
	if FitsFixnum(n) {
		return Int(n)
	}
	return tagged(big.NewInt(n), KindBignum)
}

// Lengthy returns what work gives, which is arithmetic on integers of that many bits and
// touches nothing else. While that takes long it calls poll, and gives up if that fails.
func Lengthy[T any](bits int, poll func() error, work func() T) (v T, err error) {
	const quick, glance = 1 << 20, 20 * time.Millisecond
	if bits < quick {
		return work(), nil
	}
	if err := poll(); err != nil {
		return v, err
	}
	done := make(chan T, 1)
	go func() { done <- work() }()
	for err == nil {
		select {
		case v = <-done:
			return v, nil
		case <-time.After(glance):
			err = poll()
		}
	}
	return v, err
}

// BigInteger returns n as a fixnum if it fits, else as a bignum that keeps n.
func BigInteger(n *big.Int) Value {
	if n.IsInt64() && FitsFixnum(n.Int64()) {
		return Int(n.Int64())
	}
	return tagged(n, KindBignum)
}

// IsInteger reports whether v is a fixnum or a bignum.
func (v Value) IsInteger() bool { return v.IsFixnum() || v.Is(KindBignum) }

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.IsInteger() || v.IsFloat() }

// IsNatural reports whether v is a fixnum that is not negative.
func (v Value) IsNatural() bool { return v.IsFixnum() && v.Int64() >= 0 }

// IsChar reports whether v is a character.
func (v Value) IsChar() bool { return v.IsFixnum() && uint64(v.Int64()) <= MaxChar }

// Big returns an integer of either kind as a big.Int, which must not be changed.
func (v Value) Big() *big.Int {
	if n := v.Bignum(); n != nil {
		return n
	}
	return big.NewInt(v.Int64())
}
