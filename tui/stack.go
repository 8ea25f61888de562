package tui

import (
	"fmt"

	"elcdbg/internal/debug/view"
)

// stackTable has the top of the stack first.
func stackTable(s *scene, width int) table {
	top := len(s.Stack) - 1
	names := widest(s.Stack, width/3, func(slot view.Slot) string { return slot.Name })
	return table{
		title: "Stack", empty: "empty", length: len(s.Stack),
		hints: []hint{{"enter", "inspect"}, {"w", "origin"}, {"W", "blame"}},
		blame: func(m *model, i int) { m.blamePart(view.Ref{Area: view.InStack, Index: top - i}) },
		row: func(i int) row {
			slot := s.Stack[top-i]
			r := join(row{{number(top-i, top), faint}, changeMark(slot.Changed), {choose(slot.Role != "", "▸ ", "  "), good}},
				column(span{slot.Name, accent}, choose(slot.Name == "" && names > width/5, 0, names)), row{valueSpan(slot.Value, slot.Changed)})
			r = append(r, span{when(slot.Boxed, " boxed"), faint})
			return spread(r, row{{when(slot.Role != "", "← "+slot.Role), faint}}, width)
		},
		open: func(m *model, i int) {
			m.inspect(fmt.Sprint("$", top-i), view.Ref{Area: view.InStack, Index: top - i})
		},
		origin: func(i int) string { return fmt.Sprint("$", top-i) },
	}
}
