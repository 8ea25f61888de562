package syntax

import (
	"math"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/text"
)

// known marks a filled place in a cache of descriptors.
const known descriptor = 1 << 31

// classifier gives the syntax of characters in a stretch of text over which the
// syntax-table property is constant.
type classifier struct {
	table    *lisp.CharTable // the buffer's
	property lisp.Value      // a syntax table or one entry, which prevails; or nil
	from, to int             // the stretch
	ascii    [utf8.RuneSelf]descriptor
}

func (k *classifier) classify(c rune) descriptor {
	if k.property.IsTrue() {
		if t := k.property.CharTable(); t != nil {
			return descriptorOf(t.Get(c))
		}
		return descriptorOf(k.property)
	}
	if c >= utf8.RuneSelf {
		return descriptorOf(k.table.Get(c))
	}
	if k.ascii[c] == 0 {
		k.ascii[c] = descriptorOf(k.table.Get(c)) | known
	}
	return k.ascii[c] &^ known
}

func (k *classifier) enter(m *vm.Machine, from, to int, plist lisp.Value) {
	k.from, k.to, k.property = from, to, buffers.Property(m, plist, symSyntaxTable)
	if !k.property.IsCons() && !isTable(k.property) {
		k.property = lisp.Nil
	}
}

// propertized returns the position before which the syntax-table properties of
// the current buffer are up to date.
func propertized(m *vm.Machine) int {
	if done := m.Value(symPropertized); done.IsFixnum() && done.Int() < m.Buffer().Max() {
		return done.Int()
	}
	return math.MaxInt
}

// propertize has Lisp bring the syntax-table properties up to date past pos.
func propertize(m *vm.Machine, pos int) error {
	b := m.Buffer()
	ticks := b.Ticks().Chars
	// Emacs logs an error here and goes on.
	_, _, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) {
		return m.Call(symPropertize, lisp.Int(min(pos+1, b.Max())))
	})
	switch {
	case err != nil:
		return err
	case m.Buffer() != b || b.Ticks().Chars != ticks:
		return lisp.Errorf("internal--syntax-propertize modified the buffer!")
	case propertized(m) <= pos:
		return lisp.Errorf("internal--syntax-propertize did not move syntax-propertize--done")
	}
	return nil
}

// scanner reads the characters of the current buffer and their syntax. It is
// quickest for a position next to the last one.
//
// Reading may run Lisp, which may fail. The scanner then notes the error and
// sees only blanks, so that a scan need look for it only at its end.
type scanner struct {
	classifier
	m            *vm.Machine
	buffer       *text.Buffer
	min, max     int
	wideIsSymbol bool
	err          error

	// The last character read, its position, and the offsets around it.
	current     rune
	place       int
	offset, end int
}

func (s *scanner) start(m *vm.Machine) {
	b := m.Buffer()
	s.m, s.buffer, s.min, s.max, s.place, s.table = m, b, b.Min(), b.Max(), -2, currentTable(m)
	if m.Value(symLookUpProperties).IsNil() {
		s.to = math.MaxInt
	}
}

// char returns the character at pos; a byte above ASCII counts as a raw byte.
func (s *scanner) char(pos int) rune {
	switch {
	case s.err != nil:
		return ' '
	case pos == s.place:
		return s.current
	case pos == s.place+1:
		s.offset = s.end
	case pos == s.place-1:
		_, size := s.buffer.DecodeLast(s.offset)
		s.offset -= size
	default:
		s.offset = s.buffer.Offset(pos)
	}
	c, size := s.buffer.Decode(s.offset)
	if size == 1 {
		c = lisp.ByteToChar(byte(c))
	}
	s.current, s.place, s.end = c, pos, s.offset+size
	return c
}

// at returns the syntax of the character at pos, which becomes current.
func (s *scanner) at(pos int) descriptor {
	// Most of any scan is a step to an ASCII character that was seen before.
	switch {
	case pos < s.from || pos >= s.to:
		s.findStretch(pos)
	case s.property.IsTrue():
	case pos == s.place+1:
		if b := s.buffer.ByteAt(s.end); b < utf8.RuneSelf && s.ascii[b] != 0 {
			s.current, s.place, s.offset, s.end = rune(b), pos, s.end, s.end+1
			return s.ascii[b] &^ known
		}
	case pos == s.place-1:
		if b := s.buffer.ByteAt(s.offset - 1); b < utf8.RuneSelf && s.ascii[b] != 0 {
			s.current, s.place, s.offset, s.end = rune(b), pos, s.offset-1, s.offset
			return s.ascii[b] &^ known
		}
	case pos == s.place && s.current < utf8.RuneSelf && s.ascii[s.current] != 0:
		return s.ascii[s.current] &^ known
	}
	return s.classify(s.char(pos))
}

func (s *scanner) findStretch(pos int) {
	if s.err == nil && propertized(s.m) <= pos {
		s.fail(propertize(s.m, pos))
	}
	if s.err == nil {
		span := s.buffer.SpanAt(pos)
		s.enter(s.m, span.Start, min(span.End, propertized(s.m)), span.Plist)
	}
}

func (s *scanner) fail(err error) {
	if err != nil {
		s.err, s.from, s.to = err, 0, 0
	}
}

// call calls a function that must leave the text alone.
func (s *scanner) call(function lisp.Value, args ...lisp.Value) lisp.Value {
	if s.err != nil {
		return lisp.Nil
	}
	ticks := s.buffer.Ticks().Chars
	v, err := s.m.Call(function, args...)
	if err == nil && (!s.buffer.Live() || s.buffer.Ticks().Chars != ticks) {
		err = lisp.Errorf("%s modified the buffer!", function.Name())
	}
	if s.to != math.MaxInt {
		s.to = 0 // the properties may have changed
	}
	s.fail(err)
	return v
}

// quoted tells whether an odd number of escapes comes before pos.
func (s *scanner) quoted(pos int) bool {
	odd := false
	for ; pos > s.min && s.at(pos-1).quotes(); pos-- {
		odd = !odd
	}
	return odd
}

// moveTo ends a scan by setting point, unless it failed.
func (s *scanner) moveTo(pos int) error {
	if s.err == nil {
		s.buffer.SetPoint(s.m.Heap, s.buffer.Clip(pos))
	}
	return s.err
}
