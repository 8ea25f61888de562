package text

import "elcdbg/vm/lisp"

// Insert puts data, which is that many characters in b's encoding, at point and
// leaves point after it. The new text has no properties. Markers at point stay
// before it, unless they are of the advancing type or beforeMarkers is set.
func (b *Buffer) Insert(h *lisp.Heap, data []byte, chars int, beforeMarkers bool) {
	if chars == 0 {
		return
	}
	t, at, size := b.text, b.point, spot{chars, len(data)}
	b.changing(h, at.char, at.char, chars)
	t.runs.open(h, at.char, chars, b.End())
	t.replace(h, at, spot{}, size, data)
	markerAdvances := b.HasOverlays() && t.markers.advancing.root.collect(nil, 0, at.char, at.char) != nil
	t.markers.open(h, at.char, chars, beforeMarkers)
	push := func(s spot, advances bool) spot {
		if s.char > at.char || s.char == at.char && advances {
			return s.plus(size)
		}
		return s
	}
	for _, sharer := range t.sharers {
		v := sharer.view
		v = view{push(v.point, sharer == b || beforeMarkers), push(v.low, sharer != b && beforeMarkers), push(v.high, true)}
		lisp.Store(h, &sharer.view, v)
		sharer.overlays.open(h, at.char, chars, beforeMarkers, markerAdvances)
	}
}

// Delete removes the text between two positions.
func (b *Buffer) Delete(h *lisp.Heap, from, to int) {
	if from == to {
		return
	}
	b.changing(h, from, to, 0)
	t, at := b.text, b.spot(from)
	size := b.spot(to).minus(at)
	t.runs.close(h, from, to, b.End())
	t.replace(h, at, size, spot{}, nil)
	t.markers.close(h, from, to)
	pull := func(s spot) spot {
		switch {
		case s.char >= to:
			return s.minus(size)
		case s.char > from:
			return at
		}
		return s
	}
	for _, sharer := range t.sharers {
		lisp.Store(h, &sharer.view, view{pull(sharer.point), pull(sharer.low), pull(sharer.high)})
		sharer.overlays.close(h, from, to)
	}
}

// Overwrite puts data in place of the text between two positions, which has as many
// characters. Properties, markers and overlays stay where they are.
func (b *Buffer) Overwrite(h *lisp.Heap, from, to int, data []byte) {
	b.changing(h, from, to, to-from)
	t, at := b.text, b.spot(from)
	removed, added := b.spot(to).minus(at), spot{to - from, len(data)}
	t.replace(h, at, removed, added, data)
	fix := func(s spot) spot {
		switch {
		case s.char >= to:
			return s.plus(added).minus(removed)
		case s.char > from:
			return spot{s.char, t.walk(at.offset, s.char-from)}
		}
		return s
	}
	for _, sharer := range t.sharers {
		if t.multibyte {
			lisp.Store(h, &sharer.view, view{fix(sharer.point), fix(sharer.low), fix(sharer.high)})
		}
	}
}

// Recode makes data, which it keeps, the whole text. What had a position gets the
// one that moved gives for it, which must keep their order.
func (b *Buffer) Recode(h *lisp.Heap, data []byte, multibyte bool, moved func(pos int) int) {
	b.changing(h, 1, b.End(), moved(b.End())-1)
	t := b.text
	markers, spans := b.MarkersIn(1, b.End()), b.Spans(1, b.End(), 1)
	lisp.Store(h, &t.storage, newStorage(data, multibyte))
	lisp.Store(h, &t.runs, runs{})
	for _, span := range spans {
		if span.Start, span.End = moved(span.Start), moved(span.End); span.Start < span.End {
			b.SetSpans(h, span)
		}
	}
	for _, marker := range markers {
		marker.Set(h, marker.buffer, moved(marker.Position()))
	}
	fix := func(s spot) spot {
		pos := moved(s.char)
		if !multibyte {
			return spot{pos, pos - 1}
		}
		return spot{pos, t.walk(0, pos-1)}
	}
	for _, sharer := range t.sharers {
		lisp.Store(h, &sharer.view, view{fix(sharer.point), fix(sharer.low), fix(sharer.high)})
		sharer.overlays.remap(h, moved)
	}
}

func (b *Buffer) changing(h *lisp.Heap, from, to, added int) {
	if h.Noting() {
		h.Changing(lisp.Change{Object: b.Value(), From: from, To: to, Added: added})
	}
}

// replace is splice with the journal.
func (s *storage) replace(h *lisp.Heap, at, removed, added spot, data []byte) {
	if h.Journaling() {
		s.noteSplice(h, at, added, removed)
	}
	s.splice(at, removed, added, data)
}

func (s *storage) noteSplice(h *lisp.Heap, at, present, absent spot) {
	other := s.appendTo(nil, at.offset, at.offset+absent.offset)
	h.Note(func() {
		current := s.appendTo(nil, at.offset, at.offset+present.offset)
		s.splice(at, present, absent, other)
		other, present, absent = current, absent, present
	})
}

// noteToggle journals a change that was just made, given both directions.
func noteToggle(h *lisp.Heap, undo, redo func()) {
	h.Note(func() {
		undo()
		undo, redo = redo, undo
	})
}
