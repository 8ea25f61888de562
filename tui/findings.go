package tui

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

func findingSpan(f view.Finding, text string) span {
	if f.Severity == "error" {
		return span{"✖ " + text, bad}
	}
	return span{"! " + text, warning}
}

// findingMark is the gutter of a listing that has findings.
func findingMark(list []view.Finding) row {
	if len(list) == 0 {
		return row{gap}
	}
	mark := findingSpan(list[0], "")
	return row{{string([]rune(mark.text)[0]), mark.style}}
}

// findingRemark names the first of some findings, and counts the others.
func findingRemark(list []view.Finding) row {
	if len(list) == 0 {
		return nil
	}
	return row{findingSpan(list[0], list[0].Rule+when(len(list) > 1, fmt.Sprint(" +", len(list)-1)))}
}

// findingsAtCursor spells out those of the instruction at the code's cursor.
func (m *model) findingsAtCursor(width int) (rows []row) {
	if line, ok := m.lineAtCursor(); ok {
		for _, f := range line.Findings {
			s := findingSpan(f, f.Message)
			rows = append(rows, wrap(s.text, s.style, width)...)
		}
	}
	return rows
}

// sayFindings tells of those about the whole file.
func (m *model) sayFindings() {
	for _, f := range m.scene.Findings {
		m.messages = append(m.messages, findingSpan(f, f.Message))
	}
}

// A checkedMsg says that a check has ended since the scene was made.
type checkedMsg struct{}

func (m *model) awaitFindings() {
	if done := m.scene.checking; done != nil && done != m.awaited {
		m.awaited = done
		m.cmds = append(m.cmds, func() tea.Msg { <-done; return checkedMsg{} })
	}
}

func (m *model) showLateFindings() {
	if m.picking() {
		m.picker.previewed = ""
	}
	m.do(func(*session.Session) error { return nil }, m.sayFindings)
}
