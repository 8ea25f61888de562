package lists

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symListOrVectorP = lisp.Known("list-or-vector-p")
	symValueLess     = lisp.Known("value<")

	keyKey, keyLessp       = lisp.Known(":key"), lisp.Known(":lessp")
	keyReverse, keyInPlace = lisp.Known(":reverse"), lisp.Known(":in-place")
)

// An item is what is moved, with the key by which it is compared.
type item struct{ key, value lisp.Value }

// A sorter sorts stably. Programs do pass predicates that are no strict order, and
// then the result depends on which pairs are compared: so each version's are.
type sorter struct {
	m         *vm.Machine
	predicate lisp.Value
	spare     []item
	err       error
}

func (s *sorter) less(x, y item) bool {
	if s.err != nil {
		return false
	}
	if s.predicate == symValueLess {
		var order int
		if order, s.err = compareValues(s.m, x.key, y.key, 0); s.err == nil {
			s.err = s.m.Poll()
		}
		return order < 0
	}
	var answer lisp.Value
	answer, s.err = s.m.Call(s.predicate, x.key, y.key)
	return answer.IsTrue()
}

// merge joins the sorted items[:middle] and items[middle:].
func (s *sorter) merge(items []item, middle int) {
	s.spare = append(s.spare[:0], items[:middle]...)
	front, back := s.spare, items[middle:]
	for ; len(front) > 0 && len(back) > 0; items = items[1:] {
		if s.less(back[0], front[0]) {
			items[0], back = back[0], back[1:]
		} else {
			items[0], front = front[0], front[1:]
		}
	}
	copy(items, front)
}

// byHalves is the plain merge sort of Emacs 28.
func (s *sorter) byHalves(items []item, backFirst bool) {
	if len(items) < 2 || s.err != nil {
		return
	}
	middle := len(items) / 2
	first, second := items[:middle], items[middle:]
	if backFirst {
		first, second = second, first
	}
	s.byHalves(first, backFirst)
	s.byHalves(second, backFirst)
	s.merge(items, middle)
}

// shortRun is the length below which later versions sort by insertion alone.
const shortRun = 64

func (s *sorter) byRuns(items []item) {
	if len(items) < shortRun {
		s.byInsertion(items)
		return
	}
	middle := len(items) / 2
	s.byRuns(items[:middle])
	s.byRuns(items[middle:])
	if s.less(items[middle], items[middle-1]) {
		s.merge(items, middle)
	}
}

func (s *sorter) byInsertion(items []item) {
	for end := s.leadingRun(items); end < len(items) && s.err == nil; end++ {
		next, low, high := items[end], 0, end
		for low < high {
			if middle := (low + high) / 2; s.less(next, items[middle]) {
				high = middle
			} else {
				low = middle + 1
			}
		}
		copy(items[low+1:end+1], items[low:end])
		items[low] = next
	}
}

// leadingRun returns how many items are sorted, once a falling start is turned round.
func (s *sorter) leadingRun(items []item) int {
	if len(items) < 2 {
		return len(items)
	}
	end, falling := 2, s.less(items[1], items[0])
	for end < len(items) && s.less(items[end], items[end-1]) == falling {
		end++
	}
	if falling {
		slices.Reverse(items[:end])
	}
	return end
}

type sortOptions struct{ key, lessp, reverse, inPlace lisp.Value }

func parseSortOptions(m *vm.Machine, a []lisp.Value) (o sortOptions, err error) {
	if len(a) == 1 {
		return sortOptions{lessp: a[0], inPlace: lisp.T}, nil
	}
	if len(a)%2 != 0 {
		return o, lisp.Errorf("Invalid argument list")
	}
	for ; len(a) > 0; a = a[2:] {
		switch m.Bare(a[0]) {
		case keyKey:
			o.key = a[1]
		case keyLessp:
			o.lessp = a[1]
		case keyReverse:
			o.reverse = a[1]
		case keyInPlace:
			o.inPlace = a[1]
		default:
			return o, lisp.ErrorWith("Invalid keyword argument", a[0])
		}
	}
	return o, nil
}

func sort(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	sequence := a[0]
	options, err := parseSortOptions(m, a[1:])
	if err != nil {
		return lisp.Nil, err
	}
	if !sequence.IsList() && !sequence.Is(lisp.KindVector) {
		return lisp.Nil, lisp.WrongType(symListOrVectorP, sequence)
	}
	values, err := appendParts(m, nil, sequence)
	if err != nil || len(values) == 0 {
		return sequence, err
	}
	if m.Version < since.Timsort && sequence.IsCons() {
		return sortConses(m, sequence, len(values), options.lessp)
	}
	if err := options.sort(m, values); err != nil {
		return lisp.Nil, err
	}
	switch {
	case options.inPlace.IsTrue():
		overwrite(m, sequence, values)
		return sequence, nil
	case sequence.IsCons():
		return lisp.List(values...), nil
	}
	return lisp.Vector(values...), nil
}

func (o sortOptions) sort(m *vm.Machine, values []lisp.Value) error {
	if len(values) < 2 {
		return nil
	}
	if o.reverse.IsTrue() {
		// Turning them round before and after keeps equal values in their order.
		slices.Reverse(values)
		defer slices.Reverse(values)
	}
	s := sorter{m: m, predicate: o.lessp}
	items := make([]item, len(values))
	for i, v := range values {
		if items[i] = (item{v, v}); o.key.IsTrue() && s.err == nil {
			items[i].key, s.err = m.Call(o.key, v)
		}
	}
	if m.Version >= since.SortKeywords && o.lessp.IsNil() {
		s.predicate = symValueLess
	}
	if m.Version < since.Timsort {
		s.byHalves(items, false)
	} else {
		s.byRuns(items)
	}
	for i, sorted := range items {
		values[i] = sorted.value
	}
	return s.err
}

func overwrite(m *vm.Machine, sequence lisp.Value, values []lisp.Value) {
	for i, v := range values {
		if sequence.IsCons() {
			m.SetCar(sequence, v)
			sequence = sequence.Cdr()
		} else if sequence.Is(lisp.KindVector) && i < len(sequence.Slots()) {
			m.SetSlot(sequence, i, v)
		}
	}
}

// sortConses sorts as Emacs 28 does: each cons keeps its car and is linked anew.
func sortConses(m *vm.Machine, list lisp.Value, n int, predicate lisp.Value) (lisp.Value, error) {
	items := make([]item, 0, n)
	for tail := range list.Tails {
		items = append(items, item{tail.Car(), tail})
	}
	s := sorter{m: m, predicate: predicate}
	if s.byHalves(items, true); s.err != nil {
		return lisp.Nil, s.err
	}
	sorted := lisp.Nil
	for _, next := range slices.Backward(items) {
		m.SetCdr(next.value, sorted)
		sorted = next.value
	}
	return sorted, nil
}
