package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// ask runs a question that goes somewhere. The code gets the focus, so that the same key follows the chain.
func (m *model) ask(line string) {
	m.focus, m.zoomed = m.panes.code, false
	m.execute(line)
}

// origin asks about the value at the cursor, or else the top of the stack. After
// the end, that is the last value that byte-code returned.
func (m *model) origin() {
	p, what := m.active(), ""
	if p.origin != nil && p.length > 0 {
		what = p.origin(p.cursor)
	}
	if m.scene.Stop.Reason == view.Finished {
		m.queue = slices.Insert(m.queue, 0, tea.Msg(lineMsg("origin")))
		m.ask("back")
	} else {
		m.ask("origin " + what)
	}
}

// blame asks about what the cursor is on, or else goes further back, or else has the user say.
func (m *model) blame() {
	switch p := m.active(); {
	case p.blame != nil && p.length > 0:
		p.blame(m, max(0, p.cursor))
	case m.scene.Blaming:
		m.ask("blame")
	default:
		line, _ := m.lineAtCursor()
		m.openCommandPrompt("blame " + when(p == m.panes.code && strings.HasPrefix(line.Op, "var"), line.Operand))
	}
}

// blamePart goes to the last change of a value. If there is none, the view stays as it is.
func (m *model) blamePart(ref view.Ref) {
	from := m.scene.Progress.Clock
	m.do(func(s *session.Session) error { return s.BlamePart(ref) }, func() {
		if m.scene.Progress.Clock == from && len(m.pages) > 0 {
			m.say(warning, "%s", strings.Join(m.scene.Stop.Notes, "; "))
			return
		}
		m.focus, m.zoomed = m.panes.code, false
		m.moved()
	})
}
