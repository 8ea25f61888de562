package lisp

import (
	"slices"

	"elcdbg/internal/base/since"
)

var symEq, symEql, symEqual = Known("eq"), Known("eql"), Known("equal")

// HashTest is a test made by define-hash-table-test.
type HashTest struct {
	Hash  func(key Value) (uint64, error)
	Equal func(a, b Value) (bool, error)
}

// HashTable keeps its entries in Emacs's order: a new one takes the place that was
// freed last, else the next at the end.
type HashTable struct {
	entries []entry
	buckets []int32 // each the first entry of a chain, counted from 1
	free    int32   // the first of a chain of free entries, counted from 1
	count   int
	test    Value
	custom  *HashTest
	testing bool // its custom test is running

	// These are set once. Size is the size asked for; see Capacity.
	Size                        int
	Weakness                    Value
	RehashSize, RehashThreshold Value // nil for the default
	Pure                        bool

	peak int // the most entries before the last clearing
}

type entry struct {
	key, value Value // key is Unbound in a free entry
	hash       uint32
	next       int32
}

// NewHashTable returns an empty table of Emacs's default size.
func (h *Heap) NewHashTable(test Value) (*HashTable, error) {
	t := &HashTable{test: h.Bare(test)}
	if h.Version < since.LeanHashTables {
		t.Size = 65
	}
	if t.test == symEq || t.test == symEql || t.test == symEqual {
		return t, nil
	}
	if h.FindTest == nil {
		return nil, ErrorWith("Invalid hash table test", test)
	}
	var err error
	t.custom, err = h.FindTest(t.test)
	return t, err
}

// Value returns t as a Value.
func (t *HashTable) Value() Value { return tagged(t, KindHashTable) }

// Test returns the name of the test.
func (t *HashTable) Test() Value { return t.test }

// HasCustomTest reports whether a look into t runs Lisp.
func (t *HashTable) HasCustomTest() bool { return t.custom != nil }

// CheckMutable fails while the table's own test is running.
func (t *HashTable) CheckMutable() error {
	if t.testing {
		return ErrorWith("hash table test modifies table", t.Value())
	}
	return nil
}

// Count returns the number of entries.
func (t *HashTable) Count() int { return t.count }

// Capacity returns the size to which Emacs would have grown the table.
func (h *Heap) Capacity(t *HashTable) int {
	size, need := t.Size, max(t.peak, len(t.entries))
	if h.Version < since.LeanHashTables {
		size = max(size, 1)
	}
	for size < need {
		switch {
		case h.Version >= since.LeanHashTables && size == 0:
			size = 6
		case h.Version >= since.LeanHashTables && size <= 64:
			size = max(size, 6) * 4
		case h.Version >= since.LeanHashTables:
			size *= 2
		case t.RehashSize.IsFixnum():
			size += max(1, t.RehashSize.Int())
		case t.RehashSize.IsFloat():
			size = max(size+1, int(float64(size)*t.RehashSize.Float()))
		default:
			size = max(size+1, size*3/2)
		}
	}
	return size
}

// All yields each key and value. As in maphash, the table may change meanwhile.
func (t *HashTable) All(yield func(key, value Value) bool) {
	for i := 0; i < len(t.entries); i++ {
		if e := &t.entries[i]; !e.key.Is(KindUnbound) && !yield(e.key, e.value) {
			return
		}
	}
}

// Next returns the first entry from an index on, with its index, which is -1 past the last.
func (t *HashTable) Next(from int) (index int, key, value Value) {
	for i := from; i < len(t.entries); i++ {
		if e := &t.entries[i]; !e.key.Is(KindUnbound) {
			return i, e.key, e.value
		}
	}
	return -1, Nil, Nil
}

// Copy returns a new table with the same entries.
func (t *HashTable) Copy() *HashTable {
	c := *t
	c.testing = false
	c.entries, c.buckets = slices.Clone(t.entries), slices.Clone(t.buckets)
	return &c
}

// IsSmall reports whether a look at each key is quicker than hashing, and as good.
func (t *HashTable) IsSmall() bool { return len(t.entries) <= 16 && t.custom == nil }

// Glance returns the value of the key that is the very same as key, or nil. It
// serves a switch, whose keys are mostly a few symbols or fixnums.
func (t *HashTable) Glance(key Value) Value {
	for i := range t.entries {
		if e := &t.entries[i]; e.key == key {
			return e.value
		}
	}
	return Nil
}

// GetHash returns the value of key, and whether it has one.
func (h *Heap) GetHash(t *HashTable, key Value) (Value, bool, error) {
	i, _, err := h.find(t, key)
	if i < 0 {
		return Nil, false, err
	}
	return t.entries[i].value, true, nil
}

// PutHash sets the value of key.
func (h *Heap) PutHash(t *HashTable, key, value Value) error {
	i, hash, err := h.find(t, key)
	if err != nil {
		return err
	}
	if h.noting {
		c := Change{Object: t.Value(), Key: key, Old: Unbound, New: value}
		if i >= 0 {
			c.Key, c.Old = t.entries[i].key, t.entries[i].value
		}
		h.mutating(c)
	}
	if i < 0 {
		atEnd := t.free == 0
		i = t.add(entry{key: key, value: value, hash: hash})
		if h.journal != nil {
			h.noteEntry(t, i, t.entries[i], atEnd)
		}
		return nil
	}
	if h.journal != nil {
		other, i := t.entries[i].value, i
		h.Note(func() { t.entries[i].value, other = other, t.entries[i].value })
	}
	t.entries[i].value = value
	return nil
}

// RemoveHash removes the entry of key, if there is one.
func (h *Heap) RemoveHash(t *HashTable, key Value) error {
	i, _, err := h.find(t, key)
	if i >= 0 {
		h.removeEntry(t, i)
	}
	return err
}

// KeepEntries removes the entries for which keep is false. It runs no Lisp.
func (h *Heap) KeepEntries(t *HashTable, keep func(key, value Value) bool) {
	for i, e := range t.entries {
		if !e.key.Is(KindUnbound) && !keep(e.key, e.value) {
			h.removeEntry(t, i)
		}
	}
}

func (h *Heap) removeEntry(t *HashTable, i int) {
	h.mutating(Change{Object: t.Value(), Key: t.entries[i].key, Old: t.entries[i].value, New: Unbound})
	if h.journal != nil {
		h.noteEntry(t, i, t.entries[i], false)
	}
	t.remove(i, false)
}

// ClearHash removes all entries.
func (h *Heap) ClearHash(t *HashTable) {
	h.replacing(t.Value(), func() Value { return t.Copy().Value() })
	empty := *t
	empty.entries, empty.buckets, empty.free, empty.count = nil, nil, 0, 0
	empty.peak = max(t.peak, len(t.entries))
	Store(h, t, empty)
}

func (h *Heap) noteEntry(t *HashTable, i int, e entry, atEnd bool) {
	h.Note(func() {
		if i < len(t.entries) && !t.entries[i].key.Is(KindUnbound) {
			t.remove(i, atEnd)
		} else {
			t.add(e)
		}
	})
}

// find returns the index of key's entry, or -1, and its hash.
func (h *Heap) find(t *HashTable, key Value) (int, uint32, error) {
	var hash uint32
	byText := key.IsString() && t.test == symEqual
	switch {
	case byText:
		hash = uint32(hashBytes(key.Str().data))
	case t.custom == nil && (key.IsFixnum() || key.IsSymbol()):
		hash = uint32(mix(key.address(), 0))
	default:
		return h.findObject(t, key)
	}
	for i := t.first(hash); i != 0; {
		e := &t.entries[i-1]
		if e.hash == hash && (e.key == key || h.Eq(e.key, key) || byText && e.key.IsString() && SameText(key.Str(), e.key.Str())) {
			return int(i - 1), hash, nil
		}
		i = e.next
	}
	return -1, hash, nil
}

func (h *Heap) findObject(t *HashTable, key Value) (int, uint32, error) {
	if t.custom != nil && !t.testing {
		return h.findByTest(t, key)
	}
	var sum uint64
	var err error
	if t.custom == nil {
		sum = h.tableHash(t.test, key)
	} else if sum, err = t.custom.Hash(key); err != nil {
		return -1, 0, err
	}
	hash := uint32(sum)
	// A custom test may change the table under this walk, hence the bounds.
	for i := int(t.first(hash)) - 1; i >= 0 && i < len(t.entries); i = int(t.entries[i].next) - 1 {
		if t.entries[i].hash != hash {
			continue
		}
		same, err := h.sameKey(t, key, t.entries[i].key)
		if err != nil || i >= len(t.entries) || t.entries[i].key.Is(KindUnbound) {
			return -1, hash, err
		}
		if same {
			return i, hash, nil
		}
	}
	return -1, hash, nil
}

func (h *Heap) findByTest(t *HashTable, key Value) (int, uint32, error) {
	Store(h, &t.testing, true)
	i, hash, err := h.findObject(t, key)
	Store(h, &t.testing, false)
	return i, hash, err
}

func (h *Heap) sameKey(t *HashTable, a, b Value) (bool, error) {
	switch {
	case a == b:
		return true, nil
	case t.custom != nil:
		return t.custom.Equal(a, b)
	case t.test == symEqual:
		return h.Equal(a, b)
	}
	return h.Eq(a, b) || t.test == symEql && h.Eql(a, b), nil
}

func (t *HashTable) first(hash uint32) int32 {
	if len(t.buckets) == 0 {
		return 0
	}
	return *t.bucket(hash)
}

func (t *HashTable) bucket(hash uint32) *int32 { return &t.buckets[int(hash)&(len(t.buckets)-1)] }

func (t *HashTable) link(i int) {
	bucket := t.bucket(t.entries[i].hash)
	t.entries[i].next, *bucket = *bucket, int32(i+1)
}

func (t *HashTable) add(e entry) int {
	t.count++
	i := int(t.free) - 1
	if i >= 0 {
		t.free = t.entries[i].next
		t.entries[i] = e
	} else {
		if i = len(t.entries); i >= len(t.buckets)/2 {
			t.grow()
		}
		t.entries = append(t.entries, e)
	}
	t.link(i)
	return i
}

// grow is called only when no entry is free.
func (t *HashTable) grow() {
	t.buckets = make([]int32, max(16, 2*len(t.buckets)))
	t.entries = slices.Grow(t.entries, len(t.buckets)/2-len(t.entries))
	for i := range t.entries {
		t.link(i)
	}
}

func (t *HashTable) remove(i int, atEnd bool) {
	t.count--
	link := t.bucket(t.entries[i].hash)
	for int(*link) != i+1 {
		link = &t.entries[*link-1].next
	}
	*link = t.entries[i].next
	t.entries[i] = entry{key: Unbound, next: t.free}
	if atEnd {
		t.entries = t.entries[:i]
	} else {
		t.free = int32(i + 1)
	}
}
