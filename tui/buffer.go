package tui

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/view"
)

// A bufferView shows the text around point, with a cursor of its own.
type bufferView struct {
	panes  *panes
	column int // of the cursor, in characters

	// These are of the buffer that the table was made from.
	*view.Buffer
	lines  [][]rune // each with a space for its end, which has a position too
	starts []int
}

func (v *bufferView) table(s *scene, width int) table {
	v.Buffer, v.lines, v.starts = s.Buffer, nil, nil
	t := table{
		title: "Buffer", detail: v.summary(), ownCursor: true, key: v.key, blame: v.blame, open: v.blame,
		hints:   []hint{{"enter", "who changed this"}, {"← →", "move"}},
		row:     func(i int) row { return v.row(i, width) },
		caption: v.caption,
	}
	at := v.Start
	for i, line := range strings.Split(v.Text, "\n") {
		if v.lines, v.starts = append(v.lines, []rune(line+" ")), append(v.starts, at); at <= v.Point {
			t.anchor = i
		}
		at += len(v.lines[i])
	}
	if t.length = len(v.lines); v.panes.buffer.homing {
		v.column = v.Point - v.starts[t.anchor]
	}
	return t
}

func (v *bufferView) narrowed() bool { return v.End-v.Begin < v.Size }

func (v *bufferView) summary() string {
	return fmt.Sprintf("%s · point %d ", v.Name, v.Point) + choose(v.narrowed(), fmt.Sprintf("in [%d, %d]", v.Begin, v.End), fmt.Sprint("of ", v.Size+1)) +
		when(v.Mark > 0, fmt.Sprint(" · mark ", v.Mark)+when(v.Active, ", active"))
}

// position returns that of the cursor, if it is on a line.
func (v *bufferView) position(line int) int {
	return v.starts[line] + min(v.column, len(v.lines[line])-1)
}

func (v *bufferView) row(line, width int) row {
	whole := view.Range{From: v.starts[line], To: v.starts[line] + len(v.lines[line])}
	apart := func(r view.Range) bool { return r.To < whole.From || r.From >= whole.To }
	layers := slices.DeleteFunc(slices.Clone(v.Layers), func(l view.Layer) bool { return apart(l.Range) })
	changes := slices.DeleteFunc(slices.Clone(v.Changes), func(r view.Range) bool { return apart(r) || r.From < r.To && r.To == whole.From })
	cursor, kept := -1, v.Point
	if p := v.panes.buffer; p.focused && p.cursor == line {
		cursor, kept = v.position(line), v.position(line)
	}
	var text row
	column, keptColumn := 0, 0
	for n, c := range v.lines[line] {
		at, look := whole.From+n, plain
		if text = append(text, v.marksAt(at, layers, changes)...); at == kept {
			keptColumn = text.width()
		}
		switch {
		case at == cursor:
			look = inverse
		case slices.ContainsFunc(changes, func(r view.Range) bool { return r.Holds(at) }):
			look = changed
		case at < v.Begin || at >= v.End:
			look = faint
		case slices.ContainsFunc(layers, func(l view.Layer) bool { return !l.Overlay && l.Holds(at) }):
			look = underlined
		}
		shown := safetext.Expanded(string(c), column)
		text, column = text.extend(shown, look), column+cells(shown)
	}
	margin := row{{number(v.FirstLine+line, v.FirstLine+len(v.lines)-1), faint}, changeMark(len(changes) > 0)}
	return join(margin, text.from(keptColumn-(width-margin.width())*4/5))
}

// marksAt returns what stands before the character at a position.
func (v *bufferView) marksAt(at int, layers []view.Layer, changes []view.Range) (marks row) {
	add := func(there bool, text string, look style) {
		if there {
			marks = append(marks, span{text, look})
		}
	}
	overlays := func(from, to bool, text string) {
		for _, l := range layers {
			add(l.Overlay && (l.From == at) == from && (l.To == at) == to, text, flow)
		}
	}
	overlays(false, true, "⟩")
	add(v.narrowed() && at == v.Begin, "⟦", warning)
	add(slices.Contains(changes, view.Range{From: at, To: at}), "‸", changed)
	add(at == v.Mark, "▯", choose(v.Active, accent, faint))
	add(at == v.Point, "▮", accent)
	add(v.narrowed() && at == v.End, "⟧", warning)
	overlays(true, true, "⟨⟩")
	overlays(true, false, "⟨")
	return marks
}

func (v *bufferView) caption(line int) row {
	text := fmt.Sprint("position ", v.position(line))
	for _, l := range v.LayersAt(v.position(line)) {
		text += " · " + l.String()
	}
	return row{{text, plain}}
}

func (v *bufferView) key(m *model, line int, key string) bool {
	switch v.column = choose(strings.HasPrefix(key, "ctrl+") || key == "left" || key == "right", v.position(line)-v.starts[line], v.column); key {
	case "left", "ctrl+b":
		v.column = max(0, v.column-max(1, m.count))
	case "right", "ctrl+f":
		v.column += max(1, m.count)
	case "ctrl+a":
		v.column = 0
	case "ctrl+e":
		v.column = len(v.lines[line]) - 1
	default:
		return false
	}
	return true
}

// blame asks about the character at the cursor or, if it has properties, offers those too.
func (v *bufferView) blame(m *model, line int) {
	at := v.position(line)
	var lines []string
	var rows []row
	for _, l := range v.LayersAt(at) {
		for _, p := range choose(l.Overlay, append(slices.Clone(l.Properties), view.Property{Name: "overlay"}), l.Properties) {
			lines = append(lines, fmt.Sprintf("blame %d %s", at, p.Name))
			rows = append(rows, row{{p.Name + " ", accent}, valueSpan(p.Value, false),
				{fmt.Sprintf("  of %s from %d to %d", choose(l.Overlay, "an overlay", "the text"), l.From, l.To), faint}})
		}
	}
	lines, rows = append(lines, fmt.Sprint("blame ", max(1, min(at, v.Size)))), append(rows, row{{"the character itself", plain}})
	if len(lines) == 1 {
		m.ask(lines[0])
		return
	}
	m.openPage(newPane(func(*scene, int) table {
		pick := func(m *model, i int) { m.ask(lines[i]) }
		return table{
			title: "Who changed", detail: fmt.Sprint("position ", at), length: len(rows), hints: []hint{{"enter", "go there"}},
			row: func(i int) row { return rows[i] }, open: pick, blame: pick,
		}
	}))
}

// extend adds text to the last span if it can, so that combining characters stay with their base.
func (r row) extend(text string, s style) row {
	if last := len(r) - 1; last >= 0 && r[last].style == s {
		r[last].text += text
		return r
	}
	return append(r, span{text, s})
}
