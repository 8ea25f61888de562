package columns

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/properties"
)

var symTruncateLines = lisp.Known("truncate-lines")

// screenLines returns where each screen line starts in the line that starts at pos,
// and the start of the next line, or 0 if there is none. Rows are width columns wide.
func screenLines(m *vm.Machine, pos, width int) (starts []int, next int) {
	s, wraps := newScanner(m, pos), m.Value(symTruncateLines).IsNil()
	starts = []int{pos}
	for rowStart := 0; s.pos < s.b.Max(); {
		if isHidden(m, s.pos) {
			s.pos = properties.NextCharChange(m, s.b, s.pos, symInvisible, s.b.Max())
			continue
		}
		pos, column := s.pos, s.column
		if !s.step(s.pos + 1) {
			return starts, s.pos + 1
		}
		if wraps && s.column-rowStart > width {
			if rowStart += width; column < rowStart && s.b.CharAt(pos) == '\t' {
				pos++
			} else {
				rowStart = column
			}
			starts = append(starts, pos)
		}
	}
	return starts, 0
}

func isHidden(m *vm.Machine, pos int) bool {
	return properties.Invisibility(m, buffers.CharProperty(m, m.Buffer(), pos, symInvisible)).IsTrue()
}

// visibleLineStart returns the position after the last visible newline before pos.
func visibleLineStart(m *vm.Machine, pos int) int {
	b := m.Buffer()
	for pos = buffers.LineStart(b, pos, 0); pos > b.Min() && isHidden(m, pos-1); {
		pos = buffers.LineStart(b, pos-1, 0)
	}
	return pos
}

// verticalMotion moves by screen lines as batch Emacs does, which ignores a goal column.
func verticalMotion(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	count := a[0]
	if count.IsCons() {
		count = count.Cdr()
	}
	want, err := lisp.CheckFixnum(count)
	if err != nil {
		return lisp.Nil, err
	}
	columns, err := m.CallPrimitive("window-body-width", a[1])
	if err != nil {
		return lisp.Nil, err
	}
	// The last column is for the mark that a line goes on.
	b, width := m.Buffer(), max(columns.Int()-1, 1)
	starts, next := screenLines(m, visibleLineStart(m, b.Point()), width)
	row, _ := slices.BinarySearch(starts, b.Point()+1)
	row += want - 1
	for row >= len(starts) && next > 0 {
		row -= len(starts)
		starts, next = screenLines(m, next, width)
	}
	for row < 0 && starts[0] > b.Min() {
		starts, _ = screenLines(m, visibleLineStart(m, starts[0]-1), width)
		row += len(starts)
	}
	reached := min(max(row, 0), len(starts)-1)
	if row > reached {
		b.SetPoint(m.Heap, b.Max())
	} else {
		b.SetPoint(m.Heap, starts[reached])
	}
	return lisp.Int(want + reached - row), nil
}
