package query

import (
	"fmt"
	"slices"

	"elcdbg/internal/base/phrase"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A Row is one line of an answer that lists moments. Its text is not escaped for a terminal.
type Row struct {
	Clock int64 // as the user counts
	Depth int
	Text  string
	// Site is where it leads. It is nil in a row that stands for more, which Rest, if set, asks for.
	Site *history.Site
	Rest *Calls
	// Callees, if set, asks for the calls under this one. Folded counts those, if they are not listed.
	Callees *Calls
	Folded  int
}

func andMore(n int, noun string) string {
	return fmt.Sprintf("… %d more %s%s", n, noun, phrase.When(n > 1, "s"))
}

// ends keeps the first and the last of what may be very many.
type ends[T any] struct {
	kept  []T
	count int
}

const endSize = 200

// next returns the place for one more.
func (e *ends[T]) next() *T {
	if e.count++; len(e.kept) < 2*endSize {
		e.kept = append(e.kept, *new(T))
		return &e.kept[len(e.kept)-1]
	}
	return &e.kept[endSize+(e.count-1)%endSize]
}

func (e *ends[T]) rows(noun string, rowOf func(T) Row) (rows []Row) {
	kept := e.kept
	if split := endSize + e.count%endSize; e.count > len(kept) {
		kept = slices.Concat(kept[:endSize], kept[split:], kept[endSize:split])
	}
	for i, item := range kept {
		if i == endSize && e.count > len(kept) {
			rows = append(rows, Row{Clock: rows[i-1].Clock, Text: andMore(e.count-len(kept), noun)})
		}
		rows = append(rows, rowOf(item))
	}
	return rows
}

// A sighting is a moment at which a value was seen in the top frame.
type sighting struct {
	site  history.Site
	frame vm.Frame
	verb  string
	arg   int // from 1, if it was passed
}

// Find lists the moments at which a value like a pattern was made, passed or returned.
func Find(h *history.History, pattern *inspect.Pattern) ([]Row, error) {
	var seen ends[sighting]
	note := func(site history.Site, verb string, arg int) {
		m := h.Program().M
		*seen.next() = sighting{site, m.Frame(m.Depth() - 1), verb, arg}
	}
	g, base := history.NewSurvey(nil), h.Start().Clock
	g.Probe = &vm.Probe{
		Called: func(_ lisp.Value, code *vm.Code, args []lisp.Value) {
			if i := slices.IndexFunc(args, pattern.Matches); i >= 0 {
				note(siteOfCall(h, code), "passed to", i+1)
			}
		},
		Left: func(v lisp.Value, unwinding bool) {
			if m := h.Program().M; !unwinding && pattern.Matches(v) && m.Frame(m.Depth()-1).Kind != vm.FormFrame {
				note(h.Site(), "returned by", 0)
			}
		},
		Made: func(_ bytecode.Op, v lisp.Value) {
			if pattern.Matches(v) {
				note(h.Site(), "made by", 0)
			}
		},
	}
	if err := h.SurveyAll(g); err != nil {
		return nil, err
	}
	p := h.Program()
	return seen.rows("moment", func(s sighting) Row {
		text := s.verb + " " + p.FrameName(s.frame) + phrase.When(s.arg > 0, fmt.Sprintf(", as argument %d", s.arg))
		if s.verb == "made by" {
			text = fmt.Sprintf("made by %s at %s", s.frame.Code.Instructions()[s.frame.Index].Op, p.Place(s.frame))
		}
		return Row{Clock: max(0, s.site.Clock-base), Text: text, Site: &s.site}
	}), nil
}

// Hits lists the hits that the breakpoints have had, or would have, as far as the run has
// been. With an id other than 0, it lists those of one.
func Hits(h *history.History, id int) ([]Row, error) {
	var seen ends[Row]
	base := h.Start().Clock
	err := h.Hits(func(p *history.Point) {
		for _, hit := range p.Hits {
			if id == 0 || hit.ID == id {
				*seen.next() = Row{Clock: p.Clock - base, Text: fmt.Sprintf("%d: %s", hit.ID, hit.Detail), Site: &history.Site{Moment: p.Moment}}
			}
		}
	})
	return seen.rows("hit", func(row Row) Row { return row }), err
}
