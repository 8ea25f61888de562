package command

import (
	"slices"
	"strings"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

func listFindings(s *session.Session, _ string) (Result, error) {
	findings, err := s.Findings()
	if len(findings) == 0 && err == nil {
		return lines("check finds no fault in this file"), nil
	}
	var list []string
	for _, f := range findings {
		list = append(list, when(f.Place != "", f.Place+": ")+f.String())
	}
	return lines(list...), err
}

// findingsHere returns those about the next instruction, unless a note has said the same.
func findingsHere(snap *view.Snapshot) (list []string) {
	if snap.Code == nil || snap.Code.Current < 0 {
		return nil
	}
	for _, f := range snap.Code.Lines[snap.Code.Current].Findings {
		if !slices.ContainsFunc(snap.Stop.Notes, func(note string) bool { return strings.Contains(note, f.Message) }) {
			list = append(list, "  "+f.String())
		}
	}
	return list
}

// rulesOf names the findings about a line, for a listing.
func rulesOf(line view.Line) (text string) {
	for _, f := range line.Findings {
		text += "  ; " + f.Severity + ": " + f.Rule
	}
	return text
}
