package tui

import (
	"slices"
	"strings"

	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/session"
)

// An answer is a list of moments, or the tree of calls as far as that has been asked for.
type answer struct {
	title string
	all   []*moment // each before those under it
	// visited is the row that the user went to last.
	visited *moment
	// unasked marks the tree that the end of a run has brought up.
	unasked bool
}

type moment struct {
	query.Row
	// The calls under it are open if they are on show, and known once they are in the list.
	open, known bool
}

func newAnswer(listing *command.Listing) *answer {
	return &answer{title: strings.ToUpper(listing.Title[:1]) + listing.Title[1:], all: momentsOf(listing.Rows, 0)}
}

// momentsOf puts the first of some rows at a depth, and unfolds only the first level.
func momentsOf(rows []query.Row, depth int) []*moment {
	list := make([]*moment, len(rows))
	for i, r := range rows {
		list[i] = &moment{Row: r, known: i+1 < len(rows) && rows[i+1].Depth > r.Depth}
		list[i].Depth += depth - rows[0].Depth
		list[i].open = list[i].known && list[i].Depth == 0
	}
	return list
}

// shown returns the rows that are under no folded one.
func (a *answer) shown() (list []*moment) {
	for _, one := range a.all {
		if last := len(list) - 1; last < 0 || list[last].open || one.Depth <= list[last].Depth {
			list = append(list, one)
		}
	}
	return list
}

func (a *answer) table(s *scene, _ int) table {
	list := a.shown()
	clocks := widest(list, 20, func(one *moment) string { return grouped(one.Clock) })
	t := table{
		title: a.title, length: len(list), anchor: slices.Index(list, a.visited),
		hints: []hint{{"enter", "go there"}, {"→ ←", "unfold, fold"}, {"x", "close"}},
		row: func(i int) row {
			one, clock := list[i], grouped(list[i].Clock)
			present := one == a.visited && one.Clock == s.Progress.Clock
			return join(row{
				{choose(present, "▶", " "), good}, {spaces(clocks-len(clock)) + clock + " " + query.Indent(one.Depth), faint},
				{choose(one.open, "▾ ", choose(one.Callees != nil || one.Rest != nil, "▸ ", "  ")), accent},
			}, one.spans())
		},
		caption: func(i int) row { return row{{list[i].Text, plain}} },
		open:    func(m *model, i int) { a.enter(m, list[i]) },
		key: func(m *model, i int, key string) bool {
			switch one := list[i]; {
			case key == "x":
				m.panes.answer, m.zoomed = nil, false
			case key == "right" || key == "l" || key == " " && !one.open:
				a.unfold(m, one)
			case key != "left" && key != "h" && key != " ":
				return false
			case one.open:
				one.open = false
			default:
				for i > 0 && one.Depth > 0 && list[i].Depth >= one.Depth {
					i--
				}
				m.panes.moments.moveTo(i)
			}
			m.invalidate()
			return true
		},
	}
	if !slices.ContainsFunc(list, func(one *moment) bool { return one.Callees != nil }) {
		t.hints = slices.Delete(t.hints, 1, 2)
	}
	return t
}

func (one *moment) spans() row {
	if call, isCall := strings.CutPrefix(one.Text, "("); isCall {
		name := strings.IndexAny(call+" ", " )")
		return row{{"(", plain}, {call[:name], accent}, {call[name:], plain}}
	}
	return row{{one.Text, choose(one.Site == nil, faint, plain)}}
}

func (a *answer) enter(m *model, one *moment) {
	if one.Site == nil {
		a.unfold(m, one)
		return
	}
	m.do(func(s *session.Session) error { return s.Visit(one.Row) }, func() {
		m.moved()
		a.visited, a.unasked, m.zoomed, m.focus = one, false, false, m.panes.code
		m.say(faint, "shift-tab goes back to the list")
	})
}

// unfold shows the calls under a row, or those that it stands for. Each takes a short replay, once.
func (a *answer) unfold(m *model, one *moment) {
	question := choose(one.Rest != nil, one.Rest, one.Callees)
	if one.known || question == nil {
		one.open = one.known
		return
	}
	var rows []query.Row
	m.do(func(s *session.Session) (err error) {
		rows, err = s.Calls(*question)
		return err
	}, func() {
		switch i := slices.Index(a.all, one); {
		case one.Rest != nil:
			a.all = slices.Replace(a.all, i, i+1, momentsOf(rows, one.Depth)...)
		case len(rows) == 0:
			one.Callees = nil
			m.say(faint, "it calls nothing")
		default:
			a.all, one.known, one.open = slices.Insert(a.all, i+1, momentsOf(rows, one.Depth+1)...), true, true
		}
	})
}

// showAnswer gives a list the focus and, unless the run has ended, the whole screen.
func (m *model) showAnswer(listing *command.Listing) {
	p := m.panes.moments
	m.panes.answer, m.pages, m.focus, m.zoomed = newAnswer(listing), nil, p, !m.scene.hasEnded()
	if p.homing = true; p.Hidden {
		m.setHidden(p, false)
	}
}

// offerCalls brings up the tree at the end of a run, if that is too short to keep the user waiting.
func (m *model) offerCalls() {
	const longest = 5_000_000
	if !m.scene.hasEnded() || m.scene.Stop.Loading || m.panes.answer != nil || m.panes.moments.Hidden || m.scene.Progress.Clock > longest {
		return
	}
	var rows []query.Row
	m.try(func(s *session.Session) (err error) {
		rows, err = s.Calls(query.Calls{})
		return err
	}, func(error) { // The user did not ask.
		if len(rows) > 0 {
			m.panes.answer = newAnswer(&command.Listing{Title: "calls", Rows: rows})
			m.panes.answer.unasked, m.panes.moments.homing = true, true
		}
	})
}
