package tui

import (
	"fmt"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// A visit is a function that the code pane shows instead of the running one.
type visit struct {
	name string
	// What esc comes back to.
	from  int
	pages []*pane
}

func (m *model) browsing() string {
	if len(m.trail) == 0 {
		return ""
	}
	return m.trail[len(m.trail)-1].name
}

// follow goes where an instruction leads: to its target, its variable or its constant.
func (m *model) follow(code *view.Code, line view.Line) {
	switch {
	case len(line.Targets) > 0:
		m.panes.code.moveTo(rowAt(code, line.Targets[0]))
	case strings.HasPrefix(line.Op, "var"):
		m.inspect(line.Operand, view.Ref{Area: view.InExpr, Text: line.Operand})
	case line.Constant >= 0:
		m.followConstant(code, line.Constant)
	default:
		m.say(faint, "enter follows a jump, a variable or a constant")
	}
}

// followConstant shows the code that a constant is or names, or else its value.
func (m *model) followConstant(code *view.Code, i int) {
	c := code.Constants[i]
	m.visit(choose(c.Function != "", c.Function, c.Value), 0, func(error) {
		m.inspect(fmt.Sprint("constant ", i), view.Ref{Area: view.InConstant, Index: i, Text: m.browsing()})
	})
}

// visit shows a function in the code pane, with the cursor at a pc.
func (m *model) visit(name string, pc int, failed func(error)) {
	var code *view.Code
	m.try(func(s *session.Session) (err error) {
		code, err = s.Listing(name)
		return err
	}, func(err error) {
		if err != nil {
			failed(err)
			return
		}
		m.trail = append(m.trail, visit{name, m.panes.code.cursor, m.pages})
		m.scene.browsed, m.pages, m.focus = code, nil, m.panes.code
		m.panes.followCode()
		m.panes.code.moveTo(rowAt(code, pc))
	})
}

func (m *model) leaveFunction() {
	last := m.trail[len(m.trail)-1]
	m.trail = m.trail[:len(m.trail)-1]
	m.do(func(*session.Session) error { return nil }, func() {
		m.panes.followCode()
		m.panes.code.moveTo(last.from)
		m.pages = last.pages
		m.invalidate()
	})
}

// runTo runs to an instruction. In a function that is not running, that takes a breakpoint.
func (m *model) runTo(code *view.Code, pc int) {
	if m.scene.browsed == nil {
		m.execute(fmt.Sprint("until ", pc))
		return
	}
	m.runOnceTo(placeSpec(code.Name, pc))
}

func (m *model) runOnceTo(spec breakpoints.Spec) {
	m.do(func(s *session.Session) error {
		if _, err := s.Add(breakpoints.Breakpoint{Spec: spec, Once: true}); err != nil {
			return err
		}
		return s.Continue()
	}, m.moved)
}
