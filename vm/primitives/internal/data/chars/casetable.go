package chars

import (
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

const factCaseTable = "standard-case-table"

var (
	symCaseTable  = lisp.Known("case-table")
	symCaseTableP = lisp.Known("case-table-p")
)

// Cases is a case table and the three tables in its extra slots, as they were
// when it was installed. Two are == if they come from the same installation.
type Cases struct{ tables lisp.Value }

// The tables of Cases.
const (
	toLower = iota
	toUpper
	toCanonical
	toEquivalent
)

var standardCases = vm.NewState(func(m *vm.Machine) *Cases {
	table, ok := m.Fact(factCaseTable)
	if !ok || !isCaseTable(table) {
		table = unicodeCaseTable(m)
	}
	return &Cases{completeCases(m, table.CharTable())}
})

// CurrentCases returns the case table of the current buffer.
func CurrentCases(m *vm.Machine) Cases {
	if own := m.Buffer().Tables.Case; own.IsTrue() {
		return Cases{own}
	}
	return *standardCases.Of(m)
}

func (k Cases) lookUp(table int, c rune) rune { return mapChar(k.tables.Slots()[table].CharTable(), c) }

func mapChar(t *lisp.CharTable, c rune) rune {
	if v := t.Get(c); v.IsChar() {
		return rune(v.Int())
	}
	return c
}

// Lower returns c in lower case.
func (k Cases) Lower(c rune) rune { return k.lookUp(toLower, c) }

// Upper returns c in upper case.
func (k Cases) Upper(c rune) rune { return k.lookUp(toUpper, c) }

// Canonical returns the character that stands for every case of c.
func (k Cases) Canonical(c rune) rune { return k.lookUp(toCanonical, c) }

// NextCase goes round the cases of c.
func (k Cases) NextCase(c rune) rune { return k.lookUp(toEquivalent, c) }

// IsUpper tells whether c is an upper-case letter.
func (k Cases) IsUpper(c rune) bool { return k.Lower(c) != c }

// IsLower tells whether c is a lower-case letter.
func (k Cases) IsLower(c rune) bool { return !k.IsUpper(c) && k.Upper(c) != c }

// Downcase returns c in lower case, by the current buffer's table.
func Downcase(m *vm.Machine, c rune) rune { return CurrentCases(m).Lower(c) }

// Canonical returns what c is compared as when case is folded.
func Canonical(m *vm.Machine, c rune) rune { return CurrentCases(m).Canonical(c) }

func newCaseTable() *lisp.CharTable { return lisp.NewCharTable(symCaseTable, toEquivalent, lisp.Nil) }

// unicodeCaseTable stands in for the standard table when there is no Emacs.
func unicodeCaseTable(m *vm.Machine) lisp.Value {
	lower, upper := newCaseTable(), newCaseTable()
	for _, r := range unicode.CaseRanges {
		for c := rune(r.Lo); c <= rune(r.Hi); c++ {
			down, up := unicode.ToLower(c), unicode.ToUpper(c)
			if c > unicode.MaxASCII && min(down, up) <= unicode.MaxASCII {
				continue // Emacs keeps the likes of the Kelvin sign apart from ASCII
			}
			m.SetRange(lower, c, c, lisp.Int(down))
			m.SetRange(upper, c, c, lisp.Int(up))
		}
	}
	m.SetRange(lower, 'ß', 'ß', lisp.Int('ß'))
	m.SetRange(upper, 'ß', 'ß', lisp.Int('ẞ'))
	m.SetExtra(lower, toUpper-1, upper.Value())
	return lower.Value()
}

func isCaseTable(v lisp.Value) bool {
	t := v.CharTable()
	if t == nil || t.Subtype() != symCaseTable || len(t.Extras()) < toEquivalent {
		return false
	}
	for _, extra := range t.Extras()[:toEquivalent] {
		if extra.IsTrue() && extra.CharTable() == nil {
			return false
		}
	}
	return t.Extras()[toCanonical-1].IsTrue() || t.Extras()[toEquivalent-1].IsNil()
}

// completeCases derives the extra tables that lower lacks, and returns all four.
func completeCases(m *vm.Machine, lower *lisp.CharTable) lisp.Value {
	extra := func(which int, derive func() *lisp.CharTable) *lisp.CharTable {
		if lower.Extras()[which-1].IsNil() {
			m.SetExtra(lower, which-1, derive().Value())
		}
		return lower.Extras()[which-1].CharTable()
	}
	upper := extra(toUpper, func() *lisp.CharTable { return cycles(m, lower) })
	canonical := extra(toCanonical, func() *lisp.CharTable {
		t := newCaseTable()
		eachMapping(lower, func(c, to rune) { m.SetRange(t, c, c, lisp.Int(mapChar(lower, mapChar(upper, to)))) })
		return t
	})
	equivalent := extra(toEquivalent, func() *lisp.CharTable { return cycles(m, canonical) })
	if len(canonical.Extras()) >= toEquivalent {
		m.SetExtra(canonical, toEquivalent-1, equivalent.Value())
	}
	return lisp.Vector(lower.Value(), upper.Value(), canonical.Value(), equivalent.Value())
}

func eachMapping(t *lisp.CharTable, visit func(c, to rune)) {
	for r := range t.Ranges {
		for c := r.From; c <= r.To && r.Value.IsChar(); c++ {
			visit(c, rune(r.Value.Int()))
		}
	}
}

// cycles returns a table that links in a ring the characters that t maps to one.
func cycles(m *vm.Machine, t *lisp.CharTable) *lisp.CharTable {
	ring := newCaseTable()
	eachMapping(t, func(c, _ rune) { m.SetRange(ring, c, c, lisp.Int(c)) })
	eachMapping(t, func(c, to rune) {
		next := ring.Get(to)
		m.SetRange(ring, to, to, lisp.Int(c))
		m.SetRange(ring, c, c, next)
	})
	return ring
}

func caseTableP(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Bool(isCaseTable(a[0])), nil
}

func currentCaseTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return CurrentCases(m).tables.Slots()[toLower], nil
}

func standardCaseTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return standardCases.Of(m).tables.Slots()[toLower], nil
}

func setCaseTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return installCases(m, &m.Buffer().Tables.Case, a[0])
}

func setStandardCaseTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	// Only buffers that are made or reset later get the new table.
	all, err := m.CallPrimitive("buffer-list")
	if err != nil {
		return lisp.Nil, err
	}
	for v := range all.Items {
		if b, _ := lisp.As[*text.Buffer](v); b.Tables.Case.IsNil() {
			m.Assign(&b.Tables.Case, standardCases.Of(m).tables)
		}
	}
	return installCases(m, &standardCases.Of(m).tables, a[0])
}

func installCases(m *vm.Machine, place *lisp.Value, table lisp.Value) (lisp.Value, error) {
	if !isCaseTable(table) {
		return lisp.Nil, lisp.WrongType(symCaseTableP, table)
	}
	m.Assign(place, completeCases(m, table.CharTable()))
	return table, nil
}
