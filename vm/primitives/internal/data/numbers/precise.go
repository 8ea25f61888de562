package numbers

import "math"

// Emacs takes its float functions from the C library, which nearly always rounds
// correctly. Go's are often one digit off, and that shows in printed results. So
// they are computed here in twice the precision and then rounded.

// A wide is the number hi + lo, where lo is below the last bit of hi.
type wide struct{ hi, lo float64 }

func exactSum(a, b float64) wide {
	sum := a + b
	part := sum - a
	return wide{sum, (a - (sum - part)) + (b - part)}
}

func (x wide) plus(y wide) wide {
	sum := exactSum(x.hi, y.hi)
	return exactSum(sum.hi, sum.lo+x.lo+y.lo)
}

func (x wide) negated() wide { return wide{-x.hi, -x.lo} }

func (x wide) times(y wide) wide {
	product := float64(x.hi * y.hi) // the conversion forbids fusing
	return exactSum(product, math.FMA(x.hi, y.hi, -product)+x.hi*y.lo+x.lo*y.hi)
}

func (x wide) over(y wide) wide {
	guess := x.hi / y.hi
	rest := x.plus(y.times(wide{hi: -guess}))
	return exactSum(guess, rest.hi/y.hi)
}

var (
	one = wide{hi: 1}
	ln2 = wide{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}

	// The sum of these is π/2.
	quarterTurn = [...]float64{0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110}

	inverseFactorials = func() (table [24]wide) {
		table[0] = one
		for n := 1; n < len(table); n++ {
			table[n] = table[n-1].over(wide{hi: float64(n)})
		}
		return table
	}()
)

// series returns the sum of x**k / (first + k×step)!, with that many terms.
func series(x wide, first, step, terms int) wide {
	var sum wide
	for k := terms - 1; k >= 0; k-- {
		sum = sum.times(x).plus(inverseFactorials[first+k*step])
	}
	return sum
}

// expMinusOne needs |x| < 0.35.
func expMinusOne(x wide) wide { return series(x, 1, 1, 19).times(x) }

func wideExp(x wide) float64 {
	twos := math.Round(x.hi / math.Ln2)
	rest := x.plus(ln2.times(wide{hi: -twos}))
	return math.Ldexp(expMinusOne(rest).plus(one).hi, int(twos))
}

// wideLog needs a finite x above zero.
func wideLog(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, twos = 2*fraction, twos-1
	}
	guess := math.Log(fraction)
	correction := expMinusOne(wide{hi: -guess}).times(wide{hi: fraction}).plus(wide{hi: fraction - 1})
	return exactSum(guess, correction.hi).plus(ln2.times(wide{hi: float64(twos)}))
}

// ordinary reports whether x is finite and above zero.
func ordinary(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// expLimit is beyond the exponents whose powers of e a float can hold.
const expLimit = 800

func exp(x float64) float64 {
	if math.Abs(x) < expLimit {
		return wideExp(wide{hi: x})
	}
	return math.Exp(x)
}

func log(x float64) float64 {
	if ordinary(x) {
		return wideLog(x).hi
	}
	return math.Log(x)
}

func log2(x float64) float64 {
	if ordinary(x) {
		return wideLog(x).over(ln2).hi
	}
	return math.Log(x)
}

// log10 rounds at each step, since here the C library does too.
func log10(x float64) float64 {
	if !ordinary(x) {
		return math.Log(x)
	}
	const head = 0x1.34413509f6p-2 // of log10(2): short enough to multiply exactly
	fraction, twos := math.Frexp(x)
	if twos > 0 {
		fraction, twos = 2*fraction, twos-1
	}
	n := float64(twos)
	return float64(n*(math.Ln2/math.Ln10-head)) + float64(math.Log10E*log(fraction)) + float64(n*head)
}

func pow(x, y float64) float64 {
	rough := math.Pow(x, y)
	if !ordinary(math.Abs(x)) || !ordinary(math.Abs(rough)) || math.Abs(x) == 1 {
		return rough
	}
	if y == 2 {
		return x * x
	}
	return math.Copysign(wideExp(wideLog(math.Abs(x)).times(wide{hi: y})), rough)
}

// reducible reports whether quarterTurn is long enough to take the turns out of x.
func reducible(x float64) bool { return x != 0 && math.Abs(x) < 1<<50 }

func wideSinCos(x float64) (sin, cos wide) {
	quarters := math.Round(x / quarterTurn[0])
	rest := wide{hi: x}
	for _, part := range quarterTurn {
		product := wide{hi: part}.times(wide{hi: -quarters})
		rest = rest.plus(wide{hi: product.hi}).plus(wide{hi: product.lo})
	}
	square := rest.times(rest).negated()
	sin, cos = series(square, 1, 2, 12).times(rest), series(square, 0, 2, 12)
	for range int64(quarters) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

// circular returns a function of an angle, given by its sine and cosine.
func circular(rough func(float64) float64, of func(sin, cos wide) wide) func(float64) float64 {
	return func(x float64) float64 {
		if reducible(x) {
			return of(wideSinCos(x)).hi
		}
		return rough(x)
	}
}

var (
	sine    = circular(math.Sin, func(sin, _ wide) wide { return sin })
	cosine  = circular(math.Cos, func(_, cos wide) wide { return cos })
	tangent = circular(math.Tan, wide.over)
)

func atan2(y, x wide) float64 {
	guess := math.Copysign(math.Atan2(y.hi, x.hi), y.hi)
	if !ordinary(math.Abs(x.hi)+math.Abs(y.hi)) || !reducible(guess) {
		return guess
	}
	sin, cos := wideSinCos(guess)
	miss := y.times(cos).plus(x.times(sin).negated())
	return guess + miss.hi/(x.hi*cos.hi+y.hi*sin.hi)
}

// otherLeg returns √(1 - x²).
func otherLeg(x float64) wide {
	square := exactSum(1, x).times(exactSum(1, -x))
	root := wide{hi: math.Sqrt(square.hi)}
	if root.hi == 0 {
		return root
	}
	return exactSum(root.hi, square.plus(root.times(root).negated()).hi/(2*root.hi))
}

func arcSine(x float64) float64 { return atan2(wide{hi: x}, otherLeg(x)) }

func arcCosine(x float64) float64 { return atan2(otherLeg(x), wide{hi: x}) }
