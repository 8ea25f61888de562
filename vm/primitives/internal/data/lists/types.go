package lists

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symConsp     = lisp.Known("consp")
	symIntegerp  = lisp.Known("integerp")
	symArrayp    = lisp.Known("arrayp")
	symSequencep = lisp.Known("sequencep")

	symMarker            = lisp.Known("marker")
	symNull              = lisp.Known("null")
	symBoolean           = lisp.Known("boolean")
	symFixnum, symBignum = lisp.Known("fixnum"), lisp.Known("bignum")
	symSpecialForm       = lisp.Known("special-form")
	symPrimitiveFunction = lisp.Known("primitive-function")
	symByteCodeFunction  = lisp.Known("byte-code-function")
	symInterpreted       = lisp.Known("interpreted-function")
)

var typeNames = [...]lisp.Value{
	lisp.KindSymbol:       lisp.Known("symbol"),
	lisp.KindFixnum:       lisp.Known("integer"),
	lisp.KindFloat:        lisp.Known("float"),
	lisp.KindBignum:       lisp.Known("integer"),
	lisp.KindCons:         lisp.Known("cons"),
	lisp.KindString:       lisp.Known("string"),
	lisp.KindVector:       lisp.Known("vector"),
	lisp.KindFunc:         lisp.Known("compiled-function"),
	lisp.KindCharTable:    lisp.Known("char-table"),
	lisp.KindSubCharTable: lisp.Known("sub-char-table"),
	lisp.KindBoolVector:   lisp.Known("bool-vector"),
	lisp.KindHashTable:    lisp.Known("hash-table"),
	lisp.KindSubr:         lisp.Known("subr"),
	lisp.KindObarray:      lisp.Known("obarray"),
	lisp.KindPositioned:   lisp.Known("symbol-with-pos"),
}

// typeOf is type-of as it was before functions had several types.
func typeOf(v lisp.Value) lisp.Value {
	switch v.Kind() {
	case lisp.KindObject:
		return v.Object().TypeOf()
	case lisp.KindRecord:
		tag := v.Slots()[0]
		if tag.Is(lisp.KindRecord) && len(tag.Slots()) > 1 {
			return tag.Slots()[1] // the name of a class
		}
		return tag
	}
	return typeNames[v.Kind()]
}

func typeOfPrimitive(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch f := a[0].Func(); {
	case f == nil || m.Version < since.FunctionObjects:
		return typeOf(m.Bare(a[0])), nil
	case f.Interpreted():
		return symInterpreted, nil
	}
	return symByteCodeFunction, nil
}

func clTypeOf(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch v := a[0]; {
	case v.IsNil():
		return symNull, nil
	case v == lisp.T:
		return symBoolean, nil
	case v.IsFixnum():
		return symFixnum, nil
	case v.IsInteger():
		return symBignum, nil
	case v.Is(lisp.KindPositioned):
		return typeOf(v), nil
	case v.Is(lisp.KindSubr) && v.Subr().Max == lisp.Unevalled:
		return symSpecialForm, nil
	case v.Is(lisp.KindSubr):
		return symPrimitiveFunction, nil
	}
	return typeOfPrimitive(m, a)
}

func predicate(holds func(v lisp.Value) bool) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return lisp.Bool(holds(a[0])), nil }
}

func ofKind(kind lisp.Kind) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return lisp.Bool(a[0].Is(kind)), nil }
}

func isObject(v, typeName lisp.Value) bool { return v.Is(lisp.KindObject) && typeOf(v) == typeName }

// ofType returns the predicate of a kind of lisp.Object.
func ofType(name string) vm.Func {
	typeName := lisp.Known(name)
	return predicate(func(v lisp.Value) bool { return isObject(v, typeName) })
}

func isArray(v lisp.Value) bool {
	return v.IsString() || isVectorOrCharTable(v) || v.Is(lisp.KindBoolVector)
}

func isVectorOrCharTable(v lisp.Value) bool { return v.Is(lisp.KindVector) || v.Is(lisp.KindCharTable) }

func isSequence(v lisp.Value) bool { return v.IsList() || isArray(v) }

func isAtom(v lisp.Value) bool { return !v.IsCons() }

func isNotList(v lisp.Value) bool { return !v.IsList() }

func isNatural(v lisp.Value) bool { return v.IsNatural() || v.Bignum() != nil && v.Bignum().Sign() > 0 }

func isNumberOrMarker(v lisp.Value) bool { return v.IsNumber() || isObject(v, symMarker) }

func isIntegerOrMarker(v lisp.Value) bool { return v.IsInteger() || isObject(v, symMarker) }

func isCharOrString(v lisp.Value) bool { return v.IsChar() || v.IsString() }

func isMultibyteString(v lisp.Value) bool { return v.IsString() && v.Str().Multibyte() }

func isByteCode(v lisp.Value) bool { return v.Is(lisp.KindFunc) && !v.Func().Interpreted() }

func isInterpreted(v lisp.Value) bool { return v.Is(lisp.KindFunc) && v.Func().Interpreted() }

func symbolp(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Bool(m.Bare(a[0]).IsSymbol()), nil
}

func keywordp(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s := m.AsSymbol(a[0])
	return lisp.Bool(s != nil && s.IsKeyword()), nil
}
