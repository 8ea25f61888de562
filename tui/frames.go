package tui

import (
	"fmt"

	"elcdbg/internal/debug/view"
)

func framesTable(s *scene, width int) table {
	selectFrame := func(m *model, i int) { m.execute(fmt.Sprint("frame ", i)) }
	return table{
		title: "Frames", empty: "none", length: len(s.Frames), anchor: s.Selected,
		hints: []hint{{"enter", "select"}}, open: selectFrame, click: selectFrame,
		row: func(i int) row {
			f, selected := s.Frames[i], i == s.Selected
			return spread(row{
				{choose(selected, "▸ ", "  "), good}, {f.Name, choose(selected, strong, choose(isCompiled(f), plain, flow))},
				{when(f.Kind == view.Compiled, fmt.Sprint("+", f.PC)), faint}, gap, {f.Args, faint},
			}, row{{when(width >= 40, f.Line), faint}}, width)
		},
	}
}
