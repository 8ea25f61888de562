package casing

import (
	"bytes"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/syntax"
)

var (
	symExtractFunction = lisp.Known("region-extract-function")
	symConsp           = lisp.Known("consp")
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
			widen(v.m, end, more)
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

// widen adds text to the character before pos. As in Emacs, markers and overlays
// keep their numbers, and the properties of that character go to the last one.
func widen(m *vm.Machine, pos int, more []byte) {
	b, h, added := m.Buffer(), m.Heap, lisp.CountChars(more)
	own, before := b.SpanAt(pos-1).Plist, b.SpanAt(max(pos-2, 1)).Plist
	b.SetPoint(h, pos)
	b.Insert(h, more, added, true)
	back := func(at int) int {
		if at >= pos {
			return at - added
		}
		return at
	}
	for _, marker := range b.MarkersIn(pos, b.End()) {
		marker.Set(h, marker.Buffer(), back(marker.Position()))
	}
	for _, o := range b.OverlaysTouching(pos, b.End()) {
		o.Move(h, b, back(o.Start()), back(o.End()))
	}
	if b.HasProperties() {
		last := pos + added - 1
		b.SetSpans(h, lisp.Span{Start: pos - 1, End: last, Plist: before}, lisp.Span{Start: last, End: last + 1, Plist: own})
	}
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
			if err == nil {
				_, err = lisp.Length(pieces)
			}
			for piece := range pieces.Items {
				if err == nil && !piece.IsCons() {
					err = lisp.WrongType(symConsp, piece)
				}
			}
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
