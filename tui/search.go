package tui

import (
	"regexp"
	"strings"
)

// pattern matches text literally, and ignores case unless the text has capitals.
// Any run of spaces matches any other, so that columns do not get in the way.
func pattern(text string) *regexp.Regexp {
	words := strings.Fields(strings.ToValidUTF8(text, ""))
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	return regexp.MustCompile(when(text == strings.ToLower(text), "(?i)") + strings.Join(words, " +"))
}

// openSearch searches the active pane as the user types.
func (m *model) openSearch() {
	p := m.active()
	start, top, last := choose(p.prose && p.scrolled, p.top, p.cursor), p.top, m.lastSearch
	restore := func() { p.cursor, p.top, p.scrolled, m.search = start, top, true, nil }
	m.openPrompt(&prompt{
		label: "/", placeholder: choose(last != "", last, "search "+p.title),
		cancel: restore,
		edited: func(text string) {
			if restore(); strings.TrimSpace(text) != "" {
				m.find(text, start)
			}
		},
		submit: func(text string) {
			if strings.TrimSpace(text) == "" {
				m.searchAgain()
			} else {
				m.lastSearch = text
				m.find(text, start)
			}
		},
	}, "")
}

func (m *model) searchAgain() {
	if m.lastSearch == "" {
		m.openSearch()
	} else {
		m.find(m.lastSearch, m.active().cursor+1)
	}
}

// find moves to the first row that matches, from one on and then from the top.
func (m *model) find(text string, from int) {
	p, wanted := m.active(), pattern(text)
	rows := p.uncut(m.scene)
	m.search = wanted
	for n := range rows.length {
		if i := (from + n) % rows.length; wanted.MatchString(rows.row(i).String()) {
			p.moveTo(i)
			m.say(faint, "%s/ and enter finds the next", when(i < from, "from the top again; "))
			return
		}
	}
	m.say(bad, "nothing in this pane matches %s", text)
}

func markMatches(r row, wanted *regexp.Regexp) (out row) {
	for _, s := range r {
		end := 0
		for _, match := range wanted.FindAllStringIndex(s.text, -1) {
			out = append(out, span{s.text[end:match[0]], s.style}, span{s.text[match[0]:match[1]], marked})
			end = match[1]
		}
		out = append(out, span{s.text[end:], s.style})
	}
	return out
}
