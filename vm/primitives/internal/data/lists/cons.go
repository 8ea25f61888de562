package lists

import (
	"math/big"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func cons(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return lisp.Cons(a[0], a[1]), nil }

func list(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return lisp.List(a...), nil }

func identity(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0], nil }

func car(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0].Car(), checkList(a[0]) }

func cdr(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0].Cdr(), checkList(a[0]) }

func carSafe(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0].Car(), nil }

func cdrSafe(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0].Cdr(), nil }

func checkList(v lisp.Value) error {
	if v.IsList() {
		return nil
	}
	return lisp.NotList(v)
}

// checkEnd fails unless the walk along list stopped at nil.
func checkEnd(end, list lisp.Value) error {
	if end.IsNil() {
		return nil
	}
	return lisp.NotList(list)
}

func setcar(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !a[0].IsCons() {
		return lisp.Nil, lisp.WrongType(symConsp, a[0])
	}
	m.SetCar(a[0], a[1])
	return a[1], nil
}

func setcdr(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !a[0].IsCons() {
		return lisp.Nil, lisp.WrongType(symConsp, a[0])
	}
	m.SetCdr(a[0], a[1])
	return a[1], nil
}

func makeList(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := reserve(m, a[0], 2*valueSize)
	if err != nil {
		return lisp.Nil, err
	}
	var run [16]lisp.Value
	for i := range run {
		run[i] = a[1]
	}
	list := lisp.Nil
	for ; n > 0; n -= len(run) {
		list = lisp.ListOnto(run[:min(n, len(run))], list)
	}
	return list, nil
}

func nth(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	tail, err := nthcdr(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	return tail.Car(), checkList(tail)
}

func nthcdr(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	count, tail := a[0], a[1]
	if !count.IsInteger() {
		return lisp.Nil, lisp.WrongType(symIntegerp, count)
	}
	steps := count.Int()
	if n := count.Bignum(); n != nil {
		steps = n.Sign() * lisp.MaxFixnum
	}
	var cycle lisp.Cycle
	for done := 0; done < steps; done, tail = done+1, tail.Cdr() {
		if !tail.IsCons() {
			return lisp.Nil, checkEnd(tail, a[1])
		}
		if cycle.Meets(tail) {
			return roundLoop(tail, new(big.Int).Sub(count.Big(), big.NewInt(int64(done)))), nil
		}
	}
	return tail, nil
}

// roundLoop takes steps along the loop that start is on, leaving out whole laps.
func roundLoop(start lisp.Value, steps *big.Int) lisp.Value {
	lap := int64(1)
	for tail := start.Cdr(); tail != start; tail = tail.Cdr() {
		lap++
	}
	for range steps.Mod(steps, big.NewInt(lap)).Int64() {
		start = start.Cdr()
	}
	return start
}

// prefixLength checks the count of take and ntake.
func prefixLength(count lisp.Value) (int, error) {
	if n := count.Bignum(); n != nil {
		return n.Sign() * lisp.MaxFixnum, nil
	}
	if !count.IsFixnum() {
		return 0, lisp.WrongType(symIntegerp, count)
	}
	return count.Int(), nil
}

func take(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := prefixLength(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	var taken lisp.ListBuilder
	var cycle lisp.Cycle
	for tail, reserved := a[1], false; n > 0; n, tail = n-1, tail.Cdr() {
		if !tail.IsCons() {
			return taken.List(), checkEnd(tail, tail)
		}
		if !reserved && cycle.Meets(tail) {
			if _, err := reserve(m, lisp.Int(n), 2*valueSize); err != nil {
				return lisp.Nil, err
			}
			reserved = true
		}
		taken.Add(tail.Car())
	}
	return taken.List(), nil
}

func ntake(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, err := prefixLength(a[0])
	if err != nil || n <= 0 {
		return lisp.Nil, err
	}
	last, err := nthcdr(m, []lisp.Value{lisp.Int(n - 1), a[1]})
	if !last.IsCons() {
		if err == nil {
			err = checkEnd(last, a[1])
		}
		return a[1], err
	}
	m.SetCdr(last, lisp.Nil)
	return a[1], nil
}

func nconc(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	var whole, last lisp.Value
	for i, part := range a {
		if last.IsTrue() {
			m.SetCdr(last, part)
		} else {
			whole = part
		}
		if part.IsNil() || i == len(a)-1 {
			continue
		}
		if !part.IsCons() {
			return lisp.Nil, lisp.WrongType(symConsp, part)
		}
		var cycle lisp.Cycle
		for ; part.IsCons(); last, part = part, part.Cdr() {
			if cycle.Meets(part) {
				return lisp.Nil, lisp.Circular(part)
			}
		}
	}
	return whole, nil
}

// countConses walks a list up to its end or a loop, and returns where it stopped.
func countConses(list lisp.Value) (int, lisp.Value) {
	n, mark, marked := 0, list, 0
	for list.IsCons() {
		// The count of a circular list shows, so the loop is found as late as in Emacs.
		if list, n = list.Cdr(), n+1; n == 2*marked+2 {
			mark, marked = list, n
		} else if list == mark {
			break
		}
	}
	return n, list
}

func safeLength(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	n, _ := countConses(a[0])
	return lisp.Int(n), nil
}

func properListP(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if n, end := countConses(a[0]); end.IsNil() {
		return lisp.Int(n), nil
	}
	return lisp.Nil, nil
}
