package columns

import (
	"math"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/properties"
	"elcdbg/vm/text"
)

var (
	symInvisible        = lisp.Known("invisible")
	symDisplay          = lisp.Known("display")
	symSpace            = lisp.Known("space")
	symWidth            = lisp.Known(":width")
	symRelativeWidth    = lisp.Known(":relative-width")
	symAlignTo          = lisp.Known(":align-to")
	symSelectiveDisplay = lisp.Known("selective-display")
)

// A scanner goes along a line of the current buffer and counts columns.
type scanner struct {
	m           *vm.Machine
	b           *text.Buffer
	display     *lisp.CharTable
	pos, column int
	// plainUntil is a position before which no property has any effect.
	plainUntil int
}

func newScanner(m *vm.Machine, pos int) scanner {
	s := scanner{m: m, b: m.Buffer(), display: chars.DisplayTable(m), pos: pos}
	if !s.b.HasProperties() && !s.b.HasOverlays() {
		s.plainUntil = math.MaxInt
	}
	return s
}

// scanLine returns a scanner at the start of point's line.
func scanLine(m *vm.Machine) scanner {
	b := m.Buffer()
	start := buffers.LineStart(b, b.Point(), 0)
	if b.HasOverlays() {
		// This shows in the order in which Emacs 28 lists overlays.
		b.RecenterOverlays(m.Heap, start)
	}
	return newScanner(m, start)
}

func tabWidth(m *vm.Machine) int { return chars.Width(m, '\t') }

// skipHidden passes invisible text, up to a limit. That which shows as an ellipsis
// counts as visible here.
func (s *scanner) skipHidden(limit int) {
	for s.pos >= s.plainUntil && s.pos < limit {
		if properties.Invisibility(s.m, buffers.CharProperty(s.m, s.b, s.pos, symInvisible)) != lisp.T {
			return
		}
		s.pos = properties.NextCharChange(s.m, s.b, s.pos, symInvisible, limit)
	}
}

// step passes the next thing that shows, and reports false at the end of the line.
func (s *scanner) step(limit int) bool {
	if s.pos >= s.plainUntil {
		spec := buffers.CharProperty(s.m, s.b, s.pos, symDisplay)
		if width, ok := s.displayedWidth(spec); ok {
			s.pos, s.column = properties.NextCharChange(s.m, s.b, s.pos, symDisplay, s.b.Max()), s.column+width
			return true
		}
		s.plainUntil = properties.NextCharChange(s.m, s.b, s.pos, symDisplay, limit)
		s.plainUntil = properties.NextCharChange(s.m, s.b, s.pos, symInvisible, s.plainUntil)
	}
	switch c := buffers.WideCharAt(s.b, s.pos); {
	case s.display != nil && s.display.Get(c).Is(lisp.KindVector):
		s.column += chars.DisplayedWidth(s.m, s.display, c)
	case c == '\n' || c == '\r' && s.m.Value(symSelectiveDisplay) == lisp.T:
		return false
	case c == '\t':
		s.column += tabWidth(s.m) - s.column%tabWidth(s.m)
	default:
		s.column += chars.Width(s.m, c)
	}
	s.pos++
	return true
}

// displayedWidth returns the columns of what a display property shows instead of text.
func (s *scanner) displayedWidth(spec lisp.Value) (int, bool) {
	if shown := spec.Str(); shown != nil && s.m.Version >= since.DisplayStringsHaveColumns {
		return chars.StringWidth(s.m, shown, 0, shown.Len()), true
	}
	if spec.Car() != symSpace {
		return 0, false
	}
	get := func(key lisp.Value) (int, bool) {
		v := s.m.PlistGet(spec.Cdr(), key)
		if v.IsFloat() {
			return int(v.Float() + 0.5), v.Float() >= 0 && v.Float() < math.MaxInt32
		}
		return v.Int(), v.IsNatural() && v.Int() < math.MaxInt32
	}
	if width, ok := get(symWidth); ok {
		return width, true
	}
	if factor, ok := get(symRelativeWidth); ok {
		return factor * chars.Width(s.m, buffers.WideCharAt(s.b, s.pos)), true
	}
	column, ok := get(symAlignTo)
	return column - s.column, ok && column >= s.column
}

// advance goes on to a position or a column, whichever comes first, or to the end of
// the line. It returns the position and the column before its last step.
func (s *scanner) advance(limit, goal int) (lastPos, lastColumn int) {
	for s.skipHidden(limit); s.pos < limit && s.column < goal; s.skipHidden(limit) {
		if lastPos, lastColumn = s.pos, s.column; !s.step(limit) {
			break
		}
	}
	return lastPos, lastColumn
}
