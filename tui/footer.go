package tui

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/debug/view"
)

// A hint is a key and what it does.
type hint struct{ key, does string }

// say shows a message until the next key.
func (m *model) say(s style, format string, args ...any) {
	m.messages = append(m.messages, span{fmt.Sprintf(format, args...), s})
}

func (m *model) complain(err error) { m.say(bad, "%v", err) }

// notify shows the notices of a job. It opens no page, which would take the keys that the
// user is typing for something else.
func (m *model) notify(notices []string) {
	const most, kept = 3, 1000
	m.notices = append(m.notices[max(0, len(m.notices)-kept):], notices...)
	if len(notices) > most {
		m.say(warning, "! %d notices; ! lists them. The last:", len(notices))
		notices = notices[len(notices)-1:]
	}
	for _, text := range notices {
		m.say(warning, "! %s", text)
	}
}

// showText shows what a command printed: in the footer if it is short, else on a page.
func (m *model) showText(line, text string) {
	if !m.fitsFooter(text) {
		m.openPage(textPage(line, "", text))
	} else if text != "" {
		m.say(strong, "%s", text)
	}
}

func (m *model) fitsFooter(text string) bool {
	const rows = 2
	return len(text) <= 4*rows*m.width && len(wrap(text, plain, m.width-2)) <= rows
}

func textPage(title, detail, text string) *pane {
	return cachedPage(func(width int) table {
		t := textTable(title, wrap(text, plain, width))
		t.detail = detail
		return t
	})
}

// cachedPage is one that no motion changes.
func cachedPage(build func(width int) table) *pane {
	var t table
	builtFor := 0
	return newPane(func(_ *scene, width int) table {
		if width != builtFor {
			t, builtFor = build(width), width
		}
		return t
	})
}

// footerHeight leaves the panes at least two thirds of the screen.
func (m *model) footerHeight() int {
	usual := choose(m.height >= 20, 2, 1)
	most := max(usual, min(m.height/4, m.height-1-frameHeight-2))
	return min(m.height-1, 1+min(max(usual, len(m.report(most))), most))
}

// footer is the report, and under it the prompt or the keys.
func (m *model) footer() []row {
	rows := make([]row, m.footerHeight())
	if len(rows) == 0 {
		return nil
	}
	copy(rows, m.report(len(rows)-1))
	if rows[len(rows)-1] = m.keyRow(); m.prompt != nil {
		rows[len(rows)-1] = m.prompt.draw(m.width - 1)
	}
	for i, r := range rows {
		rows[i] = join(row{gap}, r)
	}
	return rows
}

// report says in at most so many rows what happens next, why the run has
// stopped, and what came of the last key. The later matters more.
func (m *model) report(most int) []row {
	width := m.width - 2
	var first, rest []row
	switch p := m.active(); {
	case m.slow():
		return []row{m.progress(), {{m.worker.LastLine(), faint}}}
	case m.prompt != nil && len(m.prompt.choices) > 0:
		return []row{m.prompt.choiceRow(width)}
	case m.prompt != nil && m.prompt.note != "":
		first = wrap(m.prompt.note, plain, width)
	case m.scene == nil:
	case len(m.pages) == 0 && p != m.panes.buffer && p != m.panes.moments:
		first, rest = m.explanation(width), append(m.stopReport(width), m.findingsAtCursor(width)...)
	case p.caption != nil && p.length > 0:
		if caption := p.caption(max(0, min(p.cursor, p.length-1))); len(caption) > 0 {
			first = wrap(caption.String(), caption[0].style, width)
			first = shorten(first, 2, width)
		}
	}
	var said []row
	for _, message := range m.messages {
		said = append(said, wrap(message.text, message.style, width)...)
	}
	said = shorten(said, most, width)
	rest = shorten(rest, most-len(said)-min(len(first), choose(most-len(said) > 1, 1, 0)), width)
	if len(rest)+len(said) > 0 && len(m.pages) == 0 && m.prompt == nil {
		first = shorten(first, 1, width)
	}
	return append(append(shorten(first, most-len(said)-len(rest), width), rest...), said...)
}

// shorten keeps the first rows, and marks the cut.
func shorten(rows []row, most, width int) []row {
	if len(rows) <= most {
		return rows
	} else if most <= 0 {
		return nil
	}
	return append(rows[:most-1:most-1], join(rows[most-1], row{gap}, rows[most], row{{" …", faint}}).cut(width))
}

// explanation says what the next instruction will do.
func (m *model) explanation(width int) []row {
	if m.scene.Explanation == "" {
		return nil
	}
	rows := shorten(wrap(m.scene.Explanation, plain, width), 2, width)
	if op, rest, ok := strings.Cut(rows[0].String(), ": "); ok && m.scene.Code != nil {
		rows[0] = row{{op + ": ", accent}, {rest, plain}}
	}
	return rows
}

func (m *model) stopReport(width int) (rows []row) {
	stop := m.scene.Stop
	if isTrouble(stop.Reason) && len(m.scene.Frames) > 0 {
		rows = shorten(wrap(stop.Summary, bad, width), 2, width)
	}
	if len(m.scene.Frames) > 0 || !isTrouble(stop.Reason) {
		for _, note := range stop.Notes {
			rows = append(rows, wrap(note, warning, width)...)
		}
	}
	return rows
}

func isTrouble(r view.Reason) bool {
	return r == view.Failed || r == view.Unsupported || r == view.AtLimit
}

// keyRow offers as many of the keys that suit the moment as fit, and always help.
func (m *model) keyRow() row {
	hints, always := m.hints()
	draw := func(h hint) row { return row{{h.key, accent}, {" " + h.does, faint}} }
	separator := row{{" · ", faint}}
	var r, end row
	if m.count > 0 {
		r = join(row{{grouped(m.count) + "×", changed}}, separator)
	}
	for i, h := range always {
		end = join(end, choose(i > 0, separator, nil), draw(h))
	}
	for _, h := range hints {
		next := join(r, draw(h), separator)
		if next.width()+end.width() > m.width-1 {
			break
		}
		r = next
	}
	return join(r, end)
}

func (m *model) hints() (some, always []hint) {
	switch {
	case m.slow():
		return nil, []hint{{"C-c", "interrupt"}}
	case m.scene == nil:
		return nil, nil
	case m.picking():
		return m.active().hints, []hint{{"?", "help"}, {"q", "quit"}}
	case len(m.pages) > 0:
		return append(m.active().hints, hint{"j k", "move"}, hint{"/", "search"}), []hint{{"esc", "close"}}
	}
	if m.focus != m.panes.code || m.zoomed || len(m.trail) > 0 {
		some = append(append(some, m.focus.hints...), hint{"esc", "back"}, hint{"z", "zoom"}, hint{"tab", "pane"}, hint{"H", "hide"})
	}
	for _, h := range stopHints(m.scene) {
		if !slices.ContainsFunc(some, func(own hint) bool { return own.key == h.key }) {
			some = append(some, h)
		}
	}
	return some, []hint{{"?", "help"}}
}

func stopHints(s *scene) []hint {
	common := []hint{{":", "command"}, {"q", "quit"}, {"tab", "pane"}, {"e", "evaluate"}, {"w", "origin"}, {"W", "blame"}, {"T", "calls"}, {"p", "functions"}, {"v", "source"}}
	var hints []hint
	switch reason := s.Stop.Reason; {
	case reason == view.Ready:
		return []hint{{"p", "functions"}, {":", "command"}, {"B", "breakpoints"}, {"q", "quit"}}
	case reason == view.Interrupted && s.Stop.Loading:
		hints = []hint{{"X", "skip this form"}, {"c", "continue"}, {"s", "step"}}
	case isTrouble(reason) && s.Stop.Loading:
		hints = []hint{{"X", "skip this form"}, {"R", "return a value"}, {"p", "functions"}}
	case len(s.Frames) == 0:
		return []hint{{"S", "back"}, {"w", "origin"}, {"T", "calls"}, {"r", "restart"}, {"p", "functions"}, {"q", "quit"}, {"enter", "inspect"}, {":", "command"}}
	case reason == view.Unsupported:
		hints = []hint{{"R", "return a value"}, {"S", "back"}, {"u d", "frames"}}
	case isTrouble(reason):
		hints = []hint{{"w", "origin"}, {"S", "back"}, {"u d", "frames"}, {"c", "unwind"}, {"R", "return a value"}}
	default:
		hints = []hint{{"s", "step"}, {"n", "next"}, {"f", "finish"}, {"c", "continue"}, {"S", "back"}, {"b", "break"}}
		if s.Blaming {
			hints = slices.Insert(hints, 0, hint{"W", "further back"})
		} else if s.Mapping {
			hints = slices.Insert(hints, 2, hint{"l L", "line"}, hint{". ,", "form"})
		}
		return append(hints, common...)
	}
	return append(hints, common[:4]...)
}
