package query

import (
	"errors"
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// A Blame asks for the last change to the value of an expression.
type Blame struct {
	Expr string
	// At is the moment at which it is evaluated. If it uses lexical variables, Frame is the
	// index of theirs, else -1; they stand for the objects that they hold then.
	At    history.Moment
	Frame int
	// Objects, if set, names more of those. It is asked again after each replay.
	Objects func() []inspect.Local
	// Only changes before this count.
	Before history.Moment
}

// IsLocal reports whether the expression has a meaning only at b.At.
func (b Blame) IsLocal() bool { return b.Frame >= 0 || b.Objects != nil }

func (b Blame) scope(p *inspect.Program) inspect.Scope {
	scope := inspect.Global
	if b.Frame >= 0 {
		scope = p.ScopeOf(b.Frame, b.Expr)
	}
	if b.Objects != nil {
		scope = scope.With(b.Objects())
	}
	return scope
}

// Answer returns the change, or nil if this phase has made none. The run must be at b.At.
func (b Blame) Answer(h *history.History) (*history.Alteration, error) {
	now := h.Program().Read(b.scope(h.Program()), b.Expr, nil)
	switch {
	case now.Failed:
		return nil, h.Program().EvalWith(b.scope(h.Program()), b.Expr, func(lisp.Value) error { return nil })
	case now.Other && b.IsLocal():
		return nil, errors.New("this depends both on a lexical variable and on the state of buffers or the like; " +
			"reach the object from a global variable, or blame a position")
	case now.Other:
		return h.LastAlteration(b.Expr, b.Before)
	}
	// Data can be put back as it was, so the expression need only be evaluated as the newest
	// changes are undone.
	u := &undoer{Blame: b, h: h, expected: map[write]bool{}}
	u.expect(now)
	for tries := 0; ; tries++ {
		if tries == 2 {
			u.expected = nil
		}
		u.short = false
		if err := walkBack(h, b.At, u.goal, u.examine); err != nil || !u.short {
			return u.found, err
		}
	}
}

// A write is a change of data, as far as a glance tells.
type write struct {
	object     lisp.Kind
	key, value inspect.Sign
}

func writeOf(object, key, v lisp.Value) write {
	return write{object.Kind(), inspect.SignOf(key), inspect.SignOf(v)}
}

type undoer struct {
	Blame
	h *history.History
	// The last write to a place put there what it now holds, so only those like the expected
	// are logged, unless that is nil. The log is short if undoing has led to more.
	expected  map[write]bool
	variables []string
	short     bool
	found     *history.Alteration
}

func (u *undoer) expect(r *inspect.Reading) {
	known := len(u.expected) + len(u.variables)
	if u.expected != nil {
		r.Places(func(object, key, v lisp.Value) { u.expected[writeOf(object, key, v)] = true })
	}
	for _, name := range r.Variables {
		if !slices.Contains(u.variables, name) {
			u.variables = append(u.variables, name)
		}
	}
	u.short = len(u.expected)+len(u.variables) > known
}

func (u *undoer) goal(r *recorder) history.Goal {
	g := history.NewSurvey(nil)
	g.Variables, g.Changing = u.variables, func(c *lisp.Change) {
		wanted := false
		switch kind := c.Object.Kind(); {
		case c.Object.IsNil() || c.Old == c.New && c.Key != lisp.Unbound:
		case kind == lisp.KindSymbol:
			wanted = c.Key != lisp.Int(lisp.ValueCell) || u.h.Program().M.Symbol(c.Object).Has(lisp.Trapped)
		case kind == lisp.KindObject:
			_, isOverlay := lisp.As[*text.Overlay](c.Object)
			wanted = isOverlay && c.Key != lisp.Unbound
		default:
			wanted = u.expected == nil || c.Slot == nil && (kind != lisp.KindHashTable || c.New == lisp.Unbound || c.Key == lisp.Unbound) ||
				u.expected[writeOf(c.Object, c.Key, c.New)]
		}
		if wanted {
			r.add(*c)
		}
	}
	return g
}

func (u *undoer) examine(r *recorder) (done bool) {
	p := u.h.Program()
	scope := u.scope(p)
	_ = p.Look(func() error { // It takes the undoing back, and cannot fail.
		reading, touched := p.Read(scope, u.Expr, nil), false
		for i := len(r.log) - 1; i >= 0 && u.found == nil && !u.short && !u.h.Interrupted(); i-- {
			c := &r.log[i]
			if touched = touched || reading.Touches(&c.Change); touched {
				r.mattered[c.at] = true
			}
			// What one primitive does is one change.
			if undo(p, &c.Change); !touched || i > 0 && r.log[i-1].at == c.at {
				continue
			}
			if reading, touched = p.Read(scope, u.Expr, reading), false; reading.Differs && c.site.Before(u.Before) {
				u.found = &history.Alteration{Site: c.site, Before: reading.After, After: reading.Before}
			} else {
				u.expect(reading)
			}
		}
		return nil
	})
	return u.found != nil || u.short
}

func undo(p *inspect.Program, c *lisp.Change) {
	if o, ok := lisp.As[*text.Overlay](c.Object); ok {
		p.M.Assign(&o.Plist, lisp.ListOnto([]lisp.Value{c.Key, c.Old}, o.Plist))
	} else {
		p.M.Undo(c)
	}
}
