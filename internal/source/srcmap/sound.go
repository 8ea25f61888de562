package srcmap

import (
	"slices"

	"elcdbg/vm/lisp"
)

func textOf(v lisp.Value) string {
	if !v.IsString() {
		return ""
	}
	return v.Str().String()
}

// isSound reports whether each number of a map is in range, as that of a stranger's saved
// run need not be.
func (m *Map) isSound() bool {
	for i, v := range m.variables {
		if min(v.outer, v.alias) < 0 || max(v.outer, v.alias) > i {
			return false
		}
	}
	outside := func(e extent) bool { return e.start < 0 || e.end < e.start || m.lineAt(e.end) > len(m.Lines)+1 }
	misplaced := func(places []place, slots int) bool {
		return slices.ContainsFunc(places, func(p place) bool {
			return p.variable < 1 || p.variable > len(m.variables) || p.index < 0 || p.index >= slots
		})
	}
	const anySlot = 1 << 30
	for f, code := range m.codes {
		if misplaced(code.arguments, anySlot) || misplaced(code.constants, len(f.Constants)) || slices.ContainsFunc(code.rows, func(r row) bool {
			return outside(r.form) || r.scope < 0 || r.scope > len(m.variables) || misplaced(r.places, anySlot)
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(m.forms, outside)
}
