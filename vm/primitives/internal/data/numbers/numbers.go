// Package numbers is arithmetic: fixnums, bignums, floats, and markers as numbers.
package numbers

import (
	"math"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "numbers", Primitives: []vm.Primitive{
	vm.Def("+", 0, lisp.Many, plus),
	vm.Def("-", 0, lisp.Many, minus),
	vm.Def("*", 0, lisp.Many, times),
	vm.Def("/", 1, lisp.Many, divide),
	vm.Def("1+", 1, 1, adding(1)),
	vm.Def("1-", 1, 1, adding(-1)),
	vm.Def("%", 2, 2, remainder),
	vm.Def("mod", 2, 2, modulo),
	vm.Def("abs", 1, 1, abs),
	vm.Def("expt", 2, 2, expt),

	vm.Def("=", 1, lisp.Many, chain(Equal)),
	vm.Def("<", 1, lisp.Many, chain(Less)),
	vm.Def(">", 1, lisp.Many, chain(Greater)),
	vm.Def("<=", 1, lisp.Many, chain(Less|Equal)),
	vm.Def(">=", 1, lisp.Many, chain(Greater|Equal)),
	vm.Def("/=", 2, 2, chain(^Equal)),
	vm.Def("max", 1, lisp.Many, extreme(Greater)),
	vm.Def("min", 1, lisp.Many, extreme(Less)),

	vm.Def("logand", 0, lisp.Many, logand),
	vm.Def("logior", 0, lisp.Many, logior),
	vm.Def("logxor", 0, lisp.Many, logxor),
	vm.Def("lognot", 1, 1, lognot),
	vm.Def("logcount", 1, 1, logcount),
	vm.Def("ash", 2, 2, ash),
	vm.Def("byteorder", 0, 0, byteorder),

	vm.Def("floor", 1, 2, down.toInteger),
	vm.Def("ceiling", 1, 2, up.toInteger),
	vm.Def("truncate", 1, 2, towardZero.toInteger),
	vm.Def("round", 1, 2, nearest.toInteger),
	vm.Def("ffloor", 1, 1, down.toFloat),
	vm.Def("fceiling", 1, 1, up.toFloat),
	vm.Def("ftruncate", 1, 1, towardZero.toFloat),
	vm.Def("fround", 1, 1, nearest.toFloat),

	vm.Def("float", 1, 1, toFloat),
	vm.Def("sqrt", 1, 1, function(math.Sqrt, negativeNaN)),
	vm.Def("exp", 1, 1, function(exp, negativeNaN)),
	vm.Def("sin", 1, 1, function(sine, negativeNaN)),
	vm.Def("cos", 1, 1, function(cosine, negativeNaN)),
	vm.Def("tan", 1, 1, function(tangent, negativeNaN)),
	vm.Def("asin", 1, 1, function(arcSine, positiveNaN)),
	vm.Def("acos", 1, 1, function(arcCosine, positiveNaN)),
	vm.Def("atan", 1, 2, arcTangent),
	vm.Def("log", 1, 2, logarithm),
	vm.Def("logb", 1, 1, logb),
	vm.Def("isnan", 1, 1, isNaN),
	vm.Def("copysign", 2, 2, copysign),
	vm.Def("frexp", 1, 1, frexp),
	vm.Def("ldexp", 2, 2, ldexp),

	vm.Def("random", 0, 1, random),
	vm.Def("number-to-string", 1, 1, numberToString),
	vm.Def("string-to-number", 1, 2, stringToNumber),
}}
