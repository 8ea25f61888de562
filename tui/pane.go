package tui

import (
	"fmt"
	"regexp"
	"strings"

	"elcdbg/internal/debug/view"
)

// A scene is all that panes are drawn from.
type scene struct {
	*view.Snapshot
	// browsed is the code that the user has followed a link to, if any.
	browsed  *view.Code
	log      []string
	checking <-chan struct{} // see session.Session.CheckUnderWay
}

// code returns the code on show, or nil.
func (s *scene) code() *view.Code { return choose(s.browsed != nil, s.browsed, s.Code) }

// hasEnded reports whether all that there is to show is what came of the run.
func (s *scene) hasEnded() bool {
	return len(s.Frames) == 0 && s.browsed == nil && (s.Stop.Reason == view.Finished || s.Stop.Reason == view.Failed)
}

// A table is what a pane holds, and what can be done with its rows.
type table struct {
	title  string
	detail string // follows the title
	empty  string // stands in for no rows
	hints  []hint // the keys to offer while it has the focus

	length int
	row    func(i int) row
	// anchor is the row to show after a motion. With lit set, it is the present one.
	anchor    int
	lit       bool
	prose     bool // the rows are only text: they scroll, with no cursor
	ownCursor bool // the rows show the cursor themselves

	open        func(m *model, i int)                  // enter
	click       func(m *model, i int)                  // a first click, if that does more than select
	toggle      func(m *model, i int)                  // b, or a click in the margin
	runTo       func(m *model, i int)                  // t
	origin      func(i int) string                     // what w asks about
	blame       func(m *model, i int)                  // W
	key         func(m *model, i int, key string) bool // keys of its own, which come first
	instruction func(i int) view.Line                  // that a row of code stands for
	caption     func(i int) row                        // for the footer, while the cursor is on a row
}

func textTable(title string, rows []row) table {
	return table{title: title, prose: true, length: len(rows), row: func(i int) row { return rows[i] }}
}

// A pane is a window on a table.
type pane struct {
	build func(s *scene, width int) table
	table
	builtFor int // the width of the table, or 0 if it is stale

	// One of the main view has a name, and what the user has chosen for it.
	name string
	paneSettings

	box                      box
	joinedAbove, joinedBelow bool // it shares that border with another
	focused                  bool
	cursor, top              int
	left                     int  // cells scrolled out of view
	homing                   bool // the cursor is to go to the anchor
	scrolled                 bool // the view has left the cursor, and may stay away
}

func newPane(build func(*scene, int) table) *pane { return &pane{build: build, homing: true} }

// The frame takes a row above and below; at the sides, a border and a margin each.
const frameHeight, frameWidth = 2, 4

func (p *pane) rows() int { return max(1, p.box.height-choose(p.joinedBelow, 1, frameHeight)) }

// place puts the pane in a box, and brings its table and its scrolling up to date.
func (p *pane) place(s *scene, b box) {
	p.box = b
	if p.homing {
		p.left, p.builtFor = 0, 0
	}
	if width := max(1, b.width-frameWidth) + choose(p.prose, 0, p.left); p.builtFor != width {
		p.table, p.builtFor = p.build(s, width), width
	}
	if p.homing {
		p.cursor, p.homing, p.scrolled = p.anchor, false, false
	}
	p.cursor = max(0, min(p.cursor, p.length-1))
	if !p.scrolled {
		p.reveal()
	}
	p.top = max(0, min(p.top, p.length-p.rows()))
}

// reveal scrolls to the cursor: a little if it is near, and else to put it in the middle.
func (p *pane) reveal() {
	rows := p.rows()
	margin := min(3, (rows-1)/2)
	if p.cursor < p.top-1 || p.cursor > p.top+rows {
		p.top = p.cursor - rows/2
	}
	p.top = max(min(p.top, p.cursor-margin), p.cursor+margin-rows+1)
}

func (p *pane) moveTo(i int) { p.cursor, p.scrolled, p.homing = i, false, false }

func (p *pane) moveBy(n int) {
	if p.prose {
		p.scroll(n)
	} else {
		p.moveTo(p.cursor + n)
	}
}

func (p *pane) scroll(n int) { p.top, p.scrolled = p.top+n, true }

// pan scrolls sideways by halves of the pane, while the rows in view have more to show.
func (p *pane) pan(s *scene, halves int) {
	width, longest := p.box.width-frameWidth, 0
	rows := p.uncut(s)
	for i := p.top; i < min(rows.length, p.top+p.rows()); i++ {
		longest = max(longest, cells(strings.Join(strings.Fields(rows.row(i).String()), " ")))
	}
	p.left = max(0, min(p.left+halves*width/2, longest-width/2))
}

// uncut returns the table with rows that the pane's width does not shorten.
func (p *pane) uncut(s *scene) table {
	const wide = 2000
	if p.prose {
		return p.table
	}
	return p.build(s, wide)
}

// draw returns the rows of the pane's box, with matches of a search marked.
func (p *pane) draw(focused bool, search *regexp.Regexp) []row {
	edge := choose(focused, accent, faint)
	title := row{gap, {p.title, choose(focused, accent, strong)}, {when(p.detail != "", " "+p.detail), plain}, gap}
	hidden := row{{p.hidden(), faint}}
	rows := []row{border(choose(p.joinedAbove, "├", "╭"), title, choose(p.joinedBelow, hidden, nil), choose(p.joinedAbove, "┤", "╮"), p.box.width, edge)}
	p.focused = focused
	for i := p.top; i < p.top+p.box.height-choose(p.joinedBelow, 1, frameHeight); i++ {
		rows = append(rows, join(row{{"│", edge}}, p.drawRow(i, focused, search), row{{"│", edge}}))
	}
	if p.joinedBelow {
		return rows
	}
	return append(rows, border("╰", nil, hidden, "╯", p.box.width, edge))
}

func (p *pane) drawRow(i int, focused bool, search *regexp.Regexp) row {
	width := p.box.width - 2
	if i >= p.length {
		return row{gap, {when(i == 0, p.empty), faint}}.fit(width)
	}
	atCursor := focused && i == p.cursor && !p.prose
	lit := p.lit && i == p.anchor
	body := p.row(i).from(p.left)
	if focused && search != nil {
		body = markMatches(body, search)
	}
	r := join(row{{text: choose(atCursor && !lit, "›", " ")}}, body.fit(width-2), row{gap})
	if lit || atCursor && !p.ownCursor {
		for i, s := range r {
			if s.style != marked {
				r[i].style = choose(s.style == bad && strings.TrimSpace(s.text) != "", badBadge, choose(lit, here, inverse))
			}
		}
	}
	return r
}

// hidden says how many rows are out of view.
func (p *pane) hidden() string {
	above, below := p.top, p.length-p.top-p.rows()
	text := when(above > 0, fmt.Sprintf(" ↑%s", grouped(above))) + when(below > 0, fmt.Sprintf(" ↓%s", grouped(below)))
	return text + when(text != "", " ")
}

func border(left string, start, end row, right string, width int, edge style) row {
	end = end.cut(width - 2)
	start = start.cut(width - 2 - end.width())
	line := strings.Repeat("─", max(0, width-2-start.width()-end.width()))
	return join(row{{left, edge}}, start, row{{line, edge}}, end, row{{right, edge}})
}
