package search

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/regex"
)

var (
	symSearchFailed = lisp.Known("search-failed")
	symKeepMatch    = lisp.Known("inhibit-changing-match-data")
)

func foldsCase(m *vm.Machine) bool { return m.Value(symCaseFoldSearch).IsTrue() }

func recordsMatch(m *vm.Machine, inhibit lisp.Value) bool {
	return inhibit.IsNil() && m.Value(symKeepMatch).IsNil()
}

// Index returns the index in subject of the first match of pattern, or -1. It
// leaves the match data alone.
func Index(m *vm.Machine, pattern, subject *lisp.String, foldCase bool) (int, error) {
	return states.Of(m).findInString(m, stringSearch{pattern: pattern, subject: subject, fold: foldCase})
}

type stringSearch struct {
	pattern, subject *lisp.String
	start            int
	how              mode
	fold, record     bool
}

func (st *state) findInString(m *vm.Machine, q stringSearch) (int, error) {
	re, err := st.compile(m, q.pattern, q.how, q.subject.Multibyte(), q.fold)
	if err != nil {
		return -1, err
	}
	s := st.acquire(m)
	defer st.release(s)
	if found, err := s.inString(re, q.subject, q.start); !found {
		return -1, err
	}
	if q.record {
		st.record(m, lisp.T, s.Groups(), q.subject.CharIndex)
	}
	return q.subject.CharIndex(s.Groups()[0]), nil
}

func stringMatch(how mode) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
		q := stringSearch{how: how, fold: foldsCase(m), record: recordsMatch(m, a[3])}
		if q.pattern, err = lisp.CheckString(a[0]); err != nil {
			return lisp.Nil, err
		}
		if q.subject, err = lisp.CheckString(a[1]); err != nil {
			return lisp.Nil, err
		}
		if a[2].IsTrue() {
			if q.start, err = lisp.CheckFixnum(a[2]); err != nil {
				return lisp.Nil, err
			}
			if q.start < 0 {
				q.start += q.subject.Len()
			}
			if q.start < 0 || q.start > q.subject.Len() {
				return lisp.Nil, lisp.OutOfRange(a[1], a[2])
			}
		}
		index, err := states.Of(m).findInString(m, q)
		if index < 0 {
			return lisp.Nil, err
		}
		m.UseVariable(q.subject) // This is how setenv and the like find one.
		return lisp.Int(index), nil
	}
}

// findInBuffer returns the offset at which the match ends or, going backward,
// starts; or -1.
func (st *state) findInBuffer(m *vm.Machine, re *regex.Regexp, start, bound int, way direction, record bool) (int, error) {
	s := st.acquire(m)
	defer st.release(s)
	if found, err := s.inBuffer(re, start, bound, way); !found {
		return -1, err
	}
	b := m.Buffer()
	base := b.MinOffset()
	if record {
		st.record(m, b.Value(), s.Groups(), func(offset int) int { return b.Position(base + offset) })
	}
	if way == backward {
		return base + s.Groups()[0], nil
	}
	return base + s.Groups()[1], nil
}

func lookingAt(how mode) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pattern, err := lisp.CheckString(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		st, b := states.Of(m), m.Buffer()
		re, err := st.compile(m, pattern, how, b.Multibyte(), foldsCase(m))
		if err != nil {
			return lisp.Nil, err
		}
		end, err := st.findInBuffer(m, re, b.PointOffset(), b.MaxOffset(), inPlace, recordsMatch(m, a[1]))
		return lisp.Bool(end >= 0), err
	}
}

// searchCommand makes a primitive of (PATTERN &optional BOUND NOERROR COUNT).
func searchCommand(how mode, sign int) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		source, noError, count := a[0], a[2], sign
		if a[3].IsTrue() {
			times, err := lisp.CheckFixnum(a[3])
			if err != nil {
				return lisp.Nil, err
			}
			count *= times
		}
		pattern, err := lisp.CheckString(source)
		if err != nil {
			return lisp.Nil, err
		}
		bound, err := searchBound(m, a[1], count)
		if err != nil {
			return lisp.Nil, err
		}
		b := m.Buffer()
		switch offset, err := states.Of(m).repeatSearch(m, pattern, how, b.Offset(bound), count); {
		case err != nil:
			return lisp.Nil, err
		case offset >= 0:
			b.SetPointBoth(m.Heap, b.Position(offset), offset)
			return lisp.Int(b.Point()), nil
		case noError.IsNil():
			return lisp.Nil, lisp.NewSignal(symSearchFailed, source)
		case noError != lisp.T:
			b.SetPoint(m.Heap, b.Clip(bound))
		}
		return lisp.Nil, nil
	}
}

func searchBound(m *vm.Machine, bound lisp.Value, count int) (int, error) {
	b := m.Buffer()
	switch {
	case bound.IsNil() && count > 0:
		return b.Max(), nil
	case bound.IsNil():
		return b.Min(), nil
	}
	pos, err := buffers.Position(bound)
	if err == nil && (count > 0 && pos < b.Point() || count <= 0 && pos > b.Point()) {
		err = lisp.Errorf("Invalid search bound (wrong side of point)")
	}
	return b.Clip(pos), err
}

// repeatSearch returns the offset that count searches from point lead to, or -1.
func (st *state) repeatSearch(m *vm.Machine, pattern *lisp.String, how mode, bound, count int) (int, error) {
	b, record, way := m.Buffer(), recordsMatch(m, lisp.Nil), forward
	offset := b.PointOffset()
	if count == 0 {
		if record {
			st.record(m, b.Value(), []int{offset, offset}, b.Position)
		}
		return offset, nil
	}
	if count < 0 {
		way, count = backward, -count
	}
	re, err := st.compile(m, pattern, how, b.Multibyte(), foldsCase(m))
	for ; count > 0 && offset >= 0 && err == nil; count-- {
		if offset, err = st.findInBuffer(m, re, offset, bound, way, record); err == nil && count > 1 {
			err = m.Poll()
		}
	}
	return offset, err
}
