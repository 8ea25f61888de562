package numbers

import (
	"math/big"
	"math/rand/v2"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const (
	fixnumBits = 62
	fixnumMask = 1<<fixnumBits - 1
)

// A generator is the additive one of the GNU C library, x[n] = x[n-3] + x[n-31], so
// that a program that seeds it gets the numbers that it gets in Emacs.
type generator struct {
	history [31]uint32
	oldest  int
	seeded  bool
	// repeatable says that the seed was the program's own.
	repeatable bool
}

var (
	generators = vm.NewState(func(*vm.Machine) *generator { return &generator{} })
	symNatnump = lisp.Known("natnump")
)

func (g *generator) seed(seed uint32) {
	const multiplier, modulus, warmUp = 16807, 1<<31 - 1, 310
	x := int64(int32(max(seed, 1)))
	for i := range g.history {
		g.history[i] = uint32(x)
		x = (x*multiplier%modulus + modulus) % modulus
	}
	g.oldest, g.seeded = 3, true
	for range warmUp {
		g.next()
	}
}

// next returns 31 bits.
func (g *generator) next() uint64 {
	x := &g.history[g.oldest]
	*x += g.history[(g.oldest+len(g.history)-3)%len(g.history)]
	g.oldest = (g.oldest + 1) % len(g.history)
	return uint64(*x >> 1)
}

// fixnum returns as many bits as a fixnum has.
func (g *generator) fixnum() int64 {
	x := g.next()<<31 | g.next()
	return int64(x^x>>2) & fixnumMask
}

func (g *generator) below(limit int64) int64 {
	for {
		// The last, partial round of remainders would favour the small ones.
		if x := g.fixnum(); x-x%limit <= fixnumMask-limit+1 {
			return x % limit
		}
	}
}

func (g *generator) belowBig(limit *big.Int) *big.Int {
	x := new(big.Int)
	for bits := 0; bits < limit.BitLen()+fixnumBits; bits += fixnumBits {
		x.Lsh(x, fixnumBits).Or(x, big.NewInt(g.fixnum()))
	}
	return x.Mod(x, limit)
}

func random(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	limit, g := a[0], generators.Of(m)
	lisp.Store(m.Heap, g, *g) // journals every change below
	if s := limit.Str(); s != nil {
		var seed uint32
		for i, b := range s.Bytes() {
			seed ^= uint32(b) << (i % 4 * 8)
		}
		g.seed(seed)
		g.repeatable = true
	} else if limit == lisp.T || !g.seeded {
		seed, _ := vm.Take(m, "random", "", func() (uint32, error) { return rand.Uint32(), nil })
		g.seed(seed)
		g.repeatable = false
	}
	switch {
	case limit.IsFixnum() && sign(limit) > 0:
		return lisp.Int(g.below(limit.Int64())), nil
	case limit.IsInteger() && sign(limit) > 0:
		return lisp.BigInteger(g.belowBig(limit.Bignum())), nil
	case limit.IsInteger() && m.Version >= since.RandomChecks:
		return lisp.Nil, lisp.OutOfRange(limit)
	case limit.Bignum() != nil:
		return lisp.Nil, lisp.WrongType(symNatnump, limit)
	}
	return lisp.Int(g.fixnum() << 2 >> 2), nil
}

// Repeatable draws a number for Emacs's own use, if the program has chosen the
// seed: only then can it tell which numbers were drawn.
func Repeatable(m *vm.Machine) (n int, ok bool) {
	g := generators.Of(m)
	if !g.repeatable {
		return 0, false
	}
	lisp.Store(m.Heap, g, *g)
	return int(g.fixnum()), true
}
