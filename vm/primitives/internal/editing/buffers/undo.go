package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var undoPrimitives = []vm.Primitive{
	vm.Def("undo-boundary", 0, 0, undoBoundary),
	vm.Def("buffer-enable-undo", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		b, err := namedOrCurrent(m, a[0])
		if err == nil && local(m, b, symUndoList) == lisp.T {
			setLocal(m, b, symUndoList, lisp.Nil)
		}
		return lisp.Nil, err
	}),
}

var (
	symBoundaryCause = lisp.Known("undo-auto--last-boundary-cause")
	symExplicit      = lisp.Known("explicit")
	symInhibitPoint  = lisp.Known("undo-inhibit-record-point")
)

// A boundary is where point was at the last undo boundary.
type boundary struct {
	buffer *text.Buffer
	point  int
}

func undoList(m *vm.Machine) lisp.Value { return local(m, m.Buffer(), symUndoList) }

func keepsUndo(m *vm.Machine) bool { return undoList(m) != lisp.T }

func pushUndo(m *vm.Machine, entry lisp.Value) {
	setLocal(m, m.Buffer(), symUndoList, lisp.Cons(entry, undoList(m)))
}

func undoBoundary(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	if !keepsUndo(m) {
		return lisp.Nil, nil
	}
	if undoList(m).Car().IsTrue() {
		pushUndo(m, lisp.Nil)
	}
	lisp.Store(m.Heap, &states.Of(m).boundary, boundary{m.Buffer(), m.Buffer().Point()})
	return lisp.Nil, m.Set(symBoundaryCause, symExplicit)
}

// recordFirstChange notes the time of the file, if the buffer is as it was saved.
func recordFirstChange(m *vm.Machine) (err error) {
	b := m.Buffer()
	if b.Modified() || !keepsUndo(m) {
		return nil
	}
	time := lisp.Int(0)
	if base := b.Sharers()[0]; local(m, base, symFileName).IsTrue() {
		err = In(m, base, func() (err error) {
			time, err = m.CallPrimitive("visited-file-modtime")
			return err
		})
	}
	pushUndo(m, lisp.Cons(lisp.T, time))
	return err
}

// recordPoint starts the record of a change at pos. The first one after a boundary
// notes where point was, unless undoing it goes there anyway.
func recordPoint(m *vm.Machine, pos int) error {
	if m.Value(symInhibitPoint).IsTrue() {
		return nil
	}
	atBoundary := undoList(m).Car().IsNil()
	err := recordFirstChange(m)
	if last := states.Of(m).boundary; atBoundary && last.buffer == m.Buffer() && last.point != pos {
		pushUndo(m, lisp.Int(last.point))
	}
	return err
}

func recordInsertion(m *vm.Machine, pos, n int) error {
	if !keepsUndo(m) {
		return nil
	}
	err := recordPoint(m, pos)
	if last := undoList(m).Car(); last.Car().IsFixnum() && last.Cdr() == lisp.Int(pos) {
		m.SetCdr(last, lisp.Int(pos+n))
	} else {
		pushUndo(m, lisp.Cons(lisp.Int(pos), lisp.Int(pos+n)))
	}
	return err
}

// recordDeletion notes text that is about to go and, if asked, the markers in it.
func recordDeletion(m *vm.Machine, from, to int, markers bool) error {
	if !keepsUndo(m) {
		return nil
	}
	b := m.Buffer()
	err := recordPoint(m, from)
	if markers {
		for _, marker := range b.MarkersDisplaced(from, to) {
			// This is where putting the text back would leave the marker.
			left := from
			if marker.Advances() {
				left = to
			}
			pushUndo(m, lisp.Cons(marker.Value(), lisp.Int(left-marker.Position())))
		}
	}
	pos := from
	if b.Point() == to {
		pos = -from
	}
	pushUndo(m, lisp.Cons(Substring(m, b, from, to).Value(), lisp.Int(pos)))
	return err
}

// recordOverwrite notes text that is about to give way to as much other text.
func recordOverwrite(m *vm.Machine, from, to int) error {
	if err := recordDeletion(m, from, to, false); err != nil {
		return err
	}
	return recordInsertion(m, from, to-from)
}

// RecordProperty notes the value that a property has on some text of the current
// buffer, which has been marked as modified, before that value changes.
func RecordProperty(m *vm.Machine, from, to int, property, old lisp.Value) {
	if keepsUndo(m) {
		pushUndo(m, lisp.ListOnto([]lisp.Value{lisp.Nil, property, old, lisp.Int(from)}, lisp.Int(to)))
	}
}

// recordClearing notes what Emacs does when n plain characters are to replace some
// text: it fits the runs there to the new length, and then takes their properties
// off. Only whole runs get a record.
func recordClearing(m *vm.Machine, from, to, n int) {
	b := m.Buffer()
	if !b.HasProperties() || !keepsUndo(m) {
		return
	}
	record := func(start, end int, plist lisp.Value) {
		if from <= start && end <= from+n {
			for key, v := range Pairs(plist) {
				RecordProperty(m, start, end, key, v)
			}
		}
	}
	growth := n - (to - from)
	pos := from - growth
	if growth > 0 {
		first := inheritedSpan(m, b, from, growth)
		record(first.Start, first.End, first.Plist)
		pos = first.End - growth
	}
	for pos < to {
		span := b.SpanAt(pos)
		if span.Start >= from || growth > 0 {
			record(pos+growth, span.End+growth, span.Plist)
		}
		pos = span.End
	}
}
