// Package strings makes, cuts, compares and converts strings.
package strings

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "strings", Primitives: []vm.Primitive{
	vm.Def("concat", 0, lisp.Many, Concat),
	vm.Def("substring", 1, 3, substring),
	vm.Def("substring-no-properties", 1, 3, onString(substringNoProperties)),
	vm.Def("make-string", 2, 3, makeString),
	vm.Def("string", 0, lisp.Many, stringOf),
	vm.Def("char-to-string", 1, 1, stringOf),
	vm.Def("unibyte-string", 0, lisp.Many, unibyteString),
	vm.Def("byte-to-string", 1, 1, byteToString),
	vm.Def("string-to-char", 1, 1, onString(stringToChar)),
	vm.Def("string-bytes", 1, 1, onString(stringBytes)),
	vm.Def("clear-string", 1, 1, onString(clearString)),

	vm.Def("string-to-multibyte", 1, 1, converting(true, eachByteRaw)),
	vm.Def("string-as-multibyte", 1, 1, converting(true, decoded)),
	vm.Def("string-make-multibyte", 1, 1, onString(stringMakeMultibyte)),
	vm.Def("string-to-unibyte", 1, 1, onString(stringToUnibyte)),
	vm.Def("string-as-unibyte", 1, 1, converting(false, encoded)),
	vm.Def("string-make-unibyte", 1, 1, converting(false, lowBytes)),
	vm.Def("unibyte-char-to-multibyte", 1, 1, unibyteCharToMultibyte),
	vm.Def("multibyte-char-to-unibyte", 1, 1, multibyteCharToUnibyte),

	vm.Def("string-equal", 2, 2, comparing(lisp.SameText)),
	vm.Def("string-lessp", 2, 2, comparing(less)),
	vm.Def("string-version-lessp", 2, 2, comparing(versionLess)),
	vm.Def("string-collate-lessp", 2, 4, collating(-1)),
	vm.Def("string-collate-equalp", 2, 4, collating(0)),
	vm.Def("compare-strings", 6, 7, onString(compareStrings)),
	vm.Def("string-search", 2, 3, onString(stringSearch)),
	vm.Def("string-distance", 2, 3, onString(stringDistance)),
}}

// onString returns a primitive whose first argument must be a string.
func onString(body func(m *vm.Machine, s *lisp.String, a []lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, s, a)
	}
}
