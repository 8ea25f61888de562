package numbers

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	bitAnd = &operator{small: func(x, y int64) (int64, bool) { return x & y, true }, big: (*big.Int).And}
	bitOr  = &operator{small: func(x, y int64) (int64, bool) { return x | y, true }, big: (*big.Int).Or}
	bitXor = &operator{small: func(x, y int64) (int64, bool) { return x ^ y, true }, big: (*big.Int).Xor}
)

func logand(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	all := int64(-1)
	for _, v := range a {
		if all &= v.Int64(); !v.IsFixnum() {
			return bitAnd.fold(m, a)
		}
	}
	return lisp.Int(all), nil
}

func logior(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var all int64
	for _, v := range a {
		if all |= v.Int64(); !v.IsFixnum() {
			return bitOr.fold(m, a)
		}
	}
	return lisp.Int(all), nil
}

func logxor(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var all int64
	for _, v := range a {
		if all ^= v.Int64(); !v.IsFixnum() {
			return bitXor.fold(m, a)
		}
	}
	return lisp.Int(all), nil
}

func lognot(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := integer(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	return bitXor.fold(m, []lisp.Value{n, lisp.Int(-1)})
}

func logcount(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	v, err := integer(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if v.IsFixnum() {
		return lisp.Int(bits.OnesCount64(uint64(max(v.Int64(), ^v.Int64())))), nil
	}
	n, count := v.Bignum(), 0
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	for _, word := range n.Bits() {
		count += bits.OnesCount(uint(word))
	}
	return lisp.Int(count), nil
}

func ash(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsFixnum() && a[1].IsFixnum() {
		switch n, count := a[0].Int64(), a[1].Int64(); {
		case count <= 0:
			return lisp.Int(n >> -count), nil
		case n<<count>>count == n:
			return lisp.Integer(n << count), nil
		}
	}
	v, count, err := both(integer, a)
	switch {
	case err != nil || v == lisp.Int(0) || count == lisp.Int(0):
		return v, err
	case sign(count) < 0 && !count.IsFixnum():
		return lisp.Int(min(sign(v), 0)), nil
	case sign(count) < 0:
		return lisp.BigInteger(new(big.Int).Rsh(v.Big(), uint(-count.Int()))), nil
	}
	if err := checkWidth(m, float64(v.Big().BitLen())+ToFloat(count)); err != nil {
		return lisp.Nil, err
	}
	return lisp.BigInteger(new(big.Int).Lsh(v.Big(), uint(count.Int()))), nil
}

func byteorder(*vm.Machine, []lisp.Value) (lisp.Value, error) {
	return lisp.Int(binary.NativeEndian.AppendUint16(nil, 'B'<<8|'l')[0]), nil
}
