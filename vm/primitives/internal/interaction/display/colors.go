package display

import (
	"math"
	"strconv"
	"strings"

	"elcdbg/vm/lisp"
)

var colorPrimitives = []primitive{
	def("color-values-from-color-spec", 1, 1, func(s screen, a []lisp.Value) lisp.Value {
		if s.IsString(a[0]) {
			if c, ok := parseColor(a[0].Str().String()); ok {
				return c.list()
			}
		}
		return lisp.Nil
	}),
	def("color-supported-p", 1, 3, func(s screen, a []lisp.Value) lisp.Value {
		_, ok := s.namedColor(a[0])
		return lisp.Bool(ok)
	}),
	def("color-gray-p", 1, 2, func(s screen, a []lisp.Value) lisp.Value {
		c, ok := s.namedColor(a[0])
		return lisp.Bool(ok && c.isGray())
	}),
	def("color-distance", 2, 4, colorDistance),
}

// rgb is a color whose parts go up to full.
type rgb [3]int

const full = 0xffff

func (c rgb) list() lisp.Value { return lisp.List(lisp.Int(c[0]), lisp.Int(c[1]), lisp.Int(c[2])) }

func colorOf(list lisp.Value) (c rgb, ok bool) {
	for i := range c {
		if !list.Nth(i).IsFixnum() {
			return c, false
		}
		c[i] = list.Nth(i).Int() & full
	}
	return c, true
}

// namedColor returns the nearest color that a terminal has for a name.
func (s screen) namedColor(name lisp.Value) (rgb, bool) {
	if !s.IsString(name) {
		return rgb{}, false
	}
	c, ok := colorOf(s.Lisp("tty-color-desc", name, s.frame.Value()).Cdr().Cdr())
	return c, ok || name.Str().String() == "unspecified-fg" || name.Str().String() == "unspecified-bg"
}

func (c rgb) isGray() bool {
	near := func(a, b int) bool { return max(a-b, b-a) < max(a, b)/20 }
	return max(c[0], c[1], c[2]) < 5000 || near(c[0], c[1]) && near(c[1], c[2]) && near(c[2], c[0])
}

// colorDistance is the square of the "redmean" distance.
func colorDistance(s screen, a []lisp.Value) lisp.Value {
	var pair [2]rgb
	for i := range pair {
		c, ok := colorOf(a[i])
		if a[i].IsString() {
			c, ok = s.namedColor(a[i])
		}
		if pair[i] = c; !ok {
			return s.Fail(lisp.ErrorWith("Invalid color", a[i]))
		}
	}
	x, y := pair[0], pair[1]
	if a[3].IsTrue() {
		return s.Funcall(a[3], x.list(), y.list())
	}
	square := func(i int) int { return (x[i] - y[i]) * (x[i] - y[i]) }
	mean := (x[0] + y[0]) / 2
	return lisp.Int(((2<<16+mean)*square(0)>>16 + 4*square(1) + (2<<16+full-mean)*square(2)>>16) >> 16)
}

// parseColor reads #RGB, rgb:R/G/B and rgbi:R/G/B.
func parseColor(spec string) (c rgb, ok bool) {
	var parts []string
	parse := hexPart
	if digits, found := strings.CutPrefix(spec, "#"); found && len(digits)%3 == 0 {
		n := len(digits) / 3
		parts = []string{digits[:n], digits[n : 2*n], digits[2*n:]}
	} else if rest, found := strings.CutPrefix(spec, "rgb:"); found {
		parts = strings.Split(rest, "/")
	} else if rest, found := strings.CutPrefix(spec, "rgbi:"); found {
		parts, parse = strings.Split(rest, "/"), fractionPart
	}
	ok = len(parts) == len(c)
	for i := 0; ok && i < len(c); i++ {
		c[i], ok = parse(parts[i])
	}
	return c, ok
}

func hexPart(digits string) (int, bool) {
	n, err := strconv.ParseUint(digits, 16, 16)
	if err != nil || len(digits) > 4 {
		return 0, false
	}
	return int(n) * full / (1<<(4*len(digits)) - 1), true
}

func fractionPart(number string) (int, bool) {
	f, err := strconv.ParseFloat(number, 64)
	return int(math.RoundToEven(f * full)), err == nil && f >= 0 && f <= 1
}
