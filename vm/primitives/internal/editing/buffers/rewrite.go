package buffers

import (
	"cmp"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var rewritePrimitives = []vm.Primitive{
	ofRegion("subst-char-in-region", 4, 5, substitute),
	ofRegion("translate-region-internal", 3, 3, translate),
	ofRegion("transpose-regions", 4, 5, transpose),
	ofRegion("replace-region-contents", 3, 6, replaceRegion),
	vm.Def("replace-buffer-contents", 1, 3, replaceContents),
}

var symTranslationTable = lisp.Known("translation-table")

func encodeChar(b *text.Buffer, c rune) []byte {
	if b.Multibyte() {
		return lisp.AppendChar(nil, c)
	}
	return []byte{byte(c)}
}

func substitute(m *vm.Machine, from, to int, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	old, oldErr := lisp.CheckChar(a[0])
	c, err := lisp.CheckChar(a[1])
	if err = cmp.Or(oldErr, err); err != nil {
		return lisp.Nil, err
	}
	data := encodeChar(b, c)
	if len(data) != len(encodeChar(b, old)) {
		return lisp.Nil, lisp.Errorf("Characters in `subst-char-in-region' have different byte-lengths")
	}
	if !b.Multibyte() {
		old &= 0xFF
	}
	for from < to && b.CharAt(from) != old {
		from++
	}
	if from == to {
		return lisp.Nil, nil
	}
	last := from
	overwrite := func() (_ lisp.Value, err error) {
		saved := b.Ticks().Modified == b.Ticks().Saved
		err = beginChange(m, from, to)
		if ticks := b.Ticks(); a[2].IsTrue() && saved && ticks.Modified == ticks.Saved+1 {
			SetModified(m, b, false)
		}
		for pos := from; pos < to && err == nil; pos++ {
			if b.CharAt(pos) == old {
				err = recordOverwrite(m, pos, pos+1)
				b.Overwrite(m.Heap, pos, pos+1, data)
				last = pos + 1
			}
		}
		return lisp.Nil, err
	}
	if a[2].IsTrue() {
		_, err = m.With(overwrite, symUndoList, lisp.T)
	} else {
		_, err = overwrite()
	}
	if err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, afterChange(m, from, last-from, last-from)
}

func translate(m *vm.Machine, from, to int, a []lisp.Value) (lisp.Value, error) {
	b, table, changed := m.Buffer(), a[0], 0
	if t := table.CharTable(); !table.IsString() && (t == nil || t.Subtype() != symTranslationTable) {
		return lisp.Nil, lisp.Errorf("Not a translation table")
	}
	err := beginChange(m, from, to)
	for pos := from; err == nil && b == m.Buffer() && pos >= b.Min() && pos < min(to, b.Max()); {
		n, result := translation(b, table, pos, to)
		switch {
		case n == 0:
			pos++
			continue
		case n == 1 && len(result) == 1 && len(encodeChar(b, result[0])) == len(encodeChar(b, b.CharAt(pos))):
			if err = recordOverwrite(m, pos, pos+1); err == nil {
				b.Overwrite(m.Heap, pos, pos+1, encodeChar(b, result[0]))
				err = afterChange(m, pos, 1, 1)
			}
		default:
			err = Replace(m, pos, pos+n, stringOf(result))
		}
		pos, to, changed = pos+len(result), to+len(result)-n, changed+len(result)
	}
	return lisp.Int(changed), err
}

func stringOf(chars []rune) *lisp.String {
	var data []byte
	for _, c := range chars {
		data = lisp.AppendChar(data, c)
	}
	return lisp.NewString(data, true)
}

// translation returns how many characters at pos a table changes, and into what.
func translation(b *text.Buffer, table lisp.Value, pos, limit int) (n int, result []rune) {
	c := b.CharAt(pos)
	if s := table.Str(); s != nil {
		if int(c) >= s.Len() || s.At(int(c)) == c {
			return 0, nil
		}
		if c = s.At(int(c)); !s.Multibyte() {
			c = lisp.ByteToChar(byte(c))
		}
		return 1, []rune{c}
	}
	v, n := table.CharTable().Get(c), 1
	for entry := range v.Items {
		// Each entry is ([FROM...] . TO).
		if pattern := charsOf(entry.Car()); len(pattern) > 0 && pos+len(pattern) <= limit && slices.Equal(pattern, runes(b, pos, pos+len(pattern))) {
			return len(pattern), charsOf(entry.Cdr())
		}
	}
	if v == lisp.Int(c) || !v.IsChar() && !v.Is(lisp.KindVector) {
		n = 0
	}
	return n, charsOf(v)
}

// charsOf returns the characters of a vector, or the one that v is.
func charsOf(v lisp.Value) (chars []rune) {
	for _, item := range append(slices.Clip(v.Slots()), v) {
		if item.IsChar() {
			chars = append(chars, rune(item.Int()))
		}
	}
	return chars
}

func runes(b *text.Buffer, from, to int) []rune {
	chars := make([]rune, to-from)
	for i := range chars {
		chars[i] = WideCharAt(b, from+i)
	}
	return chars
}

func transpose(m *vm.Machine, start1, end1 int, a []lisp.Value) (lisp.Value, error) {
	start2, end2, err := Region(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if start2 < end1 {
		start1, end1, start2, end2 = start2, end2, start1, end1
	}
	if start2 < end1 {
		return lisp.Nil, lisp.Errorf("Transposed regions overlap")
	}
	if (start1 == end1 || start2 == end2) && end1 == start2 {
		return lisp.Nil, nil
	}
	// The first region, what is between and the second come in the opposite order.
	bounds := [...]int{start1, end1, start2, end2}
	moved := func(pos int) int {
		for i := range 3 {
			if bounds[i] <= pos && pos < bounds[i+1] {
				return pos - bounds[i] + start1 + end2 - bounds[i+1]
			}
		}
		return pos
	}
	b := m.Buffer()
	return lisp.Nil, Change(m, start1, end2, func() error {
		var data []byte
		var spans []lisp.Span
		for i := 2; i >= 0; i-- {
			data = append(data, b.Bytes(bounds[i], bounds[i+1])...)
			spans = append(spans, b.Spans(bounds[i], bounds[i+1], moved(bounds[i]))...)
		}
		b.Overwrite(m.Heap, start1, end2, data)
		if spans != nil {
			b.SetSpans(m.Heap, spans...)
		}
		if a[2].IsNil() {
			b.SetPoint(m.Heap, moved(b.Point()))
			for _, marker := range b.MarkersIn(start1, end2) {
				marker.Set(m.Heap, marker.Buffer(), moved(marker.Position()))
			}
		}
		return nil
	})
}

// replaceContents edits the current buffer to equal another, touching only what differs.
func replaceContents(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	source, err := existing(m, a[0])
	switch {
	case err != nil:
		return lisp.Nil, err
	case !source.Live():
		return lisp.Nil, lisp.Errorf("Selecting deleted buffer")
	case source == b:
		return lisp.Nil, lisp.Errorf("Cannot replace a buffer with itself")
	}
	from, size, sourceFrom := b.Min(), b.Max()-b.Min(), source.Min()
	edits, err := compareTexts(m, runes(b, from, b.Max()), runes(source, sourceFrom, source.Max()))
	if err != nil {
		return lisp.Nil, err
	}
	apply := func() (_ lisp.Value, err error) {
		for _, e := range slices.Backward(edits) {
			added := Substring(m, source, source.Clip(sourceFrom+e.ReplStart), source.Clip(sourceFrom+e.ReplEnd))
			if err = Delete(m, b.Clip(from+e.Start), b.Clip(from+e.End)); err == nil {
				b.SetPoint(m.Heap, b.Clip(from+e.Start))
				err = Insert(m, added)
			}
			if err != nil {
				break
			}
		}
		return lisp.T, err
	}
	if size == 0 || source.Min() == source.Max() {
		return apply()
	}
	if _, err = undoBoundary(m, nil); err == nil {
		_, err = beforeChange(m, from, from+size)
	}
	if err != nil {
		return lisp.Nil, err
	}
	mark := m.Mark()
	m.SaveExcursion()
	v, err := m.With(apply, symInhibitHooks, lisp.T)
	if _, err = m.Unwind(mark, v, err); err != nil {
		return lisp.Nil, err
	}
	return lisp.T, afterChange(m, from, size, b.Max()-b.Min())
}
