package chars

import (
	"slices"
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// The extra slots of a Unicode property table that matter here.
const (
	extraDecoder = 1 // 0 if entries are indexes into the values
	extraEncoder = 2 // one of the encodings below
	extraValues  = 4
)

const (
	encodeCharacter = iota
	encodeListed
	encodeNumber
)

var (
	symPropertyAlist   = lisp.Known("char-code-property-alist")
	symGeneralCategory = lisp.Known("unicode-category-table")
	symIntegerp        = lisp.Known("integerp")
)

func unicodePropertyTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	entry := m.Assq(a[0], m.Value(symPropertyAlist))
	if file := entry.Cdr().Str(); file != nil {
		name := lisp.Str("international/" + file.String())
		if _, err := m.CallPrimitive("load", name, lisp.T, lisp.T, lisp.T, lisp.T); err != nil {
			return lisp.Nil, err
		}
	}
	return entry.Cdr(), nil
}

func decodeProperty(t *lisp.CharTable, v lisp.Value) lisp.Value {
	if t.IsUnicodeProperty() && t.Extras()[extraDecoder] == lisp.Int(0) {
		if values := t.Extras()[extraValues].Slots(); v.IsNatural() && v.Int() < len(values) {
			return values[v.Int()]
		}
	}
	return v
}

func checkProperty(t *lisp.CharTable, char lisp.Value) (rune, error) {
	c, err := lisp.CheckChar(char)
	if err == nil && !t.IsUnicodeProperty() {
		err = lisp.Errorf("Invalid Unicode property table")
	}
	return c, err
}

func getUnicodeProperty(_ *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	c, err := checkProperty(t, a[0])
	return decodeProperty(t, t.Get(c)), err
}

func putUnicodeProperty(m *vm.Machine, t *lisp.CharTable, a []lisp.Value) (lisp.Value, error) {
	c, err := checkProperty(t, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	v, values := a[1], t.Extras()[extraValues].Slots()
	index := slices.Index(values, v)
	switch t.Extras()[extraEncoder] {
	case lisp.Int(encodeCharacter):
		if v.IsTrue() && !v.IsChar() {
			return lisp.Nil, lisp.WrongType(symIntegerp, v)
		}
	case lisp.Int(encodeListed):
		if index < 0 {
			return lisp.Nil, lisp.WrongType(lisp.Str("Unicode property value"), v)
		}
		v = lisp.Int(index)
	case lisp.Int(encodeNumber):
		if _, err := lisp.CheckFixnum(v); err != nil {
			return lisp.Nil, err
		}
		if index < 0 {
			index = len(values)
			m.SetExtra(t, extraValues, lisp.Vector(append(slices.Clone(values), v)...))
		}
		v = lisp.Int(index)
	}
	m.SetRange(t, c, c, v)
	return lisp.Nil, nil
}

// generalCategories is in the order in which Emacs numbers them, from 1.
var generalCategories = [...]string{
	"Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No", "Pc", "Pd", "Ps", "Pe",
	"Pi", "Pf", "Po", "Sm", "Sc", "Sk", "So", "Zs", "Zl", "Zp", "Cc", "Cf", "Cs", "Co", "Cn",
}

// generalCategory prefers Emacs's table, whose version of Unicode may not be Go's.
func generalCategory(m *vm.Machine, c rune) string {
	if t := m.Value(symGeneralCategory).CharTable(); t != nil {
		if n := t.Get(c); n.IsNatural() && 0 < n.Int() && n.Int() <= len(generalCategories) {
			return generalCategories[n.Int()-1]
		}
		return "Cn"
	}
	for _, name := range generalCategories {
		if unicode.Is(unicode.Categories[name], c) {
			return name
		}
	}
	return "Cn"
}

// ByUnicode holds the classes that UnicodeClasses decides.
const ByUnicode = regex.ClassAlpha | regex.ClassAlnum | regex.ClassBlank | regex.ClassGraph | regex.ClassPrint

// UnicodeClasses returns the classes that the general category of c, which is
// not ASCII, puts it in.
func UnicodeClasses(m *vm.Machine, c rune) regex.Class {
	const visible = regex.ClassGraph | regex.ClassPrint
	switch category := generalCategory(m, c); category {
	case "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nl":
		return visible | regex.ClassAlpha | regex.ClassAlnum
	case "Nd":
		return visible | regex.ClassAlnum
	case "Zs":
		return regex.ClassPrint | regex.ClassBlank
	case "Zl", "Zp":
		return regex.ClassPrint
	case "Cc", "Cs", "Cn":
		return 0
	}
	return visible
}
