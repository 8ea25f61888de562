// Package memory is what a program sees of the garbage collector. Go's collector
// does the work at moments that do not repeat, so none of it may show: there are no
// figures, weak tables keep their entries, and finalizers do not run.
package memory

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "memory", Primitives: []vm.Primitive{
	vm.Def("garbage-collect", 0, 0, collect),
	vm.Def("garbage-collect-maybe", 1, 1, collectMaybe),
	vm.Def("make-finalizer", 1, 1, makeFinalizer),
}}

var (
	symCollections = lisp.Known("gcs-done")
	symHook        = lisp.Known("post-gc-hook")
	symFinalizer   = lisp.Known("finalizer")
	symFunctionp   = lisp.Known("functionp")
)

// collect returns nil, as Emacs does when it has no figures to give.
func collect(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	if done := m.Value(symCollections); done.IsFixnum() {
		if err := m.Set(symCollections, lisp.Integer(done.Int64()+1)); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, m.RunHooks(symHook)
}

func collectMaybe(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	_, err := lisp.CheckNatural(a[0])
	return lisp.Nil, err
}

type finalizer struct{ lisp.Handle }

func (*finalizer) TypeOf() lisp.Value { return symFinalizer }

func (*finalizer) String() string { return "#<finalizer>" }

func makeFinalizer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if m.Version >= 29 && !m.IsFunction(a[0]) {
		return lisp.Nil, lisp.WrongType(symFunctionp, a[0])
	}
	f := &finalizer{}
	f.Init(f)
	return f.Value(), nil
}
