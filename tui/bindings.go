package tui

import (
	"fmt"

	"elcdbg/internal/debug/view"
)

// bindingsTable lists dynamic bindings and pending cleanups, and then handlers.
func bindingsTable(s *scene, width int) table {
	n := len(s.Bindings)
	return table{
		title: "Bindings", empty: "none", length: n + len(s.Handlers),
		hints: []hint{{"enter", "inspect"}, {"w", "origin"}, {"W", "blame"}},
		blame: func(m *model, i int) { m.blamePart(view.Ref{Area: view.InBinding, Index: i}) },
		row: func(i int) row {
			if i < n {
				return bindingRow(s.Bindings[i], width)
			}
			h := s.Handlers[i-n]
			target := when(h.Frame != "", " → "+h.Frame) + when(h.Target >= 0, fmt.Sprint("+", h.Target))
			return row{{h.Kind, flow}, gap, {h.Tag, plain}, {target, faint}}
		},
		open: func(m *model, i int) {
			if i < n {
				m.inspect(s.Bindings[i].Name, view.Ref{Area: view.InBinding, Index: i})
			} else if h := s.Handlers[i-n]; h.Target >= 0 {
				m.visit(h.Frame, h.Target, m.complain)
			}
		},
		origin: func(i int) string {
			if i < n && s.Bindings[i].Kind == view.Variable {
				return s.Bindings[i].Name
			}
			return ""
		},
	}
}

func bindingRow(b view.Binding, width int) row {
	mark := span{when(b.Changed, "*"), changed}
	if b.Kind == view.Cleanup {
		return row{mark, {b.Name, flow}, gap, {b.Value, faint}}
	}
	was := row{{" (was " + choose(b.Shadows == view.Void, "void", b.Shadows) + ")", faint}, {when(b.Buffer != "", " in "+b.Buffer), faint}}
	value := row{gap, valueSpan(b.Value, b.Changed)}
	// A long name must leave room for the value, and that for the one it shadows.
	name := row{mark, {b.Name, accent}}.cut(max(width/2, width-value.width()-was.width()))
	room := width - name.width()
	return join(name, value.cut(max(room*2/3, room-was.width())), was)
}
