package tui

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/safetext"
)

// bufferTable shows the text around point. What narrowing hides is faint, and in brackets.
func bufferTable(s *scene, width int) table {
	b := s.Buffer
	narrowed := b.End-b.Begin < b.Size
	t := table{title: "Buffer", prose: true}
	t.detail = fmt.Sprintf("%s · point %d of %d", b.Name, b.Point, b.Size+1)
	if narrowed {
		t.detail = fmt.Sprintf("%s · point %d in [%d, %d]", b.Name, b.Point, b.Begin, b.End)
	}
	lines := strings.Split(b.Text, "\n")
	starts := make([]int, len(lines))
	for i, at := 0, b.Start; i < len(lines); i++ {
		if starts[i] = at; at <= b.Point {
			t.anchor = i
		}
		at += len([]rune(lines[i])) + 1
	}
	t.length = len(lines)
	t.row = func(i int) row {
		var text row
		column, pointColumn := 0, 0
		// The end of the line has a position too.
		for n, c := range []rune(lines[i] + " ") {
			at := starts[i] + n
			if narrowed && at == b.Begin {
				text = append(text, span{"⟦", warning})
			}
			if at == b.Point {
				text, pointColumn = append(text, span{"▮", accent}), column
			}
			if narrowed && at == b.End {
				text = append(text, span{"⟧", warning})
			}
			shown := safetext.Expanded(string(c), column)
			text, column = text.extend(shown, choose(at < b.Begin || at >= b.End, faint, plain)), column+cells(shown)
		}
		margin := number(b.FirstLine+i, b.FirstLine+len(lines)-1) + " "
		return join(row{{margin, faint}}, text.from(pointColumn-(width-len(margin))*4/5))
	}
	return t
}

// extend adds text to the last span if it can, so that combining characters stay with their base.
func (r row) extend(text string, s style) row {
	if last := len(r) - 1; last >= 0 && r[last].style == s {
		r[last].text += text
		return r
	}
	return append(r, span{text, s})
}
