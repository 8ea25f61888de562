package control

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var functions = []vm.Primitive{
	vm.Def("functionp", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(m.IsFunction(a[0])), nil
	}),
	vm.Def("indirect-function", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return m.Indirect(a[0]) }),
	vm.Def("function-equal", 2, 2, functionEqual),
	vm.Def("func-arity", 1, 1, funcArity),
	ofSubr("subr-arity", subrArity),
	ofSubr("subr-name", func(s *lisp.Subr) lisp.Value { return lisp.Str(s.Name) }),
	// No function is native here, and these are the answers for one that is not.
	ofSubr("subr-native-lambda-list", func(*lisp.Subr) lisp.Value { return lisp.T }),
	ofSubr("subr-native-comp-unit", func(*lisp.Subr) lisp.Value { return lisp.Nil }),
	ofSubr("subr-type", func(*lisp.Subr) lisp.Value { return lisp.Nil }),
	vm.Def("byte-code", 3, 3, byteCode),
	vm.Def("make-byte-code", 4, lisp.Many, makeByteCode),
	vm.Def("make-closure", 1, lisp.Many, makeClosure),
	vm.Def("make-interpreted-closure", 3, 5, makeInterpretedClosure),
}

var (
	symMany            = lisp.Known("many")
	symUnevalled       = lisp.Known("unevalled")
	symSubrp           = lisp.Known("subrp")
	symConsp           = lisp.Known("consp")
	symByteCodep       = lisp.Known("byte-code-function-p")
	symLambda          = lisp.Known("lambda")
	symClosure         = lisp.Known("closure")
	symOptional        = lisp.Known("&optional")
	symRest            = lisp.Known("&rest")
	symVoidFunction    = lisp.Known("void-function")
	symInvalidFunction = lisp.Known("invalid-function")
)

func ofSubr(name string, get func(*lisp.Subr) lisp.Value) vm.Primitive {
	return vm.Def(name, 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if subr := a[0].Subr(); subr != nil {
			return get(subr), nil
		}
		return lisp.Nil, lisp.WrongType(symSubrp, a[0])
	})
}

func arity(least, most int) lisp.Value {
	switch most {
	case lisp.Many:
		return lisp.Cons(lisp.Int(least), symMany)
	case lisp.Unevalled:
		return lisp.Cons(lisp.Int(least), symUnevalled)
	}
	return lisp.Cons(lisp.Int(least), lisp.Int(most))
}

func subrArity(s *lisp.Subr) lisp.Value { return arity(s.Min, s.Max) }

func funcArity(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	def, err := m.Indirect(a[0])
	if err == nil && def.Car() == symAutoload {
		if err = m.Autoload(def, a[0], lisp.Nil); err == nil {
			def, err = m.Indirect(a[0])
		}
	}
	if def.Car() == symMacro {
		def = def.Cdr()
	}
	switch head := m.Bare(def.Car()); {
	case err != nil:
		return lisp.Nil, err
	case def.IsNil():
		return lisp.Nil, lisp.NewSignal(symVoidFunction, a[0])
	case def.Subr() != nil:
		return subrArity(def.Subr()), nil
	case def.Func() != nil:
		return arityOf(m, def, def.Slots()[lisp.FuncArgs])
	case head == symLambda && def.Cdr().IsCons():
		return arityOf(m, def, def.Nth(1))
	case head == symClosure && m.Version < since.FunctionObjects && def.Cdr().Cdr().IsCons():
		return arityOf(m, def, def.Nth(2))
	}
	return lisp.Nil, lisp.NewSignal(symInvalidFunction, a[0])
}

func arityOf(m *vm.Machine, f, parameters lisp.Value) (lisp.Value, error) {
	if parameters.IsFixnum() {
		if parameters.Int()&128 != 0 {
			return arity(parameters.Int()&127, lisp.Many), nil
		}
		return arity(parameters.Int()&127, parameters.Int()>>8), nil
	}
	least, most, optional := 0, 0, false
	for name := range parameters.Items {
		switch name = m.Bare(name); {
		case !name.IsSymbol():
			return lisp.Nil, lisp.NewSignal(symInvalidFunction, f)
		case name == symRest:
			return arity(least, lisp.Many), nil
		case name == symOptional:
			optional = true
		case optional:
			most++
		default:
			least, most = least+1, most+1
		}
	}
	if _, err := lisp.Length(parameters); err != nil {
		return lisp.Nil, lisp.NewSignal(symInvalidFunction, f)
	}
	return arity(least, most), nil
}

// functionEqual reports whether two functions were made from the same code.
func functionEqual(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	f, g := a[0], a[1]
	switch {
	case f.Func() != nil && g.Func() != nil:
		f, g = f.Slots()[lisp.FuncCode], g.Slots()[lisp.FuncCode]
	case f.Car() == symClosure && g.Car() == symClosure && m.Version < since.FunctionObjects:
		f, g = f.Cdr().Cdr(), g.Cdr().Cdr()
	}
	return lisp.Bool(m.Eq(f, g)), nil
}

func byteCode(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if !a[0].IsString() || !a[1].Is(lisp.KindVector) || !a[2].IsNatural() {
		return lisp.Nil, lisp.Errorf("Invalid byte-code")
	}
	return m.Call(lisp.WithSlots(lisp.KindFunc, []lisp.Value{lisp.Int(0), a[0], a[1], a[2]}))
}

func makeByteCode(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	args, code := a[lisp.FuncArgs], a[lisp.FuncCode].Str()
	if !args.IsFixnum() && !args.IsList() || code == nil || code.Multibyte() ||
		!a[lisp.FuncConstants].Is(lisp.KindVector) || !a[lisp.FuncDepth].IsNatural() {
		return lisp.Nil, lisp.Errorf("Invalid byte-code object")
	}
	return m.MakeByteCode(slices.Clone(a)), nil
}

func makeClosure(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	prototype := a[0].Func()
	if prototype == nil || !prototype.Slots()[lisp.FuncConstants].Is(lisp.KindVector) {
		return lisp.Nil, lisp.WrongType(symByteCodep, a[0])
	}
	if len(a)-1 > len(prototype.Slots()[lisp.FuncConstants].Slots()) {
		return lisp.Nil, lisp.Errorf("Closure vars do not fit in constvec")
	}
	return m.MakeClosure(prototype, a[1:]), nil
}

func makeInterpretedClosure(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	parameters, body, env, doc, interactive := a[0], a[1], a[2], a[3], a[4]
	switch {
	case !body.IsCons():
		return lisp.Nil, lisp.WrongType(symConsp, body)
	case !parameters.IsList():
		return lisp.Nil, lisp.NotList(parameters)
	case !interactive.IsList():
		return lisp.Nil, lisp.NotList(interactive)
	}
	slots := []lisp.Value{parameters, body, env}
	if doc.IsTrue() || interactive.IsTrue() {
		slots = append(slots, lisp.Nil, doc)
	}
	if spec, modes := interactive.Nth(1), interactive.Cdr().Cdr(); modes.IsTrue() {
		slots = append(slots, lisp.Vector(spec, modes))
	} else if interactive.IsTrue() {
		slots = append(slots, spec)
	}
	return lisp.WithSlots(lisp.KindFunc, slots), nil
}
