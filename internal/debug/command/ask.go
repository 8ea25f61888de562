package command

import (
	"fmt"
	"strconv"
	"strings"

	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/session"
)

func asking() []Command {
	return []Command{{
		Name: "origin", Aliases: []string{"w"}, Args: "[SLOT|VARIABLE]", Help: "go to where a value came from",
		Detail: "It follows a stack slot (by default the top) through copies, arguments and returns to the " +
			"instruction that made its value. Repeat it to follow the chain: from a `varref` it goes on to " +
			"the `varset` or `varbind`, and from `car`, `aref`, `gethash` and their kin to where the element was stored.",
		Keys:     []Key{{Names: []string{"w"}, Help: "where a value came from", Action: OriginAtCursor}},
		complete: variables, run: textual((*session.Session).Origin),
	}, {
		Name: "blame", Aliases: []string{"W"}, Args: "[EXPR|POSITION [PROPERTY]]", Help: "go to the last change of a value or a character",
		Detail: "For EXPR, changes inside lists, vectors, tables, records and strings count. For a POSITION of the current " +
			"buffer it goes to where the character was inserted, or got a text or overlay PROPERTY. Repeat it to go further back.",
		Keys:     []Key{{Names: []string{"W"}, Help: "who changed this", Action: BlameAtCursor}},
		complete: symbols, run: textual((*session.Session).Blame),
	}, {
		Name: "calls", Args: "[NAME [CLOCK]]", Help: "show the call tree, or each call of a function",
		Detail:   "It covers the run as far as that has been, or from CLOCK on. Arguments and results are as they were then.",
		Keys:     runs("calls", "T"),
		complete: functions, run: calls,
	}, {
		Name: "find", Args: "EXPR", Help: "list the moments at which an equal value was made, passed or returned",
		complete: symbols, run: func(s *session.Session, args string) (Result, error) {
			rows, err := s.Find(args)
			return listing("find "+args, "no such value was made, passed or returned", rows, err)
		},
	}, {
		Name: "hits", Args: "[N]", Help: "list the hits of the breakpoints, or of one, in the run so far",
		Detail: "It prints what `log` would have, had the breakpoint been there from the start.",
		run:    hits,
	}}
}

func calls(s *session.Session, args string) (Result, error) {
	q := query.Calls{Name: args}
	if i := strings.LastIndexByte(args, ' '); i > 0 && !s.Defined(args) {
		clock, err := number(args[i+1:], 0)
		if err != nil {
			return Result{}, err
		}
		q.Name, q.From = strings.TrimSpace(args[:i]), s.MomentAt(clock)
	}
	rows, err := s.Calls(q)
	return listing(strings.TrimSpace("calls "+q.Name), "there has been no such call", rows, err)
}

func hits(s *session.Session, args string) (_ Result, err error) {
	id := 0
	if args != "" {
		if id, err = number(args, 1); err != nil {
			return Result{}, err
		}
	}
	rows, err := s.Hits(id)
	return listing(strings.TrimSpace("hits "+args), "there has been no hit", rows, err)
}

// A Listing is an answer that is a list of moments.
type Listing struct {
	Title string
	Rows  []query.Row
}

func listing(title, none string, rows []query.Row, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	} else if len(rows) == 0 {
		return lines(none), nil
	}
	list, width := make([]string, len(rows)), 0
	for _, row := range rows {
		width = max(width, len(strconv.FormatInt(row.Clock, 10)))
	}
	for i, row := range rows {
		list[i] = fmt.Sprintf("%*s %s%s", width+2, fmt.Sprintf("[%d]", row.Clock), query.Indent(row.Depth), row.Text) +
			when(row.Folded > 0, fmt.Sprintf("  (makes %d more)", row.Folded))
	}
	result := lines(list...)
	result.Listing = &Listing{title, rows}
	return result, nil
}
