package casing

import (
	"bytes"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/buffers"
	"elcdbg/vm/primitives/internal/syntax"
)

var (
	symExtractFunction = lisp.Known("region-extract-function")
	symBounds          = lisp.Known("bounds")
)

// Region changes the case of the current buffer between two positions, and
// returns where that text ends afterwards.
func Region(m *vm.Machine, from, to int, how Case) (end int, err error) {
	if end = to; from == to {
		return end, nil
	}
	err = buffers.ChangePart(m, from, to, func() (first, last int) {
		b, v := m.Buffer(), newConverter(m, how)
		v.inBuffer = true
		old := b.Substring(from, to)
		if b.Multibyte() {
			end = v.convertRegion(from, old.Bytes())
		} else {
			b.Overwrite(m.Heap, from, to, v.convertBytes(old.Bytes()))
		}
		first, last = from, to
		for first < last && old.At(first-from) == b.CharAt(first) {
			first++
		}
		for first < last && old.At(last-1-from) == b.CharAt(last-1+end-to) {
			last--
		}
		return first, last
	})
	return end, err
}

// convertRegion overwrites multibyte text, so that markers and properties stay,
// and inserts only where one character becomes several.
func (v *converter) convertRegion(from int, old []byte) (end int) {
	b, h := v.m.Buffer(), v.m.Heap
	point := b.Point()
	var out []byte
	end = from
	for offset := 0; offset < len(old); {
		start := len(out)
		out, offset = v.appendChar(out, old, offset)
		end++
		if size := lisp.CharSize(out[start]); start+size < len(out) {
			more := bytes.Clone(out[start+size:])
			added := lisp.CountChars(more)
			b.Overwrite(h, from, end, out[:start+size])
			b.SetPoint(h, end)
			b.Insert(h, more, added, true)
			if point >= end {
				point += added
			}
			from, end, out = end+added, end+added, nil
		}
	}
	b.Overwrite(h, from, end, out)
	b.SetPoint(h, point)
	return end
}

func checkedRegion(m *vm.Machine, start, end lisp.Value, how Case) (int, error) {
	from, to, err := buffers.Region(m, start, end)
	if err != nil {
		return 0, err
	}
	return Region(m, from, to, how)
}

func onRegion(how Case) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
		pieces := lisp.List(lisp.Cons(a[0], a[1]))
		if a[2].IsTrue() {
			pieces, err = m.Call(m.Value(symExtractFunction), symBounds)
		}
		for piece := range pieces.Items {
			if err == nil {
				_, err = checkedRegion(m, piece.Car(), piece.Cdr(), how)
			}
		}
		return lisp.Nil, err
	}
}

func onWords(how Case) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		count, err := lisp.CheckFixnum(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		b := m.Buffer()
		end, _, err := syntax.ScanWords(m, b.Point(), count)
		if err == nil {
			end, err = checkedRegion(m, lisp.Int(b.Point()), lisp.Int(end), how)
		}
		if err == nil {
			b.SetPoint(m.Heap, b.Clip(end))
		}
		return lisp.Nil, err
	}
}
