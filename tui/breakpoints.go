package tui

import (
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

func breakpointsTable(s *scene, width int) table {
	list := s.Breakpoints
	flip := func(m *model, i int) {
		m.execute(fmt.Sprint(choose(list[i].Disabled, "enable ", "disable "), list[i].ID))
	}
	return table{
		title: "Breakpoints", empty: "none; a adds one, and so do b and o in the code", length: len(list),
		hints:  []hint{{"space", "on or off"}, {"d", "delete"}, {"a", "add"}, {"enter", "show the code"}},
		toggle: flip,
		row: func(i int) row {
			b := list[i]
			r := row{
				breakMark(choose(b.Disabled, view.MarkDisabled, view.MarkEnabled)), gap, {number(b.ID, list[len(list)-1].ID), faint}, gap,
				{b.Spec.String(), choose(b.Disabled, faint, plain)},
				{when(b.Once, ", once") + when(b.Log, ", logging") + when(b.Disabled, ", off"), faint},
				{when(b.Warning != "", "  ! "+b.Warning), warning},
			}
			return spread(r, row{{when(b.Hits > 0, "hit "+grouped(b.Hits)+"×"), faint}}, width)
		},
		caption: func(i int) row { return row{{list[i].Warning, warning}} },
		open: func(m *model, i int) {
			if b := list[i]; b.Kind == breakpoints.Entry || b.Kind == breakpoints.Address {
				m.visit(b.Name, b.PC, m.complain)
			} else {
				m.say(faint, "this breakpoint has no one instruction")
			}
		},
		key: func(m *model, i int, key string) bool {
			switch {
			case key == "a":
				m.openCommandPrompt("break ")
			case !slices.Contains([]string{" ", "d", "x", "delete"}, key):
				return false
			case len(list) == 0:
			case key == " ":
				flip(m, i)
			default:
				m.execute(fmt.Sprint("delete ", list[i].ID))
			}
			return true
		},
	}
}

func placeSpec(function string, pc int) breakpoints.Spec {
	return breakpoints.Spec{Kind: choose(pc == 0, breakpoints.Entry, breakpoints.Address), Name: function, PC: pc}
}

func (m *model) toggleAt(function string, pc int) { m.toggle(placeSpec(function, pc), nil) }

// toggleOpcode acts on the opcode at the code's cursor. Outside the file, where a
// plain opcode breakpoint would not fire, it covers the function on show.
func (m *model) toggleOpcode() {
	code := m.scene.code()
	line, ok := m.lineAtCursor()
	if !ok {
		m.say(faint, noInstruction)
		return
	}
	m.toggle(breakpoints.Spec{Kind: breakpoints.Opcode, Name: line.Op, In: when(code.Foreign, code.Name)}, nil)
}

func (m *model) toggle(spec breakpoints.Spec, then func()) {
	var set bool
	m.do(func(s *session.Session) (err error) {
		set, err = s.Toggle(spec)
		return err
	}, func() {
		m.say(plain, "%s %s", choose(set, "breakpoint set at", "breakpoint removed from"), spec)
		if then != nil {
			then()
		}
	})
}
