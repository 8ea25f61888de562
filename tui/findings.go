package tui

import (
	"fmt"

	"elcdbg/internal/stepper"
)

func findingSpan(f stepper.Finding, text string) span {
	if f.Severity == "error" {
		return span{"✖ " + text, bad}
	}
	return span{"! " + text, warning}
}

// findingMark is the gutter of a listing that has findings.
func findingMark(list []stepper.Finding) row {
	if len(list) == 0 {
		return row{gap}
	}
	mark := findingSpan(list[0], "")
	return row{{string([]rune(mark.text)[0]), mark.style}}
}

// findingRemark names the first of some findings, and counts the others.
func findingRemark(list []stepper.Finding) row {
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
