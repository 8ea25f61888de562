package tui

import (
	"strings"

	"elcdbg/internal/debug/session"
)

// stagesTable shows the code on show after each stage of the compiler.
func stagesTable(s *scene, _ int) table {
	code := s.code()
	if code == nil {
		return table{title: "Stages", empty: "no byte-code is running"}
	}
	lines := s.Stages[code.Name]
	return table{
		title: "Stages", detail: code.Name, empty: "I takes it through the compiler", length: len(lines),
		hints: []hint{{"enter", "next stage"}, {"I", "hide"}},
		row: func(i int) row {
			if heading, ok := strings.CutPrefix(lines[i], ";;; "); ok {
				return row{{heading, accent}}
			}
			return row{{lines[i], choose(strings.HasPrefix(lines[i], ";;"), faint, plain)}}
		},
		open: func(m *model, i int) {
			for i = (i + 1) % len(lines); !strings.HasPrefix(lines[i], ";;; "); {
				i = (i + 1) % len(lines)
			}
			m.panes.stages.moveTo(i)
			m.panes.stages.top, m.panes.stages.scrolled = i, true
		},
	}
}

// toggleStages hides the stages of the code on show if they are in view, and else gets them.
func (m *model) toggleStages() {
	name := ""
	if code := m.scene.code(); code != nil {
		name = code.Name
	}
	if m.panes.showStages && (name == "" || m.scene.Stages[name] != nil) {
		m.panes.showStages, m.focus = false, m.panes.code
		return
	}
	m.do(func(s *session.Session) error {
		_, err := s.Stages(name)
		return err
	}, func() {
		m.panes.stages.Hidden = false
		m.panes.showStages, m.panes.stages.homing, m.focus = true, true, m.panes.stages
	})
}
