package lisp

type cell struct{ car, cdr Value }

// Cons returns a new cons.
func Cons(car, cdr Value) Value { return tagged(&cell{car, cdr}, KindCons) }

// List returns a new list of the items.
func List(items ...Value) Value { return ListOnto(items, Nil) }

// runLength bounds the conses allocated at once. One of them keeps the others
// alive, and 16 is the most that Go's allocator serves on its quickest path.
const runLength = 16

// ListOnto returns a new list of the items that ends in tail.
func ListOnto(items []Value, tail Value) Value {
	for len(items) > 1 {
		run := make([]cell, min(len(items), runLength))
		start := len(items) - len(run)
		for i := len(run) - 1; i >= 0; i-- {
			run[i] = cell{items[start+i], tail}
			tail = tagged(&run[i], KindCons)
		}
		items = items[:start]
	}
	if len(items) == 1 {
		return Cons(items[0], tail)
	}
	return tail
}

// IsList reports whether v is a cons or nil.
func (v Value) IsList() bool { return v.IsCons() || v.IsNil() }

// Nth returns the n'th element of a list, or nil if there is none.
func (v Value) Nth(n int) Value {
	for ; n > 0 && v.IsCons(); n-- {
		v = v.Cdr()
	}
	return v.Car()
}

// SetCar changes the car of a cons.
func (h *Heap) SetCar(cons, v Value) { h.setIn(cons, 0, &cons.cell().car, v) }

// SetCdr changes the cdr of a cons.
func (h *Heap) SetCdr(cons, v Value) { h.setIn(cons, 1, &cons.cell().cdr, v) }

// InitCar is SetCar for a cons that is new, or in a heap that is not Noting.
func InitCar(cons, v Value) { cons.cell().car = v }

// InitCdr is SetCdr for a cons that is new, or in a heap that is not Noting.
func InitCdr(cons, v Value) { cons.cell().cdr = v }

// ListBuilder makes a list from its front. The zero value is the empty list.
type ListBuilder struct{ head, last Value }

// Add appends v.
func (b *ListBuilder) Add(v Value) {
	next := Cons(v, Nil)
	b.End(next)
	b.last = next
}

// End makes tail the end of the list, and returns the list.
func (b *ListBuilder) End(tail Value) Value {
	if b.last.IsNil() {
		b.head = tail
	} else {
		InitCdr(b.last, tail)
	}
	return b.head
}

// List returns the list.
func (b *ListBuilder) List() Value { return b.head }

// Cycle finds out that a walk along a list goes round. The zero value is ready:
//
//	var cycle lisp.Cycle
//	for tail := list; tail.IsCons(); tail = tail.Cdr() {
//		if cycle.Meets(tail) { return lisp.Nil, lisp.Circular(tail) }
//	}
type Cycle struct {
	mark  *cell
	steps uint
}

// Meets notes a step onto tail, and reports whether the walk was there before.
func (c *Cycle) Meets(tail Value) bool {
	here := tail.cell()
	if here == c.mark {
		return true
	}
	// The mark moves up after 2, 4, 8... steps, so any loop comes to hold it.
	if c.steps += 1; (c.steps+1)&c.steps == 0 {
		c.mark = here
	}
	return false
}

// unwary is how far the commonest walks go before they look out for a cycle.
const unwary = 512

// Length returns the length of a proper list.
func Length(list Value) (int, error) {
	n, tail := 0, list
	for ; n < unwary && tail.IsCons(); n++ {
		tail = tail.Cdr()
	}
	if tail.IsNil() {
		return n, nil
	}
	var cycle Cycle
	for n = 0; list.IsCons(); list = list.Cdr() {
		if cycle.Meets(list) {
			return 0, Circular(list)
		}
		n++
	}
	if list.IsTrue() {
		return 0, NotList(list)
	}
	return n, nil
}

// AppendItems appends the elements of a proper list to items.
func AppendItems(items []Value, list Value) ([]Value, error) {
	if _, err := Length(list); err != nil {
		return nil, err
	}
	for ; list.IsCons(); list = list.Cdr() {
		items = append(items, list.Car())
	}
	return items, nil
}

// Tails yields each cons of a list, and stops quietly at a dotted end or a cycle.
func (v Value) Tails(yield func(tail Value) bool) {
	var cycle Cycle
	for v.IsCons() && !cycle.Meets(v) && yield(v) {
		v = v.Cdr()
	}
}

// Items yields each element of a list, as Tails does each cons.
func (v Value) Items(yield func(item Value) bool) {
	var cycle Cycle
	for v.IsCons() && !cycle.Meets(v) && yield(v.Car()) {
		v = v.Cdr()
	}
}

// Memq returns the tail of list that starts with item, or nil. It never fails.
func (h *Heap) Memq(item, list Value) Value {
	var cycle Cycle
	item = h.Bare(item)
	for n := unwary; list.IsCons() && (n > 0 || !cycle.Meets(list)); list, n = list.Cdr(), n-1 {
		if h.Bare(list.Car()) == item {
			return list
		}
	}
	return Nil
}

// Assq returns the element of alist whose car is key, or nil. It never fails.
func (h *Heap) Assq(key, alist Value) Value {
	var cycle Cycle
	key = h.Bare(key)
	for n := unwary; alist.IsCons() && (n > 0 || !cycle.Meets(alist)); alist, n = alist.Cdr(), n-1 {
		if entry := alist.Car(); entry.IsCons() && h.Bare(entry.Car()) == key {
			return entry
		}
	}
	return Nil
}

// PlistMember returns the tail of plist that starts with key, or nil. It never fails.
func (h *Heap) PlistMember(plist, key Value) Value {
	var cycle Cycle
	key = h.Bare(key)
	for n := unwary; plist.IsCons() && (n > 0 || !cycle.Meets(plist)); plist, n = plist.Cdr().Cdr(), n-1 {
		if h.Bare(plist.Car()) == key {
			return plist
		}
	}
	return Nil
}

// PlistGet returns the value of key in plist, or nil. It never fails.
func (h *Heap) PlistGet(plist, key Value) Value { return h.PlistMember(plist, key).Cdr().Car() }

// PlistPut sets key in plist, adding it at the end if it is new, and returns the list.
func (h *Heap) PlistPut(plist, key, v Value) (Value, error) {
	var cycle Cycle
	last, tail := Nil, plist
	for ; tail.Cdr().IsCons(); tail = tail.Cdr().Cdr() {
		if h.Eq(tail.Car(), key) {
			h.SetCar(tail.Cdr(), v)
			return plist, nil
		}
		if cycle.Meets(tail) {
			return Nil, Circular(tail)
		}
		last = tail.Cdr()
	}
	if tail.IsTrue() {
		return Nil, WrongType(symPlistp, plist)
	}
	if last.IsNil() {
		return List(key, v), nil
	}
	h.SetCdr(last, List(key, v))
	return plist, nil
}

var symPlistp = Known("plistp")
