package tui

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
)

const (
	wheelRows = 3
	// marginWidth is the cells at a pane's left edge in which a click sets a breakpoint.
	marginWidth = 4
)

func (m *model) mouse(msg tea.MouseMsg) {
	if m.scene == nil {
		return
	}
	if bar, ok := m.timelineBox(); ok && bar.holds(msg.X, msg.Y) && msg.Button == tea.MouseButtonLeft && m.prompt == nil {
		m.messages = nil
		m.execute(fmt.Sprint("goto ", m.scene.Progress.Furthest*int64(msg.X-bar.x)/int64(bar.width-1)))
		return
	}
	i := slices.IndexFunc(m.visible, func(p *pane) bool { return p.box.holds(msg.X, msg.Y) })
	if i < 0 {
		return
	}
	switch p := m.visible[i]; {
	case msg.Button == tea.MouseButtonWheelUp:
		p.scroll(-min(wheelRows, p.rows()))
	case msg.Button == tea.MouseButtonWheelDown:
		p.scroll(min(wheelRows, p.rows()))
	case msg.Button == tea.MouseButtonLeft && (m.prompt == nil || m.prompt.overList):
		m.prompt = nil
		m.click(p, msg.X-p.box.x, msg.Y-p.box.y-1)
	}
}

// click selects a row. A second click opens it.
func (m *model) click(p *pane, x, y int) {
	i := p.top + y
	again := p == m.active() && i == p.cursor
	if m.messages = nil; len(m.pages) == 0 {
		m.focus = p
	}
	if y < 0 || y >= p.rows() || i >= p.length {
		return
	}
	// The rows stay under the pointer.
	p.cursor, p.scrolled = i, true
	switch {
	case x < marginWidth && p.toggle != nil:
		p.toggle(m, i)
	case p.click != nil:
		p.click(m, i)
	case again && p.open != nil:
		p.open(m, i)
	}
}
