package display

import (
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/buffers"
	"elcdbg/vm/primitives/internal/chars"
	"elcdbg/vm/text"
)

// lines breaks the text of a buffer into the screen lines of a window.
type lines struct {
	screen
	buffer   *text.Buffer
	width    int // columns before a line is continued
	tabWidth int
	truncate bool
}

func (s screen) linesOf(w *window, b *text.Buffer) lines {
	value := func(name string) lisp.Value { return s.ValueIn(s.Symbol(s.Intern(name)), b) }
	isOn := func(v lisp.Value) bool { return v.IsTrue() && v != lisp.Unbound }
	l := lines{screen: s, buffer: b, width: max(s.bodyWidth(w)-1, 1), tabWidth: 8}
	if tab := value("tab-width"); tab.IsFixnum() && tab.Int() > 0 && tab.Int() <= 1000 {
		l.tabWidth = tab.Int()
	}
	partial, columns := value("truncate-partial-width-windows"), w.extent[horizontal].cells
	narrow := columns < s.root.extent[horizontal].cells && isOn(partial) && (!partial.IsFixnum() || columns < partial.Int())
	l.truncate = narrow || w.hscroll > 0 || isOn(value("truncate-lines"))
	return l
}

var (
	symInvisible        = lisp.Known("invisible")
	symInvisibilitySpec = lisp.Known("buffer-invisibility-spec")
)

func (l lines) hidden(pos int) bool {
	if !l.buffer.HasProperties() && !l.buffer.HasOverlays() {
		return false
	}
	property := buffers.CharProperty(l.Machine, l.buffer, pos, symInvisible)
	return invisibility(l.Machine, property, l.ValueIn(l.Symbol(symInvisibilitySpec), l.buffer)).IsTrue()
}

// scan follows the screen line that starts at pos. It returns where the next one
// starts, or the end of the text if none does, and the columns that it fills.
func (l lines) scan(pos int) (next, columns int, more bool) {
	for start := pos; pos < l.buffer.Max(); pos++ {
		c := l.buffer.CharAt(pos)
		if l.hidden(pos) {
			continue
		}
		if c == '\n' {
			return pos + 1, columns, true
		}
		width := l.tabWidth - columns%l.tabWidth
		if c != '\t' {
			width = chars.Width(l.Machine, c)
		}
		if columns+width > l.width && !l.truncate && pos > start {
			return pos, columns, true
		}
		columns += width
	}
	return pos, columns, false
}

// startsUpTo returns the starts of the screen lines of pos's text line, up to its own.
func (l lines) startsUpTo(pos int) []int {
	start := pos
	for start > l.buffer.Min() && (l.buffer.CharAt(start-1) != '\n' || l.hidden(start-1)) {
		start--
	}
	starts := []int{start}
	for {
		next, _, more := l.scan(starts[len(starts)-1])
		if !more || next > pos {
			return starts
		}
		starts = append(starts, next)
	}
}

// move returns the start of the screen line n lines from pos, and how far it got.
func (l lines) move(pos, n int) (to, moved int) {
	starts := l.startsUpTo(pos)
	for ; moved > n && l.Going(); moved-- {
		if len(starts) > 1 {
			starts = starts[:len(starts)-1]
		} else if starts[0] > l.buffer.Min() {
			starts = l.startsUpTo(starts[0] - 1)
		} else {
			break
		}
	}
	to = starts[len(starts)-1]
	for more := true; moved < n && l.Going(); moved++ {
		if to, _, more = l.scan(to); !more {
			break
		}
	}
	return to, moved
}

// size returns the columns and lines that the text between two positions takes.
func (l lines) size(from, to int) (width, height int) {
	for pos, _ := l.move(from, 0); pos < to && l.Going(); height++ {
		var columns int
		pos, columns, _ = l.scan(pos)
		width = max(width, min(columns, l.width))
	}
	return width, height
}
