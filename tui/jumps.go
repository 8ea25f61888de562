package tui

import (
	"fmt"
	"slices"

	"elcdbg/internal/debug/view"
)

// jumpsTable lists each way to each label, and how often it was taken.
func jumpsTable(s *scene, width int) table {
	t := table{title: "Jumps", empty: "none", hints: []hint{{"enter", "go to the target"}, {"b", "break there"}}}
	code := s.code()
	if code == nil || len(code.Jumps) == 0 {
		return t
	}
	jumps, lastPC := code.Jumps, code.Lines[len(code.Lines)-1].PC
	labels := widest(jumps, 6, func(j view.Jump) string { return j.Label })
	t.length, t.anchor = len(jumps), nearestJump(code)
	t.row = func(i int) row {
		j := jumps[i]
		r := join(row{{choose(j.Next, "▸", " "), good}}, column(span{j.Label, choose(j.Next, good, flow)}, labels),
			row{{when(width >= 34, "pc "), faint}, {number(j.To, lastPC), plain}, {choose(width >= 34, " from ", " ← "), faint}, {number(j.From, lastPC), plain}})
		switch {
		case j.Key != "":
			r = append(r, gap, valueSpan(j.Key, false))
		case j.Via == "pushcatch" || j.Via == "pushconditioncase":
			r = append(r, span{" handler", faint})
		case width >= 48:
			r = append(r, span{" " + j.Via, faint})
		}
		return spread(r, row{{fmt.Sprintf("%s%s×", when(width >= 34, "taken "), grouped(j.Taken)), choose(j.Taken > 0, plain, faint)}}, width)
	}
	t.open = func(m *model, i int) {
		m.focus = m.panes.code
		m.focus.moveTo(rowAt(code, jumps[i].To))
	}
	t.toggle = func(m *model, i int) { m.toggleAt(code.Name, jumps[i].To) }
	return t
}

// nearestJump returns the jump that is about to be taken, or else the next in the code.
func nearestJump(code *view.Code) int {
	best := slices.IndexFunc(code.Jumps, func(j view.Jump) bool { return j.Next })
	if best >= 0 || code.Current < 0 {
		return best
	}
	for i, j := range code.Jumps {
		if j.From >= code.Lines[code.Current].PC && (best < 0 || j.From < code.Jumps[best].From) {
			best = i
		}
	}
	return choose(best < 0, len(code.Jumps)-1, best)
}
