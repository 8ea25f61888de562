package properties

import (
	"slices"
	"sort"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

var symBufferOrString = lisp.Known("buffer-or-string-p")

// lastSpans is the spans that were last given to a string, with the room after them,
// which no string sees. Adding there keeps one pass along a string linear.
var lastSpans = vm.NewState(func(*vm.Machine) *[]lisp.Span { return new([]lisp.Span) })

// A carrier is the buffer or the string that has some text properties.
type carrier struct {
	buffer *text.Buffer
	str    *lisp.String
	// low and high bound the accessible text.
	low, high int
}

func carrierOf(m *vm.Machine, object lisp.Value) (carrier, error) {
	if s := object.Str(); s != nil {
		return carrier{str: s, high: s.Len()}, nil
	}
	b, err := buffers.OrCurrent(m, object)
	if err != nil {
		return carrier{}, lisp.WrongType(symBufferOrString, object)
	}
	return carrier{buffer: b, low: b.Min(), high: b.Max()}, nil
}

// checkPosition takes the arguments POSITION and OBJECT.
func checkPosition(m *vm.Machine, position, object lisp.Value) (c carrier, pos int, err error) {
	if c, err = carrierOf(m, object); err != nil {
		return c, 0, err
	}
	if pos, err = buffers.Position(position); err == nil && (pos < c.low || pos > c.high) {
		err = lisp.OutOfRange(position, position)
	}
	return c, pos, err
}

// checkRange takes the arguments START, END and OBJECT. An empty range may be anywhere.
func checkRange(m *vm.Machine, start, end, object lisp.Value) (c carrier, from, to int, err error) {
	if c, err = carrierOf(m, object); err != nil {
		return c, 0, 0, err
	}
	if from, to, err = buffers.Positions(start, end); err == nil && from < to && (from < c.low || to > c.high) {
		err = lisp.OutOfRange(start, end)
	}
	return c, from, to, err
}

// bare reports whether no accessible text has been given properties.
func (c carrier) bare() bool {
	if c.str != nil {
		return len(c.str.Spans()) == 0
	}
	return c.low == c.high || !c.buffer.HasProperties()
}

// at returns the run that holds the character at pos. At the end of the text that is
// an empty one.
func (c carrier) at(pos int) lisp.Span {
	if c.str == nil {
		if pos >= c.buffer.End() || c.low == c.high {
			return lisp.Span{Start: pos, End: pos}
		}
		return c.buffer.SpanAt(pos)
	}
	spans, gap := c.str.Spans(), lisp.Span{End: c.high}
	i := firstEndingAfter(spans, pos)
	if i < len(spans) {
		if spans[i].Start <= pos {
			return spans[i]
		}
		gap.End = spans[i].Start
	}
	if i > 0 {
		gap.Start = spans[i-1].End
	}
	return gap
}

func firstEndingAfter(spans []lisp.Span, pos int) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].End > pos })
}

// within returns the part of the run at pos that is from there up to a limit.
func (c carrier) within(pos, limit int) lisp.Span {
	span := c.at(pos)
	return lisp.Span{Start: pos, End: min(span.End, limit), Plist: span.Plist}
}

// set makes each span one run. They are in order, and need not touch.
func (c carrier) set(m *vm.Machine, spans []lisp.Span) {
	if c.str == nil {
		for _, span := range spans {
			c.buffer.SetSpans(m.Heap, span)
		}
		return
	}
	old, last := c.str.Spans(), lastSpans.Of(m)
	first := firstEndingAfter(old, spans[0].Start)
	merged := *last
	if first == 0 || first != len(old) || first != len(merged) || &old[0] != &merged[0] {
		merged = append(make([]lisp.Span, 0, len(old)+len(spans)+2), old[:first]...)
	}
	old, done := old[first:], 0
	keep := func(until int) {
		for ; len(old) > 0 && old[0].Start < until; old = old[1:] {
			if part := (lisp.Span{Start: max(old[0].Start, done), End: min(old[0].End, until), Plist: old[0].Plist}); part.Start < part.End {
				merged = append(merged, part)
			}
			if old[0].End > until {
				break
			}
		}
	}
	for _, span := range spans {
		keep(span.Start)
		merged, done = append(merged, span), span.End
	}
	keep(c.high)
	*last = merged
	m.SetSpans(c.str, slices.Clip(merged))
}
