package tui

import "strings"

// outputTable has the end of what the program has printed so far.
func outputTable(s *scene, width int) table {
	var rows []row
	for line := range strings.Lines(s.Output) {
		rows = append(rows, wrap(strings.TrimSuffix(line, "\n"), choose(strings.HasPrefix(line, "elcdbg: "), warning, plain), width)...)
	}
	t := textTable("Output", rows)
	t.empty, t.anchor = "nothing yet", len(rows)-1
	return t
}

// logTable has the lines of logging breakpoints.
func logTable(s *scene, _ int) table {
	return table{
		title: "Log", prose: true, length: len(s.log), anchor: len(s.log) - 1,
		row: func(i int) row { return row{{s.log[i], plain}} },
	}
}
