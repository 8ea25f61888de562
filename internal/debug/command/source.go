package command

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

func source(s *session.Session, args string) (Result, error) {
	err := s.UseSource()
	code, form := s.Snapshot().Code, s.Stop().Form
	if args != "" {
		code, err = s.Listing(args)
	}
	if err != nil {
		return Result{}, err
	} else if code == nil || code.Source == nil {
		return lines("source maps are on"), nil
	}
	return lines(listSource(code, form)...), nil
}

func stages(s *session.Session, function string) (Result, error) {
	text, err := s.Stages(function)
	return lines(text...), err
}

// listSource gives the lines around the current form, or those of the whole
// code if it is not running.
func listSource(code *view.Code, stopped view.Span) []string {
	const context = 4
	source := code.Source
	if source.Problem != "" {
		return []string{code.Name + ": " + source.Problem}
	}
	var form view.Span
	if code.Current >= 0 {
		form = cmp.Or(stopped, code.Lines[code.Current].Form)
	}
	first, last := max(1, form.Line-context), min(len(source.Lines), form.Line+context)
	if form.Line == 0 {
		first, last = len(source.Lines), 0
		for _, line := range code.Lines {
			first, last = min(first, cmp.Or(line.Form.Line, first)), max(last, line.Form.EndLine)
		}
	}
	list := []string{fmt.Sprintf("%s in %s", code.Name, source.File)}
	for n := first; n <= last; n++ {
		list = append(list, fmt.Sprintf("%1s%1s%4d  %s", markSigns[source.Breakpoints[n]], when(n == form.Line, ">"), n, safetext.Expanded(source.Lines[n-1], 0)))
		if n == form.Line {
			list = append(list, strings.Repeat(" ", len("*>1234  "))+underline([]rune(source.Lines[n-1]), form))
		}
	}
	return list
}

// underline returns the line that marks a form in its first line of text.
func underline(text []rune, form view.Span) string {
	width := func(runes int) int {
		return ansi.StringWidth(safetext.Expanded(string(text[:min(runes, len(text))]), 0))
	}
	from, to := width(form.Column), width(len(text))
	if form.EndLine == form.Line {
		to = width(form.EndColumn)
	}
	return strings.Repeat(" ", from) + strings.Repeat("^", max(1, to-from))
}

// currentLine returns the source line of the instruction in view, or "".
func currentLine(code *view.Code, stopped view.Span) string {
	if code == nil || code.Source == nil || code.Current < 0 || code.Lines[code.Current].Form.Line == 0 {
		return ""
	}
	n := cmp.Or(stopped, code.Lines[code.Current].Form).Line
	return fmt.Sprintf("%s:%d  %s", code.Source.File, n, safetext.Expanded(strings.TrimSpace(code.Source.Lines[n-1]), 0))
}

func listLocals(snap *view.Snapshot) []string {
	var rows [][]string
	for _, l := range snap.Locals {
		rows = append(rows, []string{l.Name, l.Value, l.Place})
	}
	return columns(rows, "no local variables")
}
