package text

import (
	"sort"

	"elcdbg/vm/lisp"
)

// A run is text with one property list, from start to the start of the next run.
// Neighbours with equal lists are not merged, since their border shows in print.
type run struct {
	start int
	plist lisp.Value
}

// runs tiles a text, or is empty if that has never had properties. It is an array
// with a gap, and the runs after the gap have yet to be moved by pending.
type runs struct {
	items        []run
	gap, gapSize int
	pending      int
	recent       int // the index found last
}

func (r *runs) count() int { return len(r.items) - r.gapSize }

func (r *runs) at(i int) run {
	if i < r.gap {
		return r.items[i]
	}
	item := r.items[i+r.gapSize]
	return run{item.start + r.pending, item.plist}
}

// find returns the index of the last run that starts at or before pos.
func (r *runs) find(pos int) int {
	n := r.count()
	for i := max(r.recent-1, 0); i < min(r.recent+3, n) && r.at(i).start <= pos; i++ {
		if i+1 == n || r.at(i+1).start > pos {
			r.recent = i
			return i
		}
	}
	r.recent = sort.Search(n, func(i int) bool { return r.at(i).start > pos }) - 1
	return r.recent
}

func (r *runs) span(i, end int) lisp.Span {
	if i+1 < r.count() {
		end = r.at(i + 1).start
	}
	item := r.at(i)
	return lisp.Span{Start: item.start, End: end, Plist: item.plist}
}

func (r *runs) moveGap(to int) {
	for ; r.gap < to; r.gap++ {
		r.items[r.gap] = r.at(r.gap)
	}
	for ; r.gap > to; r.gap-- {
		item := r.items[r.gap-1]
		r.items[r.gap-1+r.gapSize] = run{item.start - r.pending, item.plist}
	}
}

// splice puts added in place of n runs from index i, and moves the later ones by delta.
func (r *runs) splice(i, n int, added []run, delta int) {
	r.moveGap(i)
	r.gapSize += n
	if len(added) > r.gapSize {
		rest := r.items[r.gap+r.gapSize:]
		r.gapSize = len(added) + len(r.items) + 4
		items := make([]run, r.gap+r.gapSize+len(rest))
		copy(items, r.items[:r.gap])
		copy(items[r.gap+r.gapSize:], rest)
		r.items = items
	}
	copy(r.items[r.gap:], added)
	r.gap, r.gapSize, r.pending = r.gap+len(added), r.gapSize-len(added), r.pending+delta
}

// replace is splice with the journal.
func (r *runs) replace(h *lisp.Heap, i, n int, added []run, delta int) {
	if h.Journaling() {
		r.noteSplice(h, i, len(added), r.copy(i, n), delta)
	}
	r.splice(i, n, added, delta)
}

func (r *runs) noteSplice(h *lisp.Heap, i, n int, other []run, delta int) {
	h.Note(func() {
		current := r.copy(i, n)
		delta = -delta
		r.splice(i, n, other, delta)
		other, n = current, len(other)
	})
}

func (r *runs) copy(i, n int) []run {
	items := make([]run, n)
	for j := range items {
		items[j] = r.at(i + j)
	}
	return items
}

// cover puts added in place of the text between two positions, in a text that ends
// at end and is about to grow by delta.
func (r *runs) cover(h *lisp.Heap, from, to, end int, added []run, delta int) {
	first := r.find(from-1) + 1
	last := r.find(to)
	if to < end {
		added = append(added, run{to + delta, r.at(last).plist})
	}
	r.replace(h, first, last+1-first, added, delta)
}

// open makes a run with no properties for n characters that are to be inserted.
func (r *runs) open(h *lisp.Heap, pos, n, end int) {
	if r.count() > 0 {
		r.cover(h, pos, pos, end, append(make([]run, 0, 2), run{start: pos}), n)
	}
}

// close takes out the text between two positions.
func (r *runs) close(h *lisp.Heap, from, to, end int) {
	if r.count() == 0 {
		return
	}
	if i := r.find(to); to < end && r.at(i).start < from {
		r.replace(h, i+1, 0, nil, from-to)
	} else {
		r.cover(h, from, to, end, make([]run, 0, 1), from-to)
	}
}

// HasProperties reports whether the text has been given properties since it was last empty.
func (b *Buffer) HasProperties() bool { return b.text.runs.count() > 0 }

// SpanAt returns the run of text with one property list that holds the character at
// pos, whatever the narrowing. The next run may have an equal list. Lists are shared
// between runs, so they must not be changed.
func (b *Buffer) SpanAt(pos int) lisp.Span {
	b.text.read = true
	if r := &b.text.runs; r.count() > 0 {
		return r.span(r.find(pos), b.End())
	}
	return lisp.Span{Start: 1, End: b.End()}
}

// Spans returns the runs between two positions, cut to fit, and numbered so that the
// first starts at start. There are none unless b HasProperties.
func (b *Buffer) Spans(from, to, start int) []lisp.Span {
	b.text.read = true
	r := &b.text.runs
	if r.count() == 0 || from == to {
		return nil
	}
	first := r.find(from)
	spans := make([]lisp.Span, r.find(to-1)+1-first)
	for i := range spans {
		span := r.span(first+i, to)
		span.Start, span.End = max(span.Start, from)-from+start, min(span.End, to)-from+start
		spans[i] = span
	}
	return spans
}

// SetSpans makes each span one run. They must follow each other with no gaps.
func (b *Buffer) SetSpans(h *lisp.Heap, spans ...lisp.Span) {
	if h.Noting() {
		b.changingSpans(h, spans)
	}
	r := &b.text.runs
	if r.count() == 0 {
		r.replace(h, 0, 0, []run{{start: 1}}, 0)
	}
	added := make([]run, 0, 8)
	for _, span := range spans {
		added = append(added, run{span.Start, span.Plist})
	}
	r.cover(h, spans[0].Start, spans[len(spans)-1].End, b.End(), added, 0)
}

// changingSpans reports each stretch that has one property list and is to get another.
func (b *Buffer) changingSpans(h *lisp.Heap, spans []lisp.Span) {
	for _, span := range spans {
		for from := span.Start; from < span.End; {
			old := b.SpanAt(from)
			to := min(old.End, span.End)
			h.Changing(lisp.Change{Object: b.Value(), Key: lisp.T, Old: old.Plist, New: span.Plist, From: from, To: to})
			from = to
		}
	}
}
