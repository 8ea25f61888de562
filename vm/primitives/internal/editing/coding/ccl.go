package coding

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// CCL programs can be registered, so that libraries which define some can load.
// They cannot be run.
var cclPrimitives = []vm.Primitive{
	vm.Def("register-ccl-program", 2, 2, registerProgram),
	vm.Def("ccl-program-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(isProgram(a[0]) || m.Get(a[0], symProgramIndex).IsNatural()), nil
	}),
}

var (
	symProgramIndex = lisp.Known("ccl-program-idx")
	symVectorp      = lisp.Known("vectorp")

	programCount = vm.NewState(func(m *vm.Machine) *int {
		count, _ := lisp.Length(fact(m, "ccl-programs"))
		return &count
	})
)

// isProgram checks the header of compiled CCL: a buffer factor and where the code ends.
func isProgram(v lisp.Value) bool {
	code := v.Slots()
	return v.Is(lisp.KindVector) && len(code) > 2 && code[0].IsNatural() && code[1].IsNatural() && code[1].Int() <= len(code)
}

func registerProgram(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch _, err := m.CheckSymbol(a[0]); {
	case err != nil:
		return lisp.Nil, err
	case a[1].IsTrue() && !a[1].Is(lisp.KindVector):
		return lisp.Nil, lisp.WrongType(symVectorp, a[1])
	case a[1].IsTrue() && !isProgram(a[1]):
		return lisp.Nil, lisp.Errorf("Error in CCL program")
	}
	if index := m.Get(a[0], symProgramIndex); index.IsNatural() {
		return index, nil
	}
	count := programCount.Of(m)
	index := lisp.Int(*count)
	lisp.Store(m.Heap, count, *count+1)
	return index, m.Put(a[0], symProgramIndex, index)
}
