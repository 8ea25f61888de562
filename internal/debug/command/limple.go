package command

import (
	"fmt"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

func toggleLimple(s *session.Session, _ string) (Result, error) {
	if s.ToggleLimple() {
		return lines("code is shown as LIMPLE"), nil
	}
	return lines("code is shown as byte-code"), nil
}

func listLimple(limple *view.Limple) []string {
	var rows [][]string
	for i, line := range limple.Lines {
		rows = append(rows, []string{
			when(i == limple.Current, ">"), when(line.PC >= 0, fmt.Sprintf("%3d", line.PC)), line.Block, line.Text,
		})
	}
	return columns(rows, limple.Problem)
}
