package command

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

type action = func(s *session.Session, args string) (Result, error)

func moved(err error) (Result, error) { return Result{Moved: err == nil}, err }

func plain(move func(*session.Session) error) action {
	return func(s *session.Session, _ string) (Result, error) { return moved(move(s)) }
}

func textual(move func(*session.Session, string) error) action {
	return func(s *session.Session, args string) (Result, error) { return moved(move(s, args)) }
}

func numbered(move func(*session.Session, int) error) action { return withNumber(0, move) }

func counted(move func(*session.Session, int) error) action { return withNumber(1, move) }

// withNumber passes move its argument, which is least if there is none.
func withNumber(least int, move func(*session.Session, int) error) action {
	return func(s *session.Session, args string) (Result, error) {
		if args == "" {
			return moved(move(s, least))
		}
		n, err := number(args, least)
		if err != nil {
			return Result{}, err
		}
		return moved(move(s, n))
	}
}

func repeated(move func(*session.Session) error) action {
	return counted(func(s *session.Session, n int) error { return s.Repeat(n, move) })
}

func showing(show func(*view.Snapshot) []string) action {
	return func(s *session.Session, _ string) (Result, error) { return lines(show(s.Snapshot())...), nil }
}

func breakWith(b breakpoints.Breakpoint) action {
	return func(s *session.Session, args string) (_ Result, err error) {
		if b.Spec, err = breakpoints.Parse(args, s.Defined); err != nil {
			return Result{}, err
		}
		return add(s, b)
	}
}

func watch(s *session.Session, args string) (Result, error) {
	spec, err := breakpoints.ParseWatch(args, s.Defined)
	if err != nil {
		return Result{}, err
	}
	return add(s, breakpoints.Breakpoint{Spec: spec})
}

func add(s *session.Session, b breakpoints.Breakpoint) (Result, error) {
	added, err := s.Add(b)
	if err != nil {
		return Result{}, err
	}
	return lines(describeBreakpoint(added)), nil
}

func eachBreakpoint(done string, change func(*session.Session, int) error) action {
	return func(s *session.Session, args string) (Result, error) {
		ids, err := breakpointIDs(s, args)
		var report []string
		for _, id := range ids {
			if failure := change(s, id); failure != nil {
				err = errors.Join(err, failure)
			} else {
				report = append(report, fmt.Sprintf("%s breakpoint %d", done, id))
			}
		}
		return lines(report...), err
	}
}

func breakpointIDs(s *session.Session, args string) (ids []int, err error) {
	if args == "all" {
		for _, b := range s.Breakpoints() {
			ids = append(ids, b.ID)
		}
		return ids, nil
	}
	for word := range strings.FieldsSeq(args) {
		id, err := number(word, 1)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func printValue(s *session.Session, args string) (Result, error) {
	text, err := s.Whole(view.Ref{Area: view.InExpr, Text: args})
	if err != nil {
		return Result{}, err
	}
	return lines(text), nil
}

func inspect(s *session.Session, args string) (Result, error) {
	const levels = 2
	nodes, err := s.Tree(view.Ref{Area: view.InExpr, Text: args}, func(n view.Node) bool {
		return n.Depth < levels && !n.More
	})
	return lines(listTree(nodes)...), err
}

func display(s *session.Session, args string) (Result, error) {
	d, err := s.Display(args)
	if err != nil {
		return Result{}, err
	}
	return lines(describeDisplay(d)), nil
}

func undisplay(s *session.Session, args string) (Result, error) {
	id, err := number(args, 1)
	if err != nil {
		return Result{}, err
	}
	return Result{}, s.Undisplay(id)
}

func list(s *session.Session, args string) (Result, error) {
	if args == "" {
		return lines(listCode(s.Snapshot().Code)...), nil
	}
	code, err := s.Listing(args)
	if err != nil {
		return Result{}, err
	}
	return lines(listCode(code)...), nil
}

func listFunctions(s *session.Session, _ string) (Result, error) {
	var rows [][]string
	for _, f := range s.Functions() {
		rows = append(rows, []string{f.Kind, f.Name + " " + f.Signature})
	}
	return lines(columns(rows, "the file defines no function")...), nil
}

func toggleCounts(s *session.Session, _ string) (Result, error) {
	on, err := s.ToggleCounts()
	if err != nil {
		return Result{}, err
	} else if on {
		return lines("counts are on"), nil
	}
	return lines("counts are off"), nil
}

func set(s *session.Session, args string) (Result, error) {
	target, expr := cutWord(args)
	if expr == "" {
		return Result{}, errUsage
	}
	return moved(s.Set(target, expr))
}

func state(s *session.Session, _ string) (Result, error) {
	var line bytes.Buffer
	err := safetext.JSON(&line).Encode(s.State())
	return Result{Text: strings.TrimSuffix(line.String(), "\n")}, err
}
