package properties

import (
	"cmp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
)

var fieldPrimitives = []vm.Primitive{
	vm.Def("field-beginning", 0, 3, backward.findFieldEdge),
	vm.Def("field-end", 0, 3, forward.findFieldEdge),
	ofField("field-string", func(m *vm.Machine, from, to int) (lisp.Value, error) {
		return buffers.Substring(m, m.Buffer(), from, to).Value(), nil
	}),
	ofField("field-string-no-properties", func(m *vm.Machine, from, to int) (lisp.Value, error) {
		return m.Buffer().Substring(from, to).Value(), nil
	}),
	ofField("delete-field", func(m *vm.Machine, from, to int) (lisp.Value, error) {
		return lisp.Nil, buffers.Delete(m, from, to)
	}),
	vm.Def("constrain-to-field", 2, 5, constrainToField),
	vm.Def("line-beginning-position", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := buffers.Count(a[0])
		return lisp.Int(backward.lineEdge(m, n)), err
	}),
	vm.Def("line-end-position", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		n, err := buffers.Count(a[0])
		return lisp.Int(forward.lineEdge(m, n)), err
	}),
	vm.Def("beginning-of-line", 0, 1, backward.moveToLineEdge),
	vm.Def("end-of-line", 0, 1, forward.moveToLineEdge),
}

var (
	symField        = lisp.Known("field")
	symBoundary     = lisp.Known("boundary")
	symIgnoreFields = lisp.Known("inhibit-field-text-motion")
)

// checkAccessible takes a position in the current buffer, which is point for nil.
func checkAccessible(m *vm.Machine, v lisp.Value) (int, error) {
	pos, err := buffers.PositionOr(v, m.Buffer().Point())
	if err == nil && pos != m.Buffer().Clip(pos) {
		err = lisp.OutOfRange(lisp.Int(pos))
	}
	return pos, err
}

// around returns the values of a property before and after an accessible position.
// At the start both are the one after.
func around(m *vm.Machine, pos int, property lisp.Value) (before, after lisp.Value) {
	b := m.Buffer()
	return buffers.CharProperty(m, b, b.Clip(pos-1), property), buffers.CharProperty(m, b, pos, property)
}

// fieldEdge returns an end of the field at pos. Between two fields that is the one
// that inserted text would join or, with escape, the one that lies ahead.
func (d direction) fieldEdge(m *vm.Machine, pos int, escape bool, limit int) int {
	b := m.Buffer()
	behind, ahead := around(m, pos, symField)
	if d == backward {
		behind, ahead = ahead, behind
	}
	if !escape {
		// Amid a field to which nothing sticks, there is no edge all the same.
		if own := posProperty(m, b, pos, symField); own != ahead && (own.IsTrue() || own == behind) {
			return pos
		}
	} else if ahead == symBoundary {
		pos = d.charChange(m, b, pos, symField, limit)
	}
	return d.charChange(m, b, pos, symField, limit)
}

func (d direction) findFieldEdge(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	pos, err := checkAccessible(m, a[0])
	limit, limitErr := buffers.PositionOr(a[2], d.pick(m.Buffer().Min(), m.Buffer().Max()))
	if err = cmp.Or(err, limitErr); err != nil {
		return lisp.Nil, err
	}
	return lisp.Int(d.fieldEdge(m, pos, a[1].IsTrue(), limit)), nil
}

func ofField(name string, body func(m *vm.Machine, from, to int) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		pos, err := checkAccessible(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, backward.fieldEdge(m, pos, false, m.Buffer().Min()), forward.fieldEdge(m, pos, false, m.Buffer().Max()))
	})
}

func touchesField(m *vm.Machine, pos int) bool {
	before, after := around(m, pos, symField)
	return before.IsTrue() || after.IsTrue()
}

// constrain returns the position nearest to goal that is in the field of pos.
func constrain(m *vm.Machine, goal, pos int, escape, onlyInLine bool) int {
	b := m.Buffer()
	if goal == pos || !b.HasProperties() && !b.HasOverlays() || m.Value(symIgnoreFields).IsTrue() ||
		!touchesField(m, goal) && !touchesField(m, pos) {
		return goal
	}
	edge := direction(goal > pos).fieldEdge(m, pos, escape, goal)
	if onlyInLine && b.IndexByte(b.Offset(min(edge, goal)), b.Offset(max(edge, goal)), '\n') >= 0 {
		return goal
	}
	return edge
}

func constrainToField(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	b := m.Buffer()
	goal, goalErr := buffers.PositionOr(a[0], b.Point())
	pos, err := buffers.Position(a[1])
	if err = cmp.Or(goalErr, err); err != nil || goal == pos || m.Value(symIgnoreFields).IsTrue() {
		return lisp.Int(goal), err
	}
	for _, each := range [...]int{goal, pos} {
		if each != b.Clip(each) {
			return lisp.Nil, lisp.OutOfRange(lisp.Int(each))
		}
	}
	if free := a[4]; free.IsTrue() {
		if before, after := around(m, pos, free); posProperty(m, b, pos, free).IsTrue() || pos > b.Min() && before.IsTrue() && after.IsTrue() {
			return lisp.Int(goal), nil
		}
	}
	if goal = constrain(m, goal, pos, a[2].IsTrue(), a[3].IsTrue()); a[0].IsNil() {
		b.SetPoint(m.Heap, goal)
	}
	return lisp.Int(goal), nil
}

// lineEdge returns an end of the n'th line, counting that of point as the first.
func (d direction) lineEdge(m *vm.Machine, n int) int {
	b := m.Buffer()
	if d == forward {
		return constrain(m, buffers.LineEnd(b, b.Point(), n-1), b.Point(), false, true)
	}
	return constrain(m, buffers.LineStart(b, b.Point(), n-1), b.Point(), n != 1, true)
}

func (d direction) moveToLineEdge(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	n := 1
	if a[0].IsTrue() {
		n, err = lisp.CheckFixnum(a[0])
	}
	for b := m.Buffer(); err == nil; n = 1 {
		edge := d.lineEdge(m, n)
		if err = buffers.MovePoint(m, edge); d != forward || b.Point() <= edge {
			break
		}
		// Intangible text has carried point beyond the end.
		if b.CharAt(b.Point()-1) == '\n' {
			return lisp.Nil, cmp.Or(err, buffers.MovePoint(m, b.Point()-1))
		}
	}
	return lisp.Nil, err
}
