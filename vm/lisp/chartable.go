package lisp

import "slices"

// CharTable maps each character to a value. Its slots are laid out as in Emacs,
// so that it reads and prints the same: they are the root of a tree of four
// levels, in which any entry that is no sub char-table holds for its whole block.
type CharTable vector

const (
	slotDefault = iota
	slotParent
	slotSubtype
	slotASCII // the entry for the first 128 characters, as a short cut
	slotRoot
	slotExtra = slotRoot + 64

	subHeader = 2 // a sub char-table starts with its level and first character
	leafLevel = 3
	// maxParents ends a cycle of parents, which only the reader can make.
	maxParents = 1000
)

// For each level: the number of entries, and log2 of the characters in each.
var (
	levelSize  = [...]rune{64, 16, 32, 128}
	levelShift = [...]uint8{16, 12, 7, 0}
)

var symCharCodeTable = Known("char-code-property-table")

// NewCharTable returns a char-table with init as its default, as the value of
// every character, and in each extra slot.
func NewCharTable(subtype Value, extras int, init Value) *CharTable {
	slots := slices.Repeat([]Value{init}, slotExtra+extras)
	slots[slotParent], slots[slotSubtype] = Nil, subtype
	return &CharTable{slots}
}

// CharTable returns the char-table that v is, or nil.
func (v Value) CharTable() *CharTable { return pointer[CharTable](v, KindCharTable) }

// Value returns t as a Value.
func (t *CharTable) Value() Value { return tagged(t, KindCharTable) }

// Subtype returns the symbol that says what t is for.
func (t *CharTable) Subtype() Value { return t.slots[slotSubtype] }

// Default returns the value of the characters whose own is nil.
func (t *CharTable) Default() Value { return t.slots[slotDefault] }

// Parent returns the table that t inherits from, or nil.
func (t *CharTable) Parent() *CharTable { return t.slots[slotParent].CharTable() }

// Extras returns the extra slots. Change them with Heap.SetExtra.
func (t *CharTable) Extras() []Value { return t.slots[slotExtra:] }

// SetDefault changes the default value of t.
func (h *Heap) SetDefault(t *CharTable, v Value) { h.SetSlot(t.Value(), slotDefault, v) }

// SetParent changes the parent of t to a char-table or nil.
func (h *Heap) SetParent(t *CharTable, parent Value) { h.SetSlot(t.Value(), slotParent, parent) }

// SetExtra changes an extra slot of t.
func (h *Heap) SetExtra(t *CharTable, i int, v Value) { h.SetSlot(t.Value(), slotExtra+i, v) }

// Get returns the value of c, as aref does: its own, the default or the parent's.
func (t *CharTable) Get(c rune) Value {
	for range maxParents {
		v := t.slots[slotASCII]
		if c >= levelSize[leafLevel] {
			v, _ = t.block(c)
		} else if leaf := entries(v, leafLevel); leaf != nil {
			v = leaf[c]
		}
		if v.IsNil() {
			v = t.slots[slotDefault]
		}
		if t = t.Parent(); v.IsTrue() || t == nil {
			return v
		}
	}
	return Nil
}

// entries returns the entries of v if it is a sub char-table of that level.
func entries(v Value, level int) []Value {
	if sub := pointer[vector](v, KindSubCharTable); sub != nil && len(sub.slots) == subHeader+int(levelSize[level]) {
		return sub.slots[subHeader:]
	}
	return nil
}

// block returns the own value of c, and the last character that is stored
// together with it.
func (t *CharTable) block(c rune) (v Value, last rune) {
	slot, level := &t.slots[slotRoot+c>>levelShift[0]], 0
	for ; level < leafLevel; level++ {
		below := t.below(slot, level, c)
		if below == nil {
			break
		}
		slot = &below[c>>levelShift[level+1]&(levelSize[level+1]-1)]
	}
	return *slot, c | (1<<levelShift[level] - 1)
}

// below returns the entries under a slot that covers c, or nil if it is not split.
func (t *CharTable) below(slot *Value, level int, c rune) []Value {
	if level == leafLevel-1 && slot.IsString() && t.IsUnicodeProperty() {
		// The table means the same afterwards, so there is nothing to journal.
		if leaf := unpackLeaf(slot.Str(), c); leaf.IsTrue() {
			*slot = leaf
		}
	}
	return entries(*slot, level+1)
}

func newSubTable(level int, c rune, init Value) Value {
	slots := slices.Repeat([]Value{init}, subHeader+int(levelSize[level]))
	slots[0], slots[1] = Int(level), Int(c&^(1<<levelShift[level-1]-1))
	return WithSlots(KindSubCharTable, slots)
}

// IsUnicodeProperty reports whether t holds a Unicode property of characters.
func (t *CharTable) IsUnicodeProperty() bool {
	return t.Subtype() == symCharCodeTable && len(t.Extras()) == 5
}

// unpackLeaf returns the leaf for c that a Unicode table keeps as a string, or
// nil if the string is in a form that Lisp decodes.
func unpackLeaf(packed *String, c rune) Value {
	const plain, runs, countBase = 1, 2, 128
	codes := slices.Collect(packed.Chars)
	if len(codes) < 2 || codes[0] != plain && codes[0] != runs {
		return Nil
	}
	leaf := newSubTable(leafLevel, c, Nil)
	values := entries(leaf, leafLevel)
	if codes[0] == plain { // the first index, and then values with 0 for nil
		for i, code := range codes[2:] {
			if at := int(codes[1]) + i; code > 0 && at < len(values) {
				values[at] = Int(code)
			}
		}
		return leaf
	}
	for codes = codes[1:]; len(codes) > 0; { // values, each perhaps with a count
		value, count := Int(codes[0]), 1
		if codes = codes[1:]; len(codes) > 0 && codes[0] >= countBase {
			count, codes = int(codes[0]-countBase), codes[1:]
		}
		for ; count > 0 && len(values) > 0; count-- {
			values[0], values = value, values[1:]
		}
	}
	return leaf
}

// SetRange gives the characters of t from one to another, both included, the value v.
func (h *Heap) SetRange(t *CharTable, from, to rune, v Value) {
	h.replacing(t.Value(), nil)
	if leaf := entries(t.slots[slotASCII], leafLevel); leaf != nil && from == to && int(to) < len(leaf) {
		h.Assign(&leaf[to], v)
		return
	}
	h.setEntries(t, t.slots[slotRoot:slotExtra], 0, from, to, v)
	if from < levelSize[leafLevel] {
		h.Assign(&t.slots[slotASCII], t.asciiEntry())
	}
}

func (h *Heap) setEntries(t *CharTable, slots []Value, level int, from, to rune, v Value) {
	mask := rune(1)<<levelShift[level] - 1
	for ; from <= to; from = from | mask + 1 {
		slot := &slots[from>>levelShift[level]&(levelSize[level]-1)]
		if from&mask == 0 && from|mask <= to {
			h.Assign(slot, v)
			continue
		}
		if t.below(slot, level, from) == nil {
			h.Assign(slot, newSubTable(level+1, from, *slot))
		}
		h.setEntries(t, entries(*slot, level+1), level+1, from, min(to, from|mask), v)
	}
}

func (t *CharTable) asciiEntry() Value {
	t.block(0) // unpacks it
	v := t.slots[slotRoot]
	for level := 1; level < leafLevel && entries(v, level) != nil; level++ {
		v = entries(v, level)[0]
	}
	return v
}

// Copy returns a copy of t that shares the values and the parent.
func (t *CharTable) Copy() *CharTable {
	c := &CharTable{slices.Clone(t.slots)}
	copyEntries(c.slots[slotRoot:slotExtra], 0)
	c.slots[slotASCII] = c.asciiEntry()
	return c
}

func copyEntries(slots []Value, level int) {
	for i := 0; level < leafLevel && i < len(slots); i++ {
		if entries(slots[i], level+1) != nil {
			slots[i] = WithSlots(KindSubCharTable, slices.Clone(slots[i].Slots()))
			copyEntries(entries(slots[i], level+1), level+1)
		}
	}
}

// Compact joins each block of t whose values are all the same into one entry.
func (h *Heap) Compact(t *CharTable, same func(a, b Value) bool) {
	h.compactEntries(t.slots[slotRoot:slotExtra], 0, same)
	h.SetSlot(t.Value(), slotASCII, t.asciiEntry())
}

func (h *Heap) compactEntries(slots []Value, level int, same func(a, b Value) bool) {
	for i := 0; level < leafLevel && i < len(slots); i++ {
		below := entries(slots[i], level+1)
		if below == nil {
			continue
		}
		h.compactEntries(below, level+1, same)
		differs := func(v Value) bool { return !same(v, below[0]) }
		if !below[0].Is(KindSubCharTable) && !slices.ContainsFunc(below[1:], differs) {
			h.Assign(&slots[i], below[0])
		}
	}
}

// CharRange is a run of characters, both ends included, that have one value.
type CharRange struct {
	From, To rune
	Value    Value
}

// Ranges yields in order the runs of characters whose value is not nil, as
// map-char-table does. The table may be changed meanwhile.
func (t *CharTable) Ranges(yield func(CharRange) bool) { t.ranges(0, MaxChar, maxParents, yield) }

func (t *CharTable) ranges(from, to rune, parents int, yield func(CharRange) bool) bool {
	for from <= to {
		run := t.RunAt(from, to)
		if run.Value.IsTrue() {
			if !yield(run) {
				return false
			}
		} else if p := t.Parent(); p != nil && parents > 0 && !p.ranges(from, run.To, parents-1, yield) {
			return false
		}
		from = run.To + 1
	}
	return true
}

// RunAt returns the longest run that starts at from and ends by limit in which
// the own or default value is the same. It ignores the parent.
func (t *CharTable) RunAt(from, limit rune) CharRange {
	run := CharRange{From: from, To: from - 1}
	for run.To < limit {
		v, last := t.block(run.To + 1)
		if v.IsNil() {
			v = t.Default()
		}
		if run.To >= from && v != run.Value {
			break
		}
		run.To, run.Value = min(last, limit), v
	}
	return run
}
