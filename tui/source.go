package tui

import (
	"cmp"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// sourceTable shows the file that the code on show was compiled from, with the
// form of the next instruction marked.
func sourceTable(s *scene, width int) table {
	code := s.code()
	if code == nil || code.Source == nil {
		return table{title: "Source", empty: "no byte-code is running"}
	}
	source := code.Source
	if source.Problem != "" {
		t := textTable("Source", wrap(source.Problem, warning, width))
		t.detail = source.File
		return t
	}
	var form view.Span
	if code.Current >= 0 {
		form = cmp.Or(s.Stop.Form, code.Lines[code.Current].Form)
	}
	spec := func(i int) breakpoints.Spec {
		return breakpoints.Spec{Kind: breakpoints.Line, Name: source.File, Line: i + 1}
	}
	indent := choose(width < 72, sharedIndent(source.Lines, form.Line), 0)
	return table{
		title: "Source", detail: source.File, length: len(source.Lines), anchor: cmp.Or(form.Line, firstLine(code)) - 1,
		hints: []hint{{"b", "break"}, {"t", "run to here"}, {"enter", "its code"}},
		row: func(i int) row {
			line := i + 1
			pointer := choose(line == form.Line, "▶", choose(form.Line < line && line <= form.EndLine, "┆", " "))
			margin := row{breakMark(source.Breakpoints[line]), {pointer, good}, {number(line, len(source.Lines)), faint}, gap}
			return join(margin, sourceText(source.Lines[i], line, form, indent, width-margin.width()))
		},
		toggle: func(m *model, i int) { m.toggle(spec(i), nil) },
		runTo:  func(m *model, i int) { m.runOnceTo(spec(i)) },
		open:   func(m *model, i int) { m.showCodeOf(code, i+1) },
	}
}

// firstLine returns that of the source of some code.
func firstLine(code *view.Code) (line int) {
	for _, l := range code.Lines {
		if l.Form.Line > 0 && (line == 0 || l.Form.Line < line) {
			line = l.Form.Line
		}
	}
	return line
}

func indentOf(text string) int { return len(text) - len(strings.TrimLeft(text, " ")) }

// sharedIndent returns that of the lines around one, which a narrow pane has no room for.
func sharedIndent(lines []string, line int) int {
	const around = 3
	indent := -1
	for _, text := range lines[max(0, line-1-around):min(len(lines), line+around)] {
		if text = safetext.Expanded(text, 0); indentOf(text) < len(text) && (indent < 0 || indentOf(text) < indent) {
			indent = indentOf(text)
		}
	}
	return max(0, indent)
}

// sourceText marks the part of a form that is on its first line, and keeps the
// start of it in view. It leaves out some indentation.
func sourceText(text string, line int, form view.Span, indent, width int) row {
	dedent := func(text string) string { return text[min(indent, indentOf(text)):] }
	if line != form.Line {
		return row{{dedent(safetext.Expanded(text, 0)), plain}}
	}
	runes := []rune(text)
	from, to := min(form.Column, len(runes)), len(runes)
	if form.EndLine == line {
		to = min(form.EndColumn, to)
	}
	var r row
	for i, part := range [][]rune{runes[:from], runes[from:to], runes[to:]} {
		r = append(r, span{safetext.Expanded(string(part), r.width()), choose(i == 1, marked, plain)})
	}
	r[0].text = dedent(r[0].text)
	return r.from(r[:1].width() + min(r[1:2].width(), width/2) + 1 - width)
}

// showCodeOf puts the code's cursor on the first instruction of a source line.
func (m *model) showCodeOf(code *view.Code, line int) {
	i := slices.IndexFunc(code.Lines, func(l view.Line) bool { return l.Form.Line == line })
	if i < 0 {
		m.say(faint, "%s has no instruction from line %d", code.Name, line)
		return
	}
	m.focus, m.zoomed = m.panes.code, false
	m.panes.code.moveTo(rowAt(code, code.Lines[i].PC))
}

// toggleSource switches source maps on, and from then on hides and shows their panes.
func (m *model) toggleSource() {
	if m.scene.Mapping && m.panes.source.Hidden {
		m.panes.hideSource = false
		m.setHidden(m.panes.source, false)
		return
	} else if m.scene.Mapping {
		m.panes.hideSource = !m.panes.hideSource
		return
	}
	m.do((*session.Session).UseSource, func() { m.panes.source.homing = true })
}
