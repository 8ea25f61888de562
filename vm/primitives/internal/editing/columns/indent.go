// Package columns holds the primitives that count columns: indentation, motion by
// screen lines, and self-insert-command.
package columns

import (
	"math"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

// Family is the primitives.
var Family = vm.Family{Name: "columns", Primitives: []vm.Primitive{
	vm.Def("current-column", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Int(currentColumn(m)), nil
	}),
	vm.Def("current-indentation", 0, 0, currentIndentation),
	vm.Def("indent-to", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		column, err := lisp.CheckFixnum(a[0])
		least := 0
		if err == nil && a[1].IsTrue() {
			least, err = lisp.CheckFixnum(a[1])
		}
		if err != nil {
			return lisp.Nil, err
		}
		from := currentColumn(m)
		column = max(column, from+least)
		return lisp.Int(column), indent(m, from, column)
	}),
	vm.Def("move-to-column", 1, 2, moveToColumn),
	vm.Def("vertical-motion", 1, 3, verticalMotion),
	vm.Def("self-insert-command", 1, 2, selfInsertCommand),
}}

var symIndentTabs = lisp.Known("indent-tabs-mode")

func currentColumn(m *vm.Machine) int {
	s := scanLine(m)
	s.advance(m.Buffer().Point(), math.MaxInt)
	return s.column
}

func currentIndentation(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	const noBreakSpace = 0xA0
	s := scanLine(m)
	for end := buffers.LineEnd(s.b, s.pos, 0); ; s.pos++ {
		if s.skipHidden(end); s.pos >= end {
			return lisp.Int(s.column), nil
		}
		switch s.b.CharAt(s.pos) {
		case ' ', noBreakSpace:
			s.column++
		case '\t':
			s.column += tabWidth(m) - s.column%tabWidth(m)
		default:
			return lisp.Int(s.column), nil
		}
	}
}

// indent inserts the white space that leads from one column to another.
func indent(m *vm.Machine, from, to int) error {
	width := tabWidth(m)
	if tabs := to/width - from/width; tabs > 0 && m.Value(symIndentTabs).IsTrue() {
		if err := buffers.InsertChars(m, '\t', tabs, buffers.Inheriting); err != nil {
			return err
		}
		from = to / width * width
	}
	return buffers.InsertChars(m, ' ', to-from, buffers.Inheriting)
}

// scanToColumn returns a scanner at a column of point's line, and where it was last.
func scanToColumn(m *vm.Machine, goal int) (s scanner, lastPos, lastColumn int) {
	s = scanLine(m)
	// The limit of the first stretch keeps a search for properties within the line.
	if lastPos, lastColumn = s.advance(buffers.LineEnd(s.b, s.pos, 0), goal); s.column < goal {
		lastPos, lastColumn = s.advance(s.b.Max(), goal)
	}
	return s, lastPos, lastColumn
}

func moveToColumn(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	goal, err := lisp.CheckNatural(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	s, lastPos, lastColumn := scanToColumn(m, goal)
	s.b.SetPoint(m.Heap, s.pos)
	switch force := a[1]; {
	case force.IsTrue() && s.column > goal && s.b.CharAt(lastPos) == '\t':
		return lisp.Int(goal), splitTab(m, lastPos, goal-lastColumn, s.column)
	case force == lisp.T && s.column < goal:
		return lisp.Int(goal), indent(m, s.column, goal)
	}
	return lisp.Int(s.column), nil
}

// splitTab puts spaces in place of the tab at pos, leaves point after them, and
// brings the text that follows back to its column.
func splitTab(m *vm.Machine, pos, spaces, column int) error {
	b := m.Buffer()
	b.SetPoint(m.Heap, pos)
	if err := buffers.InsertChars(m, ' ', spaces, buffers.Inheriting); err != nil {
		return err
	}
	if err := buffers.Delete(m, b.Point(), b.Clip(b.Point()+1)); err != nil {
		return err
	}
	pos = b.Point()
	err := indent(m, currentColumn(m), column)
	b.SetPoint(m.Heap, b.Clip(pos))
	return err
}
