package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"elcdbg/internal/base/safetext"
)

// A span is text in one style. It may hold anything: fit makes it safe.
type span struct {
	text  string
	style style
}

// A row is one line of the screen, or of a pane.
type row []span

var gap = span{text: " "}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func when(condition bool, text string) string { return choose(condition, text, "") }

func spaces(n int) string { return strings.Repeat(" ", max(0, n)) }

// measure makes text safe for the terminal, and counts its cells.
func measure(text string) (safe string, width int) {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			safe = safetext.Line(text)
			return safe, ansi.StringWidth(safe)
		}
	}
	return text, len(text)
}

func cells(text string) int {
	_, width := measure(text)
	return width
}

func (r row) width() (width int) {
	for _, s := range r {
		width += cells(s.text)
	}
	return width
}

func (r row) String() string {
	var b strings.Builder
	for _, s := range r {
		b.WriteString(s.text)
	}
	return b.String()
}

// fit escapes a row, and cuts or pads it to exactly a width. All that reaches the
// terminal has been through it.
func (r row) fit(width int) row {
	if width <= 0 {
		return nil
	}
	fitted := make(row, 0, len(r)+1)
	for i, s := range r {
		text, n := measure(s.text)
		if n >= width {
			// Only spaces may be lost without a mark.
			if cells(strings.TrimRight(r[i:].String(), " ")) > width {
				text = ansi.Truncate(text, width-1, "") + "…"
			} else if n > width {
				text = ansi.Truncate(text, width, "")
			}
			return append(fitted, span{text, s.style}, span{text: spaces(width - ansi.StringWidth(text))})
		}
		fitted, width = append(fitted, span{text, s.style}), width-n
	}
	return append(fitted, span{text: spaces(width)})
}

// cut is fit without the padding.
func (r row) cut(width int) row { return r.fit(min(width, r.width())) }

// in returns the row all in one style.
func (r row) in(s style) row { return row{{r.String(), s}} }

func join(rows ...row) (all row) {
	for _, r := range rows {
		all = append(all, r...)
	}
	return all
}

// column returns a span as a cell of a width, with a gap after it, or nothing if the width is 0.
func column(s span, width int) row {
	if width == 0 {
		return nil
	}
	return append(row{s}.fit(width), gap)
}

// widest returns the width of a column of items, which is at most limit.
func widest[T any](items []T, limit int, text func(T) string) (width int) {
	for _, item := range items {
		if width = max(width, cells(text(item))); width >= limit {
			return max(0, limit)
		}
	}
	return width
}

// number aligns n with the numbers up to most.
func number[N int | int64](n, most N) string { return fmt.Sprintf("%*d", len(fmt.Sprint(most)), n) }

// grouped spells a count with commas.
func grouped[N int | int64](n N) string {
	text := fmt.Sprint(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// spread puts a remark at the right edge. Where both do not fit, the remark gets
// no more than two fifths.
func spread(main, remark row, width int) row {
	if remark.width() == 0 {
		return main
	}
	remark = remark.cut(max(width-main.width()-1, width*2/5))
	return join(main.fit(width-remark.width()-1), row{gap}, remark)
}

// wrap breaks text into rows of a width, between words where it can.
func wrap(text string, s style, width int) (rows []row) {
	width = max(width, 2)
	for line := range strings.SplitSeq(text, "\n") {
		line, _ = measure(safetext.Expanded(line, 0))
		for {
			// Only the start is measured, so that a huge line takes linear time.
			head := line[:min(len(line), 8*width)]
			if cells(head) > width || len(head) < len(line) {
				head = ansi.Truncate(strings.ToValidUTF8(head, ""), width, "")
				if space := strings.LastIndexByte(head, ' '); space > len(head)/2 && line[len(head)] != ' ' {
					head = head[:space+1]
				}
				head = line[:max(1, len(head))]
			}
			rows = append(rows, row{{head, s}})
			if line = strings.TrimPrefix(line[len(head):], " "); line == "" {
				break
			}
		}
	}
	return rows
}

// from drops the first cells of a row, to scroll it sideways.
func (r row) from(skip int) row {
	if skip <= 0 {
		return r
	}
	rest := row{{"…", faint}}
	skip++
	for _, s := range r {
		text, n := measure(s.text)
		if skip < n {
			rest = append(rest, span{ansi.TruncateLeft(text, max(0, skip), ""), s.style})
		}
		skip -= n
	}
	return rest
}
