package tui

import (
	"fmt"
	"slices"
)

// panes are those of the main view.
type panes struct {
	code, stack, frames, constants, bindings, jumps *pane
	displays, buffer, output, log, breakpoints      *pane
	source, locals, stages, moments                 *pane

	answer                 *answer // that moments shows, or nil
	hideSource, showStages bool
	// printed says that the run has had output, so that going back moves no border.
	printed bool
}

func newPanes() *panes {
	named := func(name string, build func(*scene, int) table) *pane {
		p := newPane(build)
		p.name = name
		return p
	}
	p := &panes{
		code: named("Code", codeTable), stack: named("Stack", stackTable), frames: named("Frames", framesTable),
		constants: named("Constants", constantsTable), bindings: named("Bindings", bindingsTable), jumps: named("Jumps", jumpsTable),
		displays: named("Displays", displaysTable), output: named("Output", outputTable),
		log: named("Log", logTable), breakpoints: named("Breakpoints", breakpointsTable),
		source: named("Source", sourceTable), locals: named("Locals", localsTable), stages: named("Stages", stagesTable),
	}
	p.buffer = named("Buffer", (&bufferView{panes: p}).table)
	p.moments = named("Moments", func(s *scene, width int) table { return p.answer.table(s, width) })
	return p
}

// all lists the panes in the order that tab visits them.
func (p *panes) all() []*pane {
	return []*pane{
		p.code, p.stages, p.source, p.stack, p.locals, p.displays, p.frames, p.constants, p.bindings, p.jumps,
		p.buffer, p.output, p.log, p.breakpoints, p.moments,
	}
}

// followCode sends home the panes that describe the code on show.
func (p *panes) followCode() { p.constants.homing, p.jumps.homing, p.source.homing = true, true, true }

// present lists the panes that have a reason to be there, and that the user has not hidden.
func (p *panes) present(s *scene) []*pane {
	return slices.DeleteFunc(p.all(), func(one *pane) bool { return one.Hidden || !p.hasReason(one, s) })
}

func (p *panes) hasReason(one *pane, s *scene) bool {
	switch one {
	case p.code:
		return true
	case p.stages:
		return p.showStages
	case p.displays:
		return len(s.Displays) > 0
	case p.buffer:
		return s.Buffer != nil
	case p.output:
		return p.printed
	case p.log:
		return len(s.log) > 0
	case p.breakpoints:
		return len(s.Breakpoints) > 0
	case p.moments:
		return p.answer != nil && (!p.answer.unasked || s.hasEnded())
	case p.source, p.locals:
		return s.Mapping && !p.hideSource && !s.hasEnded()
	}
	return !s.hasEnded()
}

// isEmpty reports whether a pane has nothing to show. The stack is never so for long.
func (p *panes) isEmpty(one *pane, s *scene) bool {
	switch code := s.code(); one {
	case p.constants:
		return code == nil || len(code.Constants) == 0
	case p.jumps:
		return code == nil || len(code.Jumps) == 0
	case p.bindings:
		return len(s.Bindings)+len(s.Handlers) == 0
	case p.locals:
		return len(s.Locals) == 0
	case p.output:
		return s.Output == ""
	case p.buffer:
		return s.Buffer.Size == 0
	}
	return false
}

// hidePane hides the one with the focus.
func (m *model) hidePane() {
	if len(m.pages) > 0 {
		m.say(faint, "esc closes this")
	} else if p := m.focus; m.setHidden(p, true) {
		m.zoomed = false
		m.say(plain, "%s is hidden; P brings it back", p.name)
	}
}

func (m *model) setHidden(p *pane, hidden bool) (done bool) {
	if p == m.panes.code {
		m.say(faint, "the code cannot be hidden; - and < make it smaller")
		return false
	}
	p.Hidden = hidden
	m.saveSettings()
	return true
}

// resizePane changes the one with the focus by some rows or columns, as far as there is room.
func (m *model) resizePane(across bool, cells int) {
	p := m.focus
	growth, from := choose(across, &p.Wider, &p.Taller), p.box
	for range min(max(cells, -cells), mostGrowth) {
		before := p.box
		*growth += choose(cells > 0, 1, -1)
		if m.arrange(); p.box == before {
			*growth -= choose(cells > 0, 1, -1)
			break
		}
	}
	if p.box == from {
		m.say(faint, "the pane cannot be made %s here", choose(cells > 0, "larger", "smaller"))
	} else {
		m.saveSettings()
	}
}

func (m *model) resetPanes() {
	for _, p := range m.panes.all() {
		p.paneSettings = paneSettings{}
	}
	m.saveSettings()
}

// table lists the panes, for the user to choose among.
func (p *panes) table(s *scene, width int) table {
	all := p.all()
	flip := func(m *model, i int) { m.setHidden(all[i], !all[i].Hidden) }
	return table{
		title: "Panes", length: len(all), hints: []hint{{"space", "show or hide"}, {"=", "reset all"}}, open: flip,
		row: func(i int) row {
			one := all[i]
			return row{
				{choose(one.Hidden, "[ ] ", "[x] "), accent}, {fmt.Sprintf("%-12s", one.name), choose(one.Hidden, faint, plain)},
				{when(one.Taller != 0, fmt.Sprintf(" %+d rows", one.Taller)) + when(one.Wider != 0, fmt.Sprintf(" %+d columns", one.Wider)), plain},
				{when(!p.hasReason(one, s), " has nothing to show now"), faint},
			}.cut(width)
		},
		key: func(m *model, i int, key string) bool {
			if key == " " {
				flip(m, i)
			}
			return key == " "
		},
	}
}
