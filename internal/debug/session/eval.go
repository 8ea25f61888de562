package session

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/crash"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// lookSteps bounds an expression of the user's, which may well not end.
const lookSteps = 20_000_000

func checkSyntax(expr string) error {
	const anyVersion = 30
	_, err := loader.ReadExpression(lisp.NewHeap(anyVersion), expr)
	return err
}

// look runs f off the clock and takes back all that it did.
func (r *run) look(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = crash.Of(cause)
		}
	}()
	return r.m.Look(lookSteps, func() error {
		// The error's data may not survive the rollback, so it is printed first.
		_, err := r.m.Run(func() (lisp.Value, error) { return lisp.Nil, f() })
		if signal, ok := errors.AsType[*lisp.Signal](err); ok {
			return errors.New(r.m.Preview(signal.Condition(), longPreview))
		}
		return err
	})
}

// evalIn evaluates expr in the frame at an index, or in none if that is -1, and
// gives use the value before all is taken back.
func (r *run) evalIn(frame int, expr string, use func(lisp.Value) error) error {
	scope := r.scopeOf(frame, expr)
	return r.look(func() error {
		v, err := scope.eval(r.m, expr)
		if err != nil {
			return err
		}
		return use(v)
	})
}

// A scope is the variables of a frame.
type scope struct {
	locals []local
	env    lisp.Value // of interpreted code
}

// scopeOf returns the variables that expr may use in the frame at an index.
func (r *run) scopeOf(frame int, expr string) scope { return r.scopeWith(r.locals, frame, expr) }

// scopeFor is scopeOf for an edit, whose names must mean in each replay what they first did.
func (r *run) scopeFor(e edit) scope {
	if e.mapped {
		return r.scopeOf(e.frame, e.expr+e.target)
	}
	return r.scopeWith(r.arguments, e.frame, e.expr+e.target)
}

func (r *run) scopeWith(locals func(vm.Frame) []local, frame int, expr string) scope {
	sc := scope{env: lisp.List(lisp.T)}
	if frame < 0 {
		frame = r.m.Depth() - 1
	}
	if frame < 0 {
		return sc
	}
	f := r.m.Frame(frame)
	if env := r.envOf(frame); f.Kind != vm.CodeFrame && env.IsTrue() {
		sc.env = env
	}
	sc.locals = locals(f)
	if stack := stackOf(f); strings.Contains(expr, "$") && len(stack) > 0 {
		for i, v := range stack {
			sc.locals = append(sc.locals, local{name: "$" + strconv.Itoa(i), slot: i, value: v})
		}
		sc.locals = append(sc.locals, local{name: "$", slot: len(stack) - 1, value: stack[len(stack)-1]})
	}
	return sc
}

// envOf returns eval's environment as it was when the frame made its call.
func (r *run) envOf(frame int) lisp.Value {
	for frame++; frame < r.m.Depth() && r.m.Frame(frame).Kind == vm.FormFrame; {
		frame++
	}
	if frame < r.m.Depth() {
		for i := r.m.Frame(frame).Bindings; i < r.m.BindingCount(); i++ {
			if b := r.m.Binding(i); b.Kind == vm.EnvBinding {
				return b.Value
			}
		}
	}
	return r.m.Env()
}

func (sc scope) eval(m *vm.Machine, expr string) (lisp.Value, error) {
	form, err := loader.ReadExpression(m.Heap, expr)
	if err != nil {
		return lisp.Nil, err
	}
	env := sc.env
	for _, l := range sc.locals {
		// Reading has interned every name that the expression uses.
		switch symbol := m.Obarray().Find([]byte(l.name)); {
		case symbol == nil:
		case l.value != lisp.Unbound:
			env = lisp.Cons(lisp.Cons(symbol.Value(), l.value), env)
		case mentions(form, symbol.Value(), new(len(expr))): // or it would mean a global of that name
			return lisp.Nil, errNotKept(l.name)
		}
	}
	return m.Eval(form, env)
}

// stackOf returns a compiled frame's stack, and the arguments of any other.
func stackOf(f vm.Frame) []lisp.Value {
	if f.Kind == vm.CodeFrame {
		return f.Stack
	}
	return f.Args
}

func constantsOf(f vm.Frame) []lisp.Value { return f.Func.Slots()[lisp.FuncConstants].Slots() }

// calm takes back an interrupt that came too late to stop anything.
func (s *Session) calm() {
	s.interrupting.Store(false)
	_ = s.run.m.Look(1, s.run.m.Poll) // which fails if there was one
}

// with gives use the value that ref names.
func (s *Session) with(ref Ref, use func(lisp.Value) error) error {
	var values []lisp.Value
	f, hasFrame := s.selectedFrame()
	switch ref.Area {
	case InExpr:
		s.calm()
		return s.run.evalIn(s.selected, ref.Text, use)
	case InResult:
		if p := s.run.here(); p.halts() {
			if v, failed := p.condition(); failed || p.err == nil {
				values = []lisp.Value{v}
			}
		}
	case InStack:
		values = stackOf(f)
	case InBinding:
		for _, b := range s.run.bindings() {
			values = append(values, b.value)
		}
	case InConstant:
		if code, ok := s.codeNamed(ref.Text); ok && ref.Text != "" {
			values = code.Constants
		} else if hasFrame && f.Kind == vm.CodeFrame {
			values = constantsOf(f)
		}
	}
	if ref.Index < 0 || ref.Index >= len(values) || values[ref.Index] == lisp.Unbound {
		return errors.New("there is no value here")
	}
	return use(values[ref.Index])
}

// Whole prints all of a value, on one line.
func (s *Session) Whole(ref Ref) (text string, err error) {
	err = s.with(ref, func(v lisp.Value) error {
		text = s.run.m.Inspect(s.run.partAt(v, ref.Path))
		return nil
	})
	return text, err
}

// Display has an expression evaluated at each stop.
func (s *Session) Display(expr string) (Display, error) {
	if err := checkSyntax(expr); err != nil {
		return Display{}, err
	}
	s.lastDisplay++
	d := s.evalDisplay(Display{ID: s.lastDisplay, Expr: expr})
	d.Changed = false
	s.displays = append(s.displays, d)
	return d, nil
}

func (s *Session) evalDisplay(old Display) Display {
	d := Display{ID: old.ID, Expr: old.Expr}
	err := s.with(Ref{Area: InExpr, Text: d.Expr}, func(v lisp.Value) error {
		d.Value = s.run.m.Preview(v, longPreview)
		return nil
	})
	if err != nil {
		d.Value, d.Failed = err.Error(), true
	}
	d.Changed = d.Value != old.Value
	return d
}

func (s *Session) updateDisplays() {
	for i, d := range s.displays {
		s.displays[i] = s.evalDisplay(d)
	}
}

// Undisplay removes a displayed expression.
func (s *Session) Undisplay(id int) error {
	i := slices.IndexFunc(s.displays, func(d Display) bool { return d.ID == id })
	if i < 0 {
		return fmt.Errorf("there is no display %d", id)
	}
	s.displays = slices.Delete(s.displays, i, i+1)
	return nil
}
