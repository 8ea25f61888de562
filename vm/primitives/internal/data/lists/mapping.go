package lists

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/strings"
)

// mapOver calls function on each element of sequence, which that may shorten or
// change meanwhile. Unless results is nil, it appends the values to them.
func mapOver(m *vm.Machine, function, sequence lisp.Value, results []lisp.Value) ([]lisp.Value, error) {
	n, err := lengthOf(sequence)
	switch {
	case err != nil:
		return nil, err
	case sequence.Is(lisp.KindCharTable):
		return nil, lisp.NotList(sequence)
	case sequence.Is(lisp.KindRecord) && m.Version >= 29:
		return nil, notSequence(sequence)
	case sequence.Is(lisp.KindRecord):
		return results, nil
	case results != nil && n > cap(results):
		// Each result takes a slot here, and then a cons or two more slots.
		if err := m.ReserveItems(n, 3*valueSize); err != nil {
			return nil, err
		}
		results = make([]lisp.Value, 0, n)
	}
	isList := sequence.IsList()
	for i := 0; i < n && (!isList || sequence.IsCons()); i++ {
		item := sequence.Car()
		if !isList {
			item = element(sequence, i)
		}
		if item, err = m.Call(function, item); err != nil {
			return nil, err
		}
		if results != nil {
			results = append(results, item)
		}
		if isList {
			sequence = sequence.Cdr()
		}
	}
	return results, nil
}

func mapc(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	sequence := a[1]
	_, err := mapOver(m, a[0], sequence, nil)
	return sequence, err
}

func mapcar(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var scratch [scratchSize / 2]lisp.Value
	results, err := mapOver(m, a[0], a[1], scratch[:0])
	return lisp.List(results...), err
}

func mapcan(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	results, err := mapOver(m, a[0], a[1], []lisp.Value{})
	if err != nil {
		return lisp.Nil, err
	}
	return nconc(m, results)
}

func mapconcat(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	separator := a[2]
	results, err := mapOver(m, a[0], a[1], []lisp.Value{})
	if err != nil {
		return lisp.Nil, err
	}
	if separator.IsNil() || m.Version >= 29 && separator.IsString() && separator.Str().Len() == 0 {
		return strings.Concat(m, results)
	}
	parts := make([]lisp.Value, 0, 2*len(results))
	for _, result := range results {
		parts = append(parts, separator, result)
	}
	return strings.Concat(m, parts[min(1, len(parts)):])
}
