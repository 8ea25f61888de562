package syntax

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/regex"
)

// wordScan moves over words in one direction.
type wordScan struct {
	scanner
	step    int // 1 or -1
	ahead   int // from a position to the character that is passed next: 0 or -1
	limit   int
	escapes bool
}

// ScanWords returns the position count words from pos, backwards if count is
// negative. If there are not so many, it returns the end of the text and false.
func ScanWords(m *vm.Machine, pos, count int) (int, bool, error) {
	w := wordScan{step: 1, escapes: m.Value(symWordEscapes).IsTrue()}
	w.start(m)
	if w.limit = w.max; count < 0 {
		w.step, w.ahead, w.limit = -1, -1, w.min
	}
	for ; count != 0; count -= w.step {
		for pos != w.limit && !w.wordAhead(pos) {
			pos += w.step
		}
		if pos == w.limit {
			return pos, false, w.err
		}
		pos = w.overWord(pos)
	}
	return pos, true, w.err
}

func (w *wordScan) wordAhead(pos int) bool {
	d := w.at(pos + w.ahead)
	return d.class() == regex.Word || w.escapes && d.quotes()
}

// overWord passes the word that is just ahead of pos.
func (w *wordScan) overWord(pos int) int {
	first := pos + w.ahead
	c := w.char(first)
	pos += w.step
	if finder := w.boundaryFinder(c); finder.IsTrue() {
		end := w.call(finder, lisp.Int(first), lisp.Int(w.limit))
		if end.IsFixnum() && w.min <= end.Int() && end.Int() <= w.max && (end.Int()-pos)*w.step > 0 {
			return end.Int()
		}
		return pos
	}
	for ; pos != w.limit && w.wordAhead(pos); pos += w.step {
		before, after := c, w.current
		if c = after; w.step < 0 {
			before, after = after, before
		}
		if chars.SplitsWords(w.m, before, after) {
			break
		}
	}
	return pos
}

// boundaryFinder returns the function, as of subword-mode, that finds the other
// end of a word that starts with c; or nil.
func (w *wordScan) boundaryFinder(c rune) lisp.Value {
	if table := w.m.Value(symBoundaryFinders).CharTable(); table != nil {
		if name := table.Get(c); name.IsSymbol() && w.m.Function(name).IsTrue() {
			return name
		}
	}
	return lisp.Nil
}

func forwardWord(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	count := 1
	if a[0].IsTrue() {
		var err error
		if count, err = lisp.CheckFixnum(a[0]); err != nil {
			return lisp.Nil, err
		}
	}
	b := m.Buffer()
	pos, complete, err := ScanWords(m, b.Point(), count)
	if err != nil {
		return lisp.Nil, err
	}
	inField, err := m.CallPrimitive("constrain-to-field", lisp.Int(pos), lisp.Int(b.Point()))
	if err != nil {
		return lisp.Nil, err
	}
	b.SetPoint(m.Heap, b.Clip(inField.Int()))
	return lisp.Bool(complete && inField.Int() == pos), nil
}
