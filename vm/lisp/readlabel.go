package lisp

import "bytes"

// label is what #N= has named. While that object is still being read, start is
// its offset, and value is the stand-in that was given for it, if any.
type label struct {
	value Value
	start int
}

// labelTable holds the labels of one form. The printer numbers them from 1 up,
// so only those of hand-written text need the map.
type labelTable struct {
	dense  []label
	sparse map[int]label
}

func (t *labelTable) get(n int) (label, bool) {
	if 0 < n && n <= len(t.dense) {
		return t.dense[n-1], true
	}
	l, ok := t.sparse[n]
	return l, ok
}

func (t *labelTable) set(n int, l label) {
	switch {
	case 0 < n && n <= len(t.dense):
		t.dense[n-1] = l
	case n == len(t.dense)+1:
		t.dense = append(t.dense, l)
	case t.sparse == nil:
		t.sparse = map[int]label{n: l}
	default:
		t.sparse[n] = l
	}
}

func (r *Reader) labelled(n int) (Value, error) {
	b, err := r.token()
	if err != nil {
		return Nil, err
	}
	start := r.pos
	r.labels.set(n, label{start: start})
	v, err := r.objectAt(b)
	if err != nil {
		return Nil, err
	}
	if l, _ := r.labels.get(n); l.start == start && l.value.IsTrue() {
		if v == l.value && !r.old() {
			return Nil, invalidSyntax("nonsensical self-reference")
		}
		v = become(l.value, v)
	}
	r.labels.set(n, label{value: v})
	return v, nil
}

// resolve returns the object of a label. One that is not finished gets an empty
// stand-in of its kind, which later takes its contents: so a cycle costs no search.
func (r *Reader) resolve(n int, l label) Value {
	if l.start == 0 || l.value.IsTrue() {
		return l.value
	}
	opens := func(prefix string) bool { return bytes.HasPrefix(r.src[l.start:], []byte(prefix)) }
	switch {
	case opens("["):
		l.value = tagged(new(vector), KindVector)
	case opens("#["):
		l.value = new(Func).Value()
	case opens("#("):
		l.value = new(String).Value()
	case opens("#^["):
		l.value = WithSlots(KindCharTable, nil)
	case opens("#^^["):
		l.value = WithSlots(KindSubCharTable, nil)
	case opens("#s(") && !opens("#s(hash-table"):
		l.value = WithSlots(KindRecord, nil)
	default:
		// Emacs too leaves (nil) in a hash table that holds itself.
		l.value = Cons(Nil, Nil)
	}
	r.labels.set(n, l)
	return l.value
}

// become gives a stand-in the contents of v, and returns the object to use.
func become(standIn, v Value) Value {
	switch {
	case standIn.Kind() != v.Kind():
		return v
	case v.IsCons():
		*standIn.cell() = *v.cell()
	case v.IsString():
		*standIn.Str() = *v.Str()
	default:
		pointer[vector](standIn, v.Kind()).slots = v.Slots()
	}
	return standIn
}
