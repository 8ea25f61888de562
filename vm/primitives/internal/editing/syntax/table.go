package syntax

import (
	"strings"
	"unicode"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/regex"
)

const factStandardTable = "standard-syntax-table"

var (
	symSyntaxTable  = lisp.Known("syntax-table")
	symSyntaxTableP = lisp.Known("syntax-table-p")
)

type tables struct {
	standard *lisp.CharTable
	// plain holds the entry of each class with no flag and no partner. Lisp
	// compares those with eq.
	plain [spent]lisp.Value
}

var shared = vm.NewState(func(m *vm.Machine) *tables {
	t := new(tables)
	for class := range t.plain {
		t.plain[class] = lisp.List(lisp.Int(class))
	}
	table, ok := m.Fact(factStandardTable)
	if !ok {
		t.makeStandard(m)
		return t
	}
	t.standard = table.CharTable()
	for _, c := range ` .a_"\` {
		entry := t.standard.Get(c)
		t.plain[descriptorOf(entry).class()] = entry
	}
	return t
})

// makeStandard builds the standard table when there is no Emacs.
func (t *tables) makeStandard(m *vm.Machine) {
	t.standard = lisp.NewCharTable(symSyntaxTable, 0, t.plain[regex.Whitespace])
	m.SetRange(t.standard, unicode.MaxASCII+1, lisp.MaxChar, t.plain[regex.Word])
	setAll(m, t.standard, unicode.Zs, t.plain[regex.Whitespace])
	setAll(m, t.standard, unicode.P, t.plain[regex.Punctuation])
	setAll(m, t.standard, unicode.S, t.plain[regex.Symbol])
	const parens = "()[]{}"
	for c := range rune(unicode.MaxASCII + 1) {
		entry := t.plain[regex.Punctuation]
		switch i := strings.IndexRune(parens, c); {
		case i >= 0:
			entry = lisp.Cons(lisp.Int(int(regex.Open)+i%2), lisp.Int(parens[i^1]))
		case strings.ContainsRune(" \t\n\f\r", c):
			entry = t.plain[regex.Whitespace]
		case regex.ClassAlnum.HasASCII(byte(c)) || c == '$' || c == '%':
			entry = t.plain[regex.Word]
		case strings.ContainsRune("_-+*/&|<>=", c):
			entry = t.plain[regex.Symbol]
		case c == '"' || c == '\\':
			entry = t.plain[regex.SyntaxOf(c)]
		}
		m.SetRange(t.standard, c, c, entry)
	}
}

// setAll gives an entry to the members that are in Unicode's first plane.
func setAll(m *vm.Machine, t *lisp.CharTable, members *unicode.RangeTable, entry lisp.Value) {
	for _, r := range members.R16 {
		for c := rune(r.Lo); c <= rune(r.Hi); c += rune(r.Stride) {
			m.SetRange(t, c, c, entry)
		}
	}
}

func currentTable(m *vm.Machine) *lisp.CharTable {
	if own := m.Buffer().Tables.Syntax.CharTable(); own != nil {
		return own
	}
	return shared.Of(m).standard
}

// Of returns the class of c in the current buffer's table, and whether c has
// the prefix flag.
func Of(m *vm.Machine, c rune) (class regex.Syntax, prefix bool) {
	d := descriptorOf(currentTable(m).Get(c))
	return d.class(), d.has(prefixFlag)
}

func isTable(v lisp.Value) bool {
	t := v.CharTable()
	return t != nil && t.Subtype() == symSyntaxTable
}

func checkTable(v lisp.Value) (*lisp.CharTable, error) {
	if !isTable(v) {
		return nil, lisp.WrongType(symSyntaxTableP, v)
	}
	return v.CharTable(), nil
}

func syntaxTableP(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Bool(isTable(a[0])), nil
}

func syntaxTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return currentTable(m).Value(), nil
}

func standardSyntaxTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return shared.Of(m).standard.Value(), nil
}

func copySyntaxTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	standard, original := shared.Of(m).standard.Value(), a[0]
	if original.IsNil() {
		original = standard
	}
	t, err := checkTable(original)
	if err != nil {
		return lisp.Nil, err
	}
	t = t.Copy()
	m.Heap.SetDefault(t, lisp.Nil)
	if t.Parent() == nil {
		m.SetParent(t, standard)
	}
	return t.Value(), nil
}

func setSyntaxTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	_, err := checkTable(a[0])
	if err == nil {
		m.Assign(&m.Buffer().Tables.Syntax, a[0])
	}
	return a[0], err
}

func charSyntax(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if m.Version >= since.SyntaxOfBytes && !m.Buffer().Multibyte() && c <= unicode.MaxLatin1 {
		c = lisp.ByteToChar(byte(c))
	}
	class, _ := Of(m, c)
	return lisp.Int(regex.Designators[int(class)%len(regex.Designators)]), nil
}

func matchingParen(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	entry := currentTable(m).Get(c)
	class := descriptorOf(entry).class()
	return when(class == regex.Open || class == regex.Close, entry.Cdr()), err
}

func syntaxClassToChar(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	class, err := lisp.CheckFixnum(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if last := len(regex.Designators) - 1; class < 0 || class > last {
		return lisp.Nil, lisp.OutOfRange(lisp.Int(last), a[0])
	}
	return lisp.Int(regex.Designators[class]), nil
}

func stringToSyntax(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	var designator rune
	if s.Len() > 0 {
		designator = s.At(0)
	}
	class := regex.SyntaxOf(designator)
	switch class {
	case regex.NoSyntax:
		return lisp.Nil, lisp.Errorf("Invalid syntax description letter: %c", designator)
	case regex.Inherit:
		return lisp.Nil, nil
	}
	d, partner := descriptor(class), lisp.Nil
	if s.Len() > 1 && s.At(1) != ' ' {
		partner = lisp.Int(s.At(1))
	}
	for i := 2; i < s.Len(); i++ {
		if flag := strings.IndexRune(flagLetters, s.At(i)); flag >= 0 {
			d |= opensFirst << flag
		}
	}
	if d < spent && partner.IsNil() {
		return shared.Of(m).plain[class], nil
	}
	return lisp.Cons(lisp.Int(int(d)), partner), nil
}

func modifySyntaxEntry(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	from, to, err := chars.CheckRange(a[0])
	t := currentTable(m)
	if err == nil && a[2].IsTrue() {
		t, err = checkTable(a[2])
	}
	if err != nil {
		return lisp.Nil, err
	}
	entry, err := stringToSyntax(m, a[1:])
	if err == nil {
		m.SetRange(t, from, to, entry)
	}
	return lisp.Nil, err
}
