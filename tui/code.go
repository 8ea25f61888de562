package tui

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/debug/view"
)

func codeTable(s *scene, width int) table {
	code := s.code()
	if code == nil {
		return noCodeTable(s, width)
	}
	t := listing(code, width)
	t.open = func(m *model, i int) { m.follow(code, instructionIn(code, i)) }
	t.runTo = func(m *model, i int) { m.runTo(code, instructionIn(code, i).PC) }
	t.toggle = func(m *model, i int) { m.toggleAt(code.Name, instructionIn(code, i).PC) }
	t.instruction = func(i int) view.Line { return instructionIn(code, i) }
	t.hints = []hint{{"b", "break"}, {"t", "run to here"}, {"enter", "follow"}}
	if s.browsed != nil {
		t.detail += " · not running"
	} else if s.Selected > 0 && s.Frames[s.Selected].Kind == view.Compiled && slices.ContainsFunc(s.Frames[:s.Selected], isCompiled) {
		t.detail += fmt.Sprint(" · frame ", s.Selected)
	}
	return t
}

func isCompiled(f view.Frame) bool { return f.Kind == view.Compiled }

// listing shows instructions with their marks, counts, jump arrows and labels.
func listing(code *view.Code, width int) table {
	if code.Limple != nil && len(code.Lines) > 0 {
		return limpleListing(code, width)
	}
	var links []link
	for _, jump := range code.Jumps {
		links = append(links, link{lineAt(code, jump.From), lineAt(code, jump.To), jump.Next})
	}
	arrows := newArrows(links, min(8, width/11))
	labels := widest(code.Lines, 6, func(l view.Line) string { return l.Label })
	ops := widest(code.Lines, choose(width < 56, 11, 20), func(l view.Line) string { return when(l.Operand != "", l.Op) })
	counts := widest(code.Lines, choose(code.Counted, 12, 0), countText)
	faulty := slices.ContainsFunc(code.Lines, func(l view.Line) bool { return len(l.Findings) > 0 })
	return table{
		title: code.Name, detail: code.Signature, empty: "no instructions",
		length: len(code.Lines), anchor: code.Current, lit: code.Current >= 0,
		row: func(i int) row {
			line := code.Lines[i]
			r := row{breakMark(line.Breakpoint), {choose(i == code.Current, "▶", " "), good}}
			r = join(r, choose(faulty, findingMark(line.Findings), nil))
			if code.Counted {
				r = append(r, span{spaces(counts-cells(countText(line))) + countText(line) + " ", warning})
			}
			r = join(r, arrows.row(i), row{{number(line.PC, code.Lines[len(code.Lines)-1].PC), faint}, gap})
			if width >= 56 {
				r = join(r, column(span{line.Label, flow}, labels))
			}
			text := row{{line.Op + spaces(ops-len(line.Op)), opStyle(line)}, gap, valueSpan(line.Operand, false)}
			if len(line.Targets) > 0 {
				text[2] = span{line.Operand + when(len(line.Targets) == 1, fmt.Sprintf(" (%d)", line.Targets[0])), flow}
			}
			text = append(text, span{when(line.Variable != "", when(line.Operand != "", " ")+line.Variable), faint})
			r = join(r, choose(code.Counted && line.Count == 0, text.in(faint), text))
			if remark := findingRemark(line.Findings); r.width()+remark.width() < width {
				return spread(r, remark, width)
			}
			return r
		},
	}
}

// countText has a dash for code that never ran.
func countText(line view.Line) string {
	return choose(line.Count == 0, "-", grouped(line.Count)+"×")
}

func breakMark(mark view.Mark) span {
	return span{[]string{view.Unmarked: " ", view.MarkDisabled: "○", view.MarkEnabled: "●"}[mark], bad}
}

func opStyle(line view.Line) style {
	switch {
	case len(line.Targets) > 0:
		return flow
	case line.Op == "call" || line.Op == "return":
		return accent
	}
	return plain
}

// lineAtCursor returns the instruction at the code's cursor, if one is on show.
func (m *model) lineAtCursor() (view.Line, bool) {
	p := m.panes.code
	if p.instruction == nil || p.cursor < 0 || p.cursor >= p.length || len(m.pages) > 0 {
		return view.Line{}, false
	}
	return p.instruction(p.cursor), true
}

// lineAt returns the index of the instruction at a pc.
func lineAt(code *view.Code, pc int) int {
	i, _ := slices.BinarySearchFunc(code.Lines, pc, func(l view.Line, pc int) int { return l.PC - pc })
	return i
}

// noCodeTable fills the code pane while no byte-code is running: with the result,
// or with why there is none to show.
func noCodeTable(s *scene, width int) table {
	var rows []row
	add := func(text string, look style) { rows = append(append(rows, wrap(text, look, width)...), nil) }
	title, stop := "Code", s.Stop
	switch {
	case len(s.Frames) > 0:
		f := s.Frames[s.Selected]
		title = f.Name
		add(choose(f.Kind == view.Primitive, "This is a primitive", "This function is interpreted")+
			", so it has no byte-code. The stack shows its arguments.", plain)
		add("u and d select another frame.", faint)
	case stop.Reason == view.Ready:
		add("Nothing is running.", plain)
		add("p picks a function to call, and :call EXPR evaluates anything.", faint)
	default:
		title = choose(stop.Loading, "Loading", "Result")
		if !stop.Loading {
			rows = shorten(wrap(s.Expr, plain, width), 2, width)
		}
		if value, ok := strings.CutPrefix(stop.Summary, "finished: "); ok {
			for i, r := range valueRows(value, width-2) {
				rows = append(rows, join(row{{choose(i == 0, "⇒ ", "  "), good}}, r.in(good)))
			}
			rows = append(rows, nil)
		} else {
			add(stop.Summary, choose(isTrouble(stop.Reason), bad, plain))
		}
		for _, note := range choose(isTrouble(stop.Reason), stop.Notes, nil) {
			add(note, warning)
		}
	}
	t := textTable(title, rows[:len(rows)-1])
	if title == "Result" {
		t.open = func(m *model, _ int) { m.inspect("result", view.Ref{Area: view.InResult}) }
	}
	return t
}
