package tui

import (
	"cmp"
	"slices"

	"elcdbg/internal/debug/view"
)

// limpleListing shows code as the native compiler first sees it, with the pc of
// the byte-code that each line comes from.
func limpleListing(code *view.Code, width int) table {
	lines, current := code.Limple.Lines, code.Limple.Current
	arrows := newArrows(limpleLinks(code), min(6, width/16))
	blocks := widest(lines, choose(width < 72, 5, 16), func(l view.LimpleLine) string { return l.Block })
	lastPC := code.Lines[len(code.Lines)-1].PC
	return table{
		title: code.Name, detail: "· LIMPLE", empty: code.Limple.Problem,
		length: len(lines), anchor: current, lit: current >= 0,
		row: func(i int) row {
			line := lines[i]
			mark, pc := view.Unmarked, spaces(len(number(0, lastPC)))
			if line.PC >= 0 && (i == 0 || lines[i-1].PC != line.PC) {
				mark, pc = instructionIn(code, i).Breakpoint, number(line.PC, lastPC)
			}
			return join(row{breakMark(mark), {choose(i == current, "▶", " "), good}}, arrows.row(i), row{{pc, faint}, gap},
				column(span{line.Block, flow}, blocks), row{{line.Text, choose(len(line.Targets) > 0, flow, plain)}})
		},
	}
}

// limpleLinks leaves out the jumps to the very next line.
func limpleLinks(code *view.Code) (links []link) {
	starts := map[string]int{}
	for i, line := range code.Limple.Lines {
		starts[line.Block] = i
	}
	for i, line := range code.Limple.Lines {
		for _, target := range line.Targets {
			if starts[target] != i+1 {
				links = append(links, link{from: i, to: starts[target]})
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(a.to, b.to) })
	return links
}

// rowAt returns the row of the code pane that shows a pc.
func rowAt(code *view.Code, pc int) int {
	if code.Limple != nil {
		return code.Limple.LineAt(pc)
	}
	return lineAt(code, pc)
}

// instructionIn returns the instruction that a row of the code pane stands for.
func instructionIn(code *view.Code, i int) view.Line {
	if code.Limple != nil {
		i = lineAt(code, code.Limple.Lines[i].PC)
	}
	return code.Lines[min(i, len(code.Lines)-1)]
}

func showsLimple(s *scene) bool { return s.code() != nil && s.code().Limple != nil }
