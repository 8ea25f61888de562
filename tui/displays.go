package tui

import (
	"fmt"

	"elcdbg/internal/debug/view"
)

func displaysTable(s *scene, width int) table {
	return table{
		title: "Displays", length: len(s.Displays), hints: []hint{{"enter", "inspect"}, {"x", "remove"}, {"W", "blame"}},
		blame: func(m *model, i int) { m.ask("blame " + s.Displays[i].Expr) },
		row: func(i int) row {
			d := s.Displays[i]
			value := choose(d.Failed, span{d.Value, faint}, valueSpan(d.Value, d.Changed))
			return join(row{{fmt.Sprint(d.ID), faint}, changeMark(d.Changed)}, row{{d.Expr, accent}}.cut(width/2),
				row{{choose(d.Failed, " fails: ", " = "), faint}, value})
		},
		open: func(m *model, i int) {
			m.inspect(s.Displays[i].Expr, view.Ref{Area: view.InExpr, Text: s.Displays[i].Expr})
		},
		key: func(m *model, i int, key string) bool {
			if key == "x" {
				m.execute(fmt.Sprint("undisplay ", s.Displays[i].ID))
			}
			return key == "x"
		},
	}
}
