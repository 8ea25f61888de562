package inspect

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// LookSteps bounds an expression of the user's, which may well not end.
const LookSteps = 20_000_000

func CheckSyntax(expr string) error {
	const anyVersion = 30
	_, err := loader.ReadExpression(lisp.NewHeap(anyVersion), expr)
	return err
}

// Look runs f off the clock and takes back all that it did.
func (p *Program) Look(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = crash.Of(cause)
		}
	}()
	return p.M.Look(LookSteps, func() error {
		// The error's data may not survive the rollback, so it is printed first.
		_, err := p.M.Run(func() (lisp.Value, error) { return lisp.Nil, f() })
		if signal, ok := errors.AsType[*lisp.Signal](err); ok {
			return errors.New(p.M.Preview(signal.Condition(), LongPreview))
		}
		return err
	})
}

// EvalIn evaluates expr in the frame at an index, or in none if that is -1, and
// gives use the value before all is taken back.
func (p *Program) EvalIn(frame int, expr string, use func(lisp.Value) error) error {
	return p.EvalWith(p.ScopeOf(frame, expr), expr, use)
}

// EvalWith is EvalIn for any scope.
func (p *Program) EvalWith(scope Scope, expr string, use func(lisp.Value) error) error {
	return p.Look(func() error {
		v, err := scope.Eval(p.M, expr)
		if err != nil {
			return err
		}
		return use(v)
	})
}

// A Scope is the variables of a frame.
type Scope struct {
	locals []Local
	env    lisp.Value // of interpreted code
}

// With returns the scope with more variables.
func (sc Scope) With(locals []Local) Scope { return Scope{slices.Concat(sc.locals, locals), sc.env} }

// ScopeOf returns the variables that expr may use in the frame at an index.
func (p *Program) ScopeOf(frame int, expr string) Scope { return p.scopeWith(p.Locals, frame, expr) }

func (p *Program) scopeWith(locals func(vm.Frame) []Local, frame int, expr string) Scope {
	sc := Scope{env: lisp.List(lisp.T)}
	if frame < 0 {
		frame = p.M.Depth() - 1
	}
	if frame < 0 {
		return sc
	}
	f := p.M.Frame(frame)
	if env := p.envOf(frame); f.Kind != vm.CodeFrame && env.IsTrue() {
		sc.env = env
	}
	sc.locals = locals(f)
	if stack := StackOf(f); strings.Contains(expr, "$") && len(stack) > 0 {
		for i, v := range stack {
			sc.locals = append(sc.locals, Local{Name: "$" + strconv.Itoa(i), Slot: i, Value: v})
		}
		sc.locals = append(sc.locals, Local{Name: "$", Slot: len(stack) - 1, Value: stack[len(stack)-1]})
	}
	return sc
}

// envOf returns eval's environment as it was when the frame made its call.
func (p *Program) envOf(frame int) lisp.Value {
	for frame++; frame < p.M.Depth() && p.M.Frame(frame).Kind == vm.FormFrame; {
		frame++
	}
	if frame < p.M.Depth() {
		for i := p.M.Frame(frame).Bindings; i < p.M.BindingCount(); i++ {
			if b := p.M.Binding(i); b.Kind == vm.EnvBinding {
				return b.Value
			}
		}
	}
	return p.M.Env()
}

func (sc Scope) Eval(m *vm.Machine, expr string) (lisp.Value, error) {
	form, err := loader.ReadExpression(m.Heap, expr)
	if err != nil {
		return lisp.Nil, err
	}
	env := sc.env
	for _, l := range sc.locals {
		// Reading has interned every name that the expression uses.
		switch symbol := m.Obarray().Find([]byte(l.Name)); {
		case symbol == nil:
		case l.Value != lisp.Unbound:
			env = lisp.Cons(lisp.Cons(symbol.Value(), l.Value), env)
		case mentions(form, symbol.Value(), new(len(expr))): // or it would mean a global of that name
			return lisp.Nil, errNotKept(l.Name)
		}
	}
	return m.Eval(form, env)
}

func (p *Program) setSlot(frame int, l Local, v lisp.Value) error {
	switch {
	case frame < 0 || p.M.Frame(frame).Kind != vm.CodeFrame:
		return errors.New("only the stack of compiled code can be changed")
	case l.Box.IsCons():
		p.M.SetCar(l.Box, v)
	case l.Where == srcmap.Passed:
		return fmt.Errorf("%s is no longer on the stack", l.Name)
	case l.Slot < 0:
		return fmt.Errorf("%s has no stack slot of its own here, so it cannot be changed", l.Name)
	case !p.M.Looking(): // A trial could not take it back.
		p.M.SetStackSlot(frame, l.Slot, v)
	}
	return nil
}

// ArgumentScope is ScopeOf as it is without source maps.
func (p *Program) ArgumentScope(frame int, expr string) Scope {
	return p.scopeWith(p.arguments, frame, expr)
}

// Assign gives target, a name in the scope of a frame or else a variable, the value of expr.
func (p *Program) Assign(sc Scope, frame int, target, expr string) error {
	v, err := sc.Eval(p.M, expr)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(sc.locals, func(l Local) bool { return l.Name == target }); i >= 0 {
		return p.setSlot(frame, sc.locals[i], v)
	}
	symbol, err := loader.ReadExpression(p.M.Heap, target)
	switch binding := p.M.Assq(symbol, sc.env); {
	case err != nil:
		return err
	case target[0] == '$':
		return fmt.Errorf("the stack has no slot %s", target)
	case binding.IsCons():
		p.M.SetCdr(binding, v)
		return nil
	}
	return p.M.Set(symbol, v)
}

// WithOperands adds to a scope the arguments of the named primitive, if the frame at an
// index is about to run the instruction that stands for it.
func (p *Program) WithOperands(sc Scope, frame int, name string) Scope {
	if f, subr := p.M.Frame(frame), p.Definition(name).Subr(); subr != nil && f.Kind == vm.CodeFrame {
		if in := f.Code.Instructions()[f.Index]; in.Op.Function() == subr.Name {
			sc.locals = append(sc.locals, p.primitiveArguments(subr, f.Stack[len(f.Stack)-in.Pops():])...)
		}
	}
	return sc
}

// Uses reports whether expr names a variable of the scope.
func (p *Program) Uses(sc Scope, expr string) (uses bool) {
	_ = p.Look(func() error { // What cannot be read names none.
		form, err := loader.ReadExpression(p.M.Heap, expr)
		names := func(symbol lisp.Value) bool { return mentions(form, symbol, new(len(expr))) }
		uses = slices.ContainsFunc(sc.locals, func(l Local) bool { return p.Symbol(l.Name) != nil && names(p.Symbol(l.Name).Value()) })
		for binding := range sc.env.Items {
			uses = uses || binding.IsCons() && names(binding.Car())
		}
		return err
	})
	return uses
}
