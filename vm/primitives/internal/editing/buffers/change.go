package buffers

import (
	"math/bits"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var symEvaporate = lisp.Known("evaporate")

// A Manner is a way of inserting text.
type Manner uint8

// The manners, which may be combined.
const (
	BeforeMarkers Manner = 1 << iota // markers at point end up after the text
	Inheriting                       // the text takes the sticky properties around it
)

// A piece is text on its way into a buffer. Its spans count from 0.
type piece struct {
	data      []byte
	chars     int
	multibyte bool
	spans     []lisp.Span
}

func pieceOf(s *lisp.String) piece { return piece{s.Bytes(), s.Len(), s.Multibyte(), s.Spans()} }

// encodedFor returns the text as b holds it. A unibyte buffer keeps the low byte of
// each character.
func (p piece) encodedFor(b *text.Buffer) []byte {
	if p.multibyte == b.Multibyte() || lisp.IsASCII(p.data) {
		return p.data
	}
	if b.Multibyte() {
		return lisp.AppendRawBytes(nil, p.data)
	}
	data := make([]byte, 0, p.chars)
	for rest := p.data; len(rest) > 0; {
		c, size := lisp.DecodeChar(rest)
		data, rest = append(data, byte(c)), rest[size:]
	}
	return data
}

// tick counts a change of n characters.
func tick(m *vm.Machine, n int) {
	ticks := m.Buffer().Ticks()
	if ticks.Modified++; m.Version >= since.TicksGrowWithSize && n > 1 {
		ticks.Modified += bits.Len(uint(n)) - 1
	}
	ticks.Chars = ticks.Modified
	m.Buffer().SetTicks(m.Heap, ticks)
}

// Insert is insert for one string.
func Insert(m *vm.Machine, s *lisp.String) error { return insert(m, pieceOf(s), 0) }

// InsertBytes is Insert for text with no properties. It does not keep data.
func InsertBytes(m *vm.Machine, data []byte, multibyte bool) error {
	p := piece{data: data, chars: len(data), multibyte: multibyte}
	if multibyte {
		p.chars = lisp.CountChars(data)
	}
	return insert(m, p, 0)
}

func insert(m *vm.Machine, p piece, manner Manner) error {
	if p.chars == 0 {
		return nil
	}
	if _, err := beforeChange(m, m.Buffer().Point(), m.Buffer().Point()); err != nil {
		return err
	}
	b := m.Buffer()
	pos := b.Point()
	if err := reserve(m, p); err != nil {
		return err
	}
	if err := recordInsertion(m, pos, p.chars); err != nil {
		return err
	}
	tick(m, p.chars)
	inherits, plain := manner&Inheriting != 0, len(p.spans) == 0
	var inherited lisp.Span
	if inherits && b.HasProperties() {
		inherited = inheritedSpan(m, b, pos, p.chars)
	} else if plain {
		recordClearing(m, pos, pos, p.chars)
	}
	b.Insert(m.Heap, p.encodedFor(b), p.chars, manner&BeforeMarkers != 0)
	if !plain {
		graft(m, pos, p, inherits && b.End()-1 > p.chars, inherited.Plist)
	} else if inherited.End > 0 {
		b.SetSpans(m.Heap, inherited)
	}
	return afterChange(m, pos, 0, p.chars)
}

// reserve asks for the room that the current buffer needs to take p.
func reserve(m *vm.Machine, p piece) error {
	const step = 20 // the memory is looked at whenever the text passes another mebibyte
	b := m.Buffer()
	if size := b.Offset(b.End()); size>>step != (size+len(p.data))>>step {
		return m.Reserve(size + len(p.data))
	}
	return nil
}

// graft gives p's properties to its copy at pos. Inherited ones win over them.
func graft(m *vm.Machine, pos int, p piece, inherits bool, inherited lisp.Value) {
	spans := make([]lisp.Span, 0, 4)
	at := 0
	add := func(end int, own lisp.Value) {
		if end <= at {
			return
		}
		plist := own
		if inherits {
			plist = inherited
			for key, v := range Pairs(own) {
				if m.PlistMember(inherited, key).IsNil() {
					plist = lisp.Cons(key, lisp.Cons(v, plist))
				}
			}
		}
		spans = append(spans, lisp.Span{Start: pos + at, End: pos + end, Plist: plist})
		at = end
	}
	for _, span := range p.spans {
		add(span.Start, lisp.Nil)
		add(span.End, span.Plist)
	}
	add(p.chars, lisp.Nil)
	m.Buffer().SetSpans(m.Heap, spans...)
}

// prepareRange is beforeChange for text that is to go. It returns the accessible
// text that does so.
func prepareRange(m *vm.Machine, from, to int) (start, end int, err error) {
	start, err = beforeChange(m, from, to)
	return m.Buffer().Clip(start), m.Buffer().Clip(start + to - from), err
}

// Delete is delete-region for two accessible positions in order.
func Delete(m *vm.Machine, from, to int) error { return remove(m, from, to, nil) }

// remove deletes text, and leaves it in taken unless that is nil.
func remove(m *vm.Machine, from, to int, taken *lisp.Value) (err error) {
	if from >= to {
		return nil
	}
	if from, to, err = prepareRange(m, from, to); err != nil {
		return err
	}
	b := m.Buffer()
	if taken != nil {
		*taken = Substring(m, b, from, to).Value()
	}
	if err := recordDeletion(m, from, to, true); err != nil {
		return err
	}
	tick(m, to-from)
	b.Delete(m.Heap, from, to)
	evaporate(m, from)
	return afterChange(m, from, to-from, 0)
}

// evaporate deletes the overlays that are empty at pos and have asked for that.
func evaporate(m *vm.Machine, pos int) {
	for _, b := range m.Buffer().Sharers() {
		if b == m.Buffer() || m.Version >= since.SharersEvaporate {
			for _, o := range b.OverlaysTouching(pos, pos) {
				Evaporate(m, o)
			}
		}
	}
}

// Evaporate deletes o if it is empty and has the property evaporate.
func Evaporate(m *vm.Machine, o *text.Overlay) {
	if o.Start() == o.End() && OverlayProperty(m, o, symEvaporate).IsTrue() {
		o.Delete(m.Heap)
	}
}

// Replace puts s in place of the text between two accessible positions, as one
// change. Markers inside go to its start, and point to its end.
func Replace(m *vm.Machine, from, to int, s *lisp.String) error {
	return ReplaceThen(m, from, to, s, func() error { return nil })
}

// ReplaceThen is Replace, and calls then before the hooks that follow the change.
func ReplaceThen(m *vm.Machine, from, to int, s *lisp.String, then func() error) (err error) {
	if from, to, err = prepareRange(m, from, to); err != nil {
		return err
	}
	p := pieceOf(s)
	if from < to || p.chars > 0 {
		err = exchange(m, from, to, p)
	}
	if err == nil {
		err = then()
	}
	if err != nil || from == to && p.chars == 0 && !HooksFollowMatch(m) {
		return err
	}
	return afterChange(m, from, to-from, p.chars)
}

// HooksFollowMatch reports whether replace-match does all its work before the hooks run.
func HooksFollowMatch(m *vm.Machine) bool {
	return since.MatchHooksLast <= m.Version && m.Version < since.MatchHooksFirst
}

func exchange(m *vm.Machine, from, to int, p piece) (err error) {
	b := m.Buffer()
	if err = reserve(m, p); err == nil {
		err = recordInsertion(m, to, p.chars)
	}
	if err == nil {
		err = recordDeletion(m, from, to, false)
	}
	if err != nil {
		return err
	}
	if len(p.spans) == 0 {
		recordClearing(m, from, to, p.chars)
	}
	tick(m, to-from+p.chars)
	point := b.Point()
	inserts := from == to && m.Version >= since.ReplacingInserts
	if point > from || inserts && point == from {
		point = max(point, to) + p.chars - (to - from)
	}
	b.SetPoint(m.Heap, to)
	b.Insert(m.Heap, p.encodedFor(b), p.chars, !inserts)
	b.Delete(m.Heap, from, to)
	b.SetPoint(m.Heap, point)
	if len(p.spans) > 0 {
		graft(m, from, p, false, lisp.Nil)
	}
	evaporate(m, from)
	return nil
}

// beginChange checks and counts a change of text that keeps its length.
func beginChange(m *vm.Machine, from, to int) error {
	b := m.Buffer()
	_, err := beforeChange(m, from, to)
	if err == nil && (b != m.Buffer() || from < b.Min() || to > b.Max()) {
		err = lisp.OutOfRange(lisp.Int(from), lisp.Int(to))
	}
	if err == nil {
		err = recordFirstChange(m)
		tick(m, to-from)
	}
	return err
}

// Change runs edit, which overwrites the text between two accessible positions, with
// the checks, hooks and undo records of a change.
func Change(m *vm.Machine, from, to int, edit func() error) error {
	if err := beginChange(m, from, to); err != nil {
		return err
	}
	if err := recordDeletion(m, from, to, false); err != nil {
		return err
	}
	before := m.Buffer().End()
	if err := edit(); err != nil {
		return err
	}
	added := to - from + m.Buffer().End() - before
	if err := recordInsertion(m, from, added); err != nil {
		return err
	}
	return afterChange(m, from, to-from, added)
}

// ChangeProperties is Change for an edit of text properties, which records its own undoing.
func ChangeProperties(m *vm.Machine, from, to int, edit func()) error {
	b := m.Buffer()
	if _, err := beforeChange(m, from, to); err != nil {
		return err
	}
	if to > b.End() || b != m.Buffer() {
		return lisp.OutOfRange(lisp.Int(from), lisp.Int(to))
	}
	if err := recordFirstChange(m); err != nil {
		return err
	}
	ticks := b.Ticks()
	ticks.Modified++
	b.SetTicks(m.Heap, ticks)
	edit()
	return afterChange(m, from, to-from, to-from)
}
