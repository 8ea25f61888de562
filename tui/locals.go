package tui

import "elcdbg/internal/debug/view"

// localsTable has the lexical variables of the frame, the innermost last.
func localsTable(s *scene, width int) table {
	names := widest(s.Locals, width/3, func(l view.Local) string { return l.Name })
	return table{
		title: "Locals", empty: "none", length: len(s.Locals), anchor: len(s.Locals) - 1,
		hints:  []hint{{"enter", "inspect"}, {"w", "origin"}, {"W", "blame"}},
		origin: func(i int) string { return s.Locals[i].Name },
		blame:  func(m *model, i int) { m.ask("blame " + s.Locals[i].Name) },
		row: func(i int) row {
			l := s.Locals[i]
			value := choose(l.Value == view.Unavailable, span{l.Value, faint}, valueSpan(l.Value, false))
			return spread(append(column(span{l.Name, accent}, names), value), row{{l.Place, faint}}, width)
		},
		open: func(m *model, i int) {
			m.inspect(s.Locals[i].Name, view.Ref{Area: view.InExpr, Text: s.Locals[i].Name})
		},
	}
}
