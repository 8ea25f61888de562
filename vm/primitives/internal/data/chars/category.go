package chars

import (
	"slices"
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

const (
	factCategoryTable = "standard-category-table"

	firstCategory = ' '
	lastCategory  = '~'
	setLength     = 128
	// A category table has two extra slots. The first is a vector of doc strings.
	categoryExtras = 2
)

var (
	symCategoryTable  = lisp.Known("category-table")
	symCategoryTableP = lisp.Known("category-table-p")
	symCategoryp      = lisp.Known("categoryp")
	symCategorySetp   = lisp.Known("categorysetp")
	symConsp          = lisp.Known("consp")
	symScriptTable    = lisp.Known("char-script-table")
	symCombining      = lisp.Known("word-combining-categories")
	symSeparating     = lisp.Known("word-separating-categories")
)

var standardCategories = vm.NewState(func(m *vm.Machine) *lisp.CharTable {
	if table, ok := m.Fact(factCategoryTable); ok {
		return table.CharTable()
	}
	return newCategoryTable(m)
})

// HasCategories tells whether the current buffer's categories are known, as the
// standard ones are only from an Emacs.
func HasCategories(m *vm.Machine) bool {
	_, ok := m.Fact(factCategoryTable)
	return ok || m.Buffer().Tables.Category.IsTrue()
}

func currentCategories(m *vm.Machine) *lisp.CharTable {
	if own := m.Buffer().Tables.Category.CharTable(); own != nil {
		return own
	}
	return standardCategories.Of(m)
}

// HasCategory tells whether c has a category in the current buffer.
func HasCategory(m *vm.Machine, c, category rune) bool {
	return inSet(currentCategories(m).Get(c), category)
}

func inSet(set lisp.Value, category rune) bool {
	bits := set.BoolVector()
	return bits != nil && int(category) < bits.Len() && bits.At(int(category))
}

// SplitsWords tells whether two adjacent word constituents belong to different
// words: their scripts decide, unless their categories make an exception.
func SplitsWords(m *vm.Machine, before, after rune) bool {
	if max(before, after) <= unicode.MaxASCII {
		return false
	}
	scripts := m.Value(symScriptTable).CharTable()
	splits, exceptions := false, symSeparating
	if scripts != nil && scripts.Get(before) != scripts.Get(after) {
		splits, exceptions = true, symCombining
	}
	first, second := currentCategories(m).Get(before), currentCategories(m).Get(after)
	onlyIn := func(category, set, other lisp.Value) bool {
		c, err := checkCategory(category)
		return category.IsNil() || err == nil && inSet(set, c) && !inSet(other, c)
	}
	for pair := range m.Value(exceptions).Items {
		if pair.IsCons() && onlyIn(pair.Car(), first, second) && onlyIn(pair.Cdr(), second, first) {
			return !splits
		}
	}
	return splits
}

func checkCategory(v lisp.Value) (rune, error) {
	if v.IsFixnum() && firstCategory <= v.Int() && v.Int() <= lastCategory {
		return rune(v.Int()), nil
	}
	return 0, lisp.WrongType(symCategoryp, v)
}

func isCategoryTable(v lisp.Value) bool {
	t := v.CharTable()
	return t != nil && t.Subtype() == symCategoryTable && len(t.Extras()) > 0
}

// categoryTable returns the table that an optional argument designates.
func categoryTable(m *vm.Machine, v lisp.Value) (*lisp.CharTable, error) {
	switch {
	case v.IsNil():
		return currentCategories(m), nil
	case !isCategoryTable(v):
		return nil, lisp.WrongType(symCategoryTableP, v)
	}
	return v.CharTable(), nil
}

// docSlot returns the vector that holds the doc string of a category, and its index.
func docSlot(m *vm.Machine, category, table lisp.Value) (docs lisp.Value, i int, err error) {
	c, err := checkCategory(category)
	if err != nil {
		return lisp.Nil, 0, err
	}
	t, err := categoryTable(m, table)
	if err != nil {
		return lisp.Nil, 0, err
	}
	if docs, i = t.Extras()[0], int(c-firstCategory); i >= len(docs.Slots()) {
		err = lisp.OutOfRange(docs, lisp.Int(i))
	}
	return docs, i, err
}

func emptySet() *lisp.BoolVector { return lisp.NewBoolVector(setLength, make([]byte, setLength/8)) }

func copySet(v lisp.Value) *lisp.BoolVector {
	set := emptySet()
	if old := v.BoolVector(); old != nil {
		copy(set.Bytes(), old.Bytes())
	}
	return set
}

func newCategoryTable(m *vm.Machine) *lisp.CharTable {
	t := lisp.NewCharTable(symCategoryTable, categoryExtras, lisp.Nil)
	m.Heap.SetDefault(t, emptySet().Value())
	m.SetExtra(t, 0, lisp.Vector(make([]lisp.Value, lastCategory-firstCategory+1)...))
	return t
}

func makeCategorySet(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if s.Multibyte() {
		return lisp.Nil, lisp.Errorf("Multibyte string in `make-category-set'")
	}
	set := emptySet()
	for _, b := range slices.Backward(s.Bytes()) {
		if _, err := checkCategory(lisp.Int(b)); err != nil {
			return lisp.Nil, err
		}
		m.SetBit(set, int(b), true)
	}
	return set.Value(), nil
}

func categorySetMnemonics(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if set := a[0].BoolVector(); set == nil || set.Len() != setLength {
		return lisp.Nil, lisp.WrongType(symCategorySetp, a[0])
	}
	var letters []rune
	for c := firstCategory; c <= lastCategory; c++ {
		if inSet(a[0], c) {
			letters = append(letters, c)
		}
	}
	return lisp.Str(string(letters)), nil
}

func charCategorySet(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	c, err := lisp.CheckChar(a[0])
	if err == nil && !HasCategories(m) {
		err = vm.Unsupported("char-category-set", "the standard categories come from Emacs")
	}
	return currentCategories(m).Get(c), err
}

func defineCategory(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	docs, i, err := docSlot(m, a[0], a[2])
	if err == nil {
		_, err = lisp.CheckString(a[1])
	}
	if err != nil {
		return lisp.Nil, err
	}
	if docs.Slots()[i].IsTrue() {
		return lisp.Nil, lisp.Errorf("Category `%c' is already defined", a[0].Int())
	}
	m.SetSlot(docs, i, a[1])
	return lisp.Nil, nil
}

func categoryDocstring(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	docs, i, err := docSlot(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	return docs.Slots()[i], nil
}

func getUnusedCategory(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := categoryTable(m, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	if i := slices.Index(t.Extras()[0].Slots(), lisp.Nil); i >= 0 {
		return lisp.Int(firstCategory + i), nil
	}
	return lisp.Nil, nil
}

func modifyCategoryEntry(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !a[0].IsFixnum() && !a[0].IsCons() {
		return lisp.Nil, lisp.WrongType(symConsp, a[0])
	}
	from, to, err := CheckRange(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	doc, err := categoryDocstring(m, a[1:])
	if err != nil {
		return lisp.Nil, err
	}
	category, wanted := rune(a[1].Int()), a[3].IsNil()
	if doc.IsNil() {
		return lisp.Nil, lisp.Errorf("Undefined category: %c", category)
	}
	t, _ := categoryTable(m, a[2])
	changed := map[lisp.Value]*lisp.BoolVector{} // characters that shared a set go on doing so
	for from <= to {
		run := t.RunAt(from, to)
		if inSet(run.Value, category) != wanted {
			if changed[run.Value] == nil {
				changed[run.Value] = copySet(run.Value)
				m.SetBit(changed[run.Value], int(category), wanted)
			}
			m.SetRange(t, from, run.To, changed[run.Value].Value())
		}
		from = run.To + 1
	}
	return lisp.Nil, nil
}

func categoryTableP(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	return lisp.Bool(isCategoryTable(a[0])), nil
}

func currentCategoryTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return currentCategories(m).Value(), nil
}

func standardCategoryTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return standardCategories.Of(m).Value(), nil
}

func makeCategoryTable(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	return newCategoryTable(m).Value(), nil
}

func copyCategoryTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	original := a[0]
	if original.IsNil() {
		original = standardCategories.Of(m).Value()
	}
	t, err := categoryTable(m, original)
	if err != nil {
		return lisp.Nil, err
	}
	// The sets can be shared, for modify-category-entry never changes one.
	t = t.Copy()
	m.SetExtra(t, 0, lisp.Vector(slices.Clone(t.Extras()[0].Slots())...))
	return t.Value(), nil
}

func setCategoryTable(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := categoryTable(m, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	m.Assign(&m.Buffer().Tables.Category, t.Value())
	return t.Value(), nil
}
