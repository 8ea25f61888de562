package tui

import (
	"cmp"
	"slices"
	"strings"

	"elcdbg/internal/debug/view"
)

func constantsTable(s *scene, width int) table {
	t := table{title: "Constants", empty: "none", hints: []hint{{"enter", "follow"}}}
	code := s.code()
	if code == nil {
		return t
	}
	t.length = len(code.Constants)
	t.anchor = slices.IndexFunc(code.Constants, func(c view.Constant) bool { return c.InUse })
	// Between uses, the view waits at the constant that the code needs next.
	for i := max(0, code.Current); t.anchor < 0 && i < len(code.Lines); i++ {
		t.anchor = code.Lines[i].Constant
	}
	t.row = func(i int) row {
		c := code.Constants[i]
		value := choose(c.InUse, span{c.Value, good}, valueSpan(c.Value, false))
		r := row{{number(i, t.length-1), faint}, {choose(c.InUse, " ▸ ", "   "), good}, value}
		remark := strings.TrimSpace("captured " + c.Name)
		if r.width()+1+cells(remark) > width {
			remark = cmp.Or(c.Name, "capt.")
		}
		return spread(r, row{{when(c.Captured, remark), faint}}, width)
	}
	t.open = func(m *model, i int) { m.followConstant(code, i) }
	return t
}
