package lisp

import "slices"

// Journal is a record of changes that can be taken back and made again.
type Journal struct {
	changes []change
	at      int // changes[:at] are in effect
	dropped int
}

// A change swaps what is there with what was there, so it is its own inverse.
type change struct {
	slot  *Value
	other Value
	swap  func()
}

// Mark returns a number that stands for the present state.
func (j *Journal) Mark() int { return j.dropped + j.at }

// Seek brings the heap to the state of a mark, earlier or later. While it is at an
// earlier one, other changes must go to another journal and be taken back.
func (j *Journal) Seek(mark int) {
	for ; j.Mark() > mark; j.at-- {
		j.changes[j.at-1].apply()
	}
	for ; j.Mark() < mark; j.at++ {
		j.changes[j.at].apply()
	}
}

// Forget drops the changes before a mark.
func (j *Journal) Forget(mark int) {
	n := mark - j.dropped
	j.changes, j.at, j.dropped = slices.Delete(j.changes, 0, n), j.at-n, mark
}

func (j *Journal) add(c change) {
	j.changes = append(j.changes[:j.at], c)
	j.at++
}

func (c *change) apply() {
	if c.swap != nil {
		c.swap()
	} else {
		*c.slot, c.other = c.other, *c.slot
	}
}

// SetJournal makes j, which may be nil, record the changes from now on. It returns
// the journal that did so before.
func (h *Heap) SetJournal(j *Journal) *Journal {
	before := h.journal
	h.journal = j
	h.settleNoting()
	return before
}

// OnMutate has f, which may be nil, called before each change of a cons, array,
// record or hash table. It returns the function that was called before.
func (h *Heap) OnMutate(f func(object Value)) func(object Value) {
	before := h.onMutate
	h.onMutate = f
	h.settleNoting()
	return before
}

// Noting reports whether changes are journaled or observed.
func (h *Heap) Noting() bool { return h.noting }

// Journaling reports whether changes are journaled. Test it before making a
// closure for Note.
func (h *Heap) Journaling() bool { return h.journal != nil }

// Quietly runs f, which builds objects that count as having always been there.
func (h *Heap) Quietly(f func()) {
	journal, onMutate, onChange := h.SetJournal(nil), h.OnMutate(nil), h.OnChange(nil)
	f()
	h.OnChange(onChange)
	h.SetJournal(journal)
	h.OnMutate(onMutate)
}

// Try runs f and then takes back every change that it made.
func (h *Heap) Try(f func()) {
	var j Journal
	before, floats := h.SetJournal(&j), h.floats
	f()
	j.Seek(0)
	h.SetJournal(before)
	h.floats = floats
}

// Note journals a change that was just made. The first call of swap must take it
// back, the second make it again, and so on. It must not use the setters.
func (h *Heap) Note(swap func()) {
	if h.journal != nil {
		h.journal.add(change{swap: swap})
	}
}

// Assign stores v in a slot that will not move.
func (h *Heap) Assign(slot *Value, v Value) {
	if h.noting {
		h.noteSlot(Nil, 0, slot, v)
	}
	*slot = v
}

// setIn is Assign for a slot of an object.
func (h *Heap) setIn(object Value, index int, slot *Value, v Value) {
	if h.noting {
		h.noteSlot(object, index, slot, v)
	}
	*slot = v
}

// Store sets a field that will not move. To journal a slice, store a changed copy.
func Store[T any](h *Heap, field *T, v T) {
	if h.noting {
		noteField(h, field)
	}
	*field = v
}

func noteField[T any](h *Heap, field *T) {
	if h.Changing(Change{}); h.journal != nil {
		other := *field
		h.Note(func() { *field, other = other, *field })
	}
}

// StoreKey sets an entry of a map.
func StoreKey[K comparable, V any](h *Heap, table map[K]V, key K, v V) {
	if h.Changing(Change{}); h.journal != nil {
		noteKey(h, table, key)
	}
	table[key] = v
}

// DeleteKey removes an entry of a map.
func DeleteKey[K comparable, V any](h *Heap, table map[K]V, key K) {
	if h.Changing(Change{}); h.journal != nil {
		noteKey(h, table, key)
	}
	delete(table, key)
}

func noteKey[K comparable, V any](h *Heap, table map[K]V, key K) {
	other, had := table[key]
	h.Note(func() {
		current, has := table[key]
		if had {
			table[key] = other
		} else {
			delete(table, key)
		}
		other, had = current, has
	})
}

func (h *Heap) noteSlot(object Value, index int, slot *Value, v Value) {
	if c := (Change{Object: object, Slot: slot, Key: Int(index), Old: *slot, New: v}); object.IsSymbol() {
		h.Changing(c)
	} else {
		h.mutating(c)
	}
	if h.journal != nil {
		h.journal.add(change{slot: slot, other: *slot})
	}
}
