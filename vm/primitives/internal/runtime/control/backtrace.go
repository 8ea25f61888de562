package control

import (
	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var backtraces = []vm.Primitive{
	vm.Def("mapbacktrace", 1, 2, mapBacktrace),
	vm.Def("backtrace-frame--internal", 3, 3, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		i, err := frameAt(m, a[1], a[2])
		if err != nil || i < 0 {
			return lisp.Nil, err
		}
		return callOnFrame(m, a[0], i)
	}),
	vm.Def("backtrace--locals", 1, 2, frameLocals),
	vm.Def("backtrace-eval", 2, 3, evalInFrame),
}

// A place is twice the index of a frame, or one more than that for the frame that
// Emacs shows for an instruction of it that has failed. None is negative.

// shown reports whether Emacs has a frame at a place. It has none for the code that
// byte-code runs.
func shown(m *vm.Machine, place int) bool {
	i := place / 2
	if place%2 == 1 {
		return failedCall(m, i).IsTrue()
	}
	if i == 0 || m.Frame(i).Kind != vm.CodeFrame {
		return true
	}
	caller := m.Frame(i - 1)
	return caller.Kind != vm.PrimitiveFrame || caller.Callee.Name() != "byte-code"
}

// failedCall returns (FUNCTION ARG...) for the instruction that a frame is at, if Emacs
// shows that. Such an instruction calls nothing, so a frame above it handles its error.
func failedCall(m *vm.Machine, i int) lisp.Value {
	const longestInline = 127
	f := m.Frame(i)
	if m.Version < since.FailingOpcodeFrames || f.Kind != vm.CodeFrame || i == m.Depth()-1 {
		return lisp.Nil
	}
	in := f.Code.Instructions()[f.Index]
	args, has := f.Stack[len(f.Stack)-in.Pops():], false
	isShort := func(n lisp.Value) bool { return n.IsNatural() && n.Int() <= longestInline }
	switch in.Op.Function() {
	case "car", "cdr", "setcar", "setcdr":
		has = true
	case "nth":
		has = isShort(args[0])
	case "elt":
		has = args[0].IsCons() && isShort(args[1])
	case "aref", "aset":
		has = !args[1].IsFixnum() || args[0].Is(lisp.KindVector) || args[0].Is(lisp.KindRecord)
	}
	if !has {
		return lisp.Nil
	}
	return lisp.Cons(m.Intern(in.Op.Function()), lisp.List(args...))
}

// older returns the place before another.
func older(m *vm.Machine, place int) int {
	for place--; place >= 0 && !shown(m, place); place-- {
	}
	return place
}

// baseFrame returns the place of the newest call of base, which may be nil for the
// newest frame or (OFFSET . FUNCTION).
func baseFrame(m *vm.Machine, base lisp.Value) int {
	i, offset := m.Depth()-1, 0
	if base.IsNil() {
		return 2 * i
	}
	if base.Car().IsFixnum() {
		offset, base = base.Car().Int(), base.Cdr()
	}
	wanted, _ := m.Indirect(base)
	for ; i >= 0; i-- {
		if def, _ := m.Indirect(m.Frame(i).Callee); def == wanted {
			break
		}
	}
	return back(m, 2*i, offset)
}

func back(m *vm.Machine, place, count int) int {
	for ; count > 0 && place >= 0; count-- {
		place = older(m, place)
	}
	return place
}

func frameAt(m *vm.Machine, count, base lisp.Value) (int, error) {
	n, err := lisp.CheckNatural(count)
	return back(m, baseFrame(m, base), n), err
}

func callOnFrame(m *vm.Machine, f lisp.Value, place int) (lisp.Value, error) {
	frame := m.Frame(place / 2)
	if place%2 == 1 {
		call := failedCall(m, place/2)
		return m.Call(f, lisp.T, call.Car(), call.Cdr(), lisp.Nil)
	} else if frame.Kind == vm.FormFrame {
		return m.Call(f, lisp.Nil, frame.Callee, frame.Form.Cdr(), lisp.Nil)
	}
	return m.Call(f, lisp.T, frame.Callee, lisp.List(frame.Args...), lisp.Nil)
}

func mapBacktrace(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	for i := baseFrame(m, a[1]); i >= 0; i = older(m, i) {
		if _, err := callOnFrame(m, a[0], i); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, nil
}

// valueAt returns what the variable or environment that the binding at an index
// shadows came to hold, before any binding from end on.
func valueAt(m *vm.Machine, shadowing vm.Binding, end int) lisp.Value {
	for i := end; i < m.BindingCount(); i++ {
		if b := m.Binding(i); b.Symbol == shadowing.Symbol && (b.Symbol != nil || b.Kind == vm.EnvBinding) {
			return b.Value
		}
	}
	if shadowing.Symbol == nil {
		return m.Env()
	}
	return m.ValueIn(shadowing.Symbol, m.Buffer())
}

// frameLocals lists the variables that a frame bound.
func frameLocals(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	i, err := frameAt(m, a[0], a[1])
	if err != nil {
		return lisp.Nil, err
	}
	if i < 0 || i/2 == m.Depth()-1 {
		return lisp.Nil, lisp.Errorf("Activation frame not found!")
	} else if i%2 == 1 {
		return lisp.Nil, nil
	}
	i /= 2
	var locals lisp.ListBuilder
	end := m.Frame(i + 1).Bindings
	for j := m.Frame(i).Bindings; j < end; j++ {
		switch b := m.Binding(j); {
		case b.Symbol != nil:
			if v := valueAt(m, b, j+1); v != lisp.Unbound {
				locals.Add(lisp.Cons(b.Symbol.Value(), v))
			}
		case b.Kind == vm.EnvBinding:
			for entry := range valueAt(m, b, j+1).Items {
				if entry.IsCons() {
					locals.Add(lisp.Cons(entry.Car(), entry.Cdr()))
				}
			}
		}
	}
	return locals.List(), nil
}

// evalInFrame evaluates a form with the variables as they were when a frame was made.
func evalInFrame(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	i, err := frameAt(m, a[1], a[2])
	if err != nil {
		return lisp.Nil, err
	}
	if i < 0 {
		return lisp.Nil, lisp.Errorf("Activation frame not found!")
	}
	first := m.Frame((i + 1) / 2).Bindings
	var pairs []lisp.Value
	for j := m.BindingCount() - 1; j >= first; j-- {
		if b := m.Binding(j); b.Symbol != nil && (b.Kind != vm.LocalBinding || b.Buffer == m.Buffer()) {
			pairs = append(pairs, b.Symbol.Value(), b.Value)
		}
	}
	env := valueAt(m, vm.Binding{}, first)
	return m.With(func() (lisp.Value, error) { return m.Eval(a[0], env) }, pairs...)
}
