// Package memory is what a program sees of the garbage collector. Go's collector
// frees objects at moments that do not repeat, so none of that may show. Weak tables
// shrink and finalizers run only in garbage-collect, which walks from the roots.
package memory

import (
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "memory", Primitives: []vm.Primitive{
	vm.Def("garbage-collect", 0, 0, collect),
	vm.Def("garbage-collect-maybe", 1, 1, collectMaybe),
	vm.Def("make-finalizer", 1, 1, makeFinalizer),
	// These two watchers, which have no symbol, only tune the collector.
	vm.Def("watch_gc_cons_threshold", 4, 4, vm.Always(lisp.Nil)),
	vm.Def("watch_gc_cons_percentage", 4, 4, vm.Always(lisp.Nil)),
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
	for _, f := range sweep(m) {
		// As in Emacs, an error ends only the finalizer.
		if _, _, err := m.ConditionCase(lisp.T, func() (lisp.Value, error) { return m.Call(f.function) }); err != nil {
			return lisp.Nil, err
		}
	}
	return lisp.Nil, m.RunHooks(symHook)
}

// sweep empties weak tables of what is unreachable, and returns the finalizers that are.
func sweep(m *vm.Machine) (due []*finalizer) {
	w := newWalk(m)
	state := finalizers.Of(m)
	var waiting []*finalizer
	for _, f := range state.waiting {
		if w.reached(f.Value()) {
			waiting = append(waiting, f)
		} else {
			due = append(due, f)
		}
	}
	lisp.Store(m.Heap, &state.waiting, waiting)
	for _, f := range due {
		w.from(f.function)
	}
	for _, table := range w.weak {
		m.KeepEntries(table, func(key, value lisp.Value) bool { return w.holds(table, key, value) })
	}
	return due
}

func collectMaybe(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	_, err := lisp.CheckNatural(a[0])
	return lisp.Nil, err
}

type finalizer struct {
	lisp.Handle
	function lisp.Value
}

// pending lists the finalizers that have not run, oldest first. It is no root.
type pending struct{ waiting []*finalizer }

var finalizers = vm.NewState(func(*vm.Machine) *pending { return &pending{} })

func (*finalizer) TypeOf() lisp.Value { return symFinalizer }

func (*finalizer) String() string { return "#<finalizer>" }

func makeFinalizer(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if m.Version >= since.FinalizerChecks && !m.IsFunction(a[0]) {
		return lisp.Nil, lisp.WrongType(symFunctionp, a[0])
	}
	f, state := &finalizer{function: a[0]}, finalizers.Of(m)
	f.Init(f)
	if a[0].IsTrue() {
		lisp.Store(m.Heap, &state.waiting, append(slices.Clip(state.waiting), f))
	}
	return f.Value(), nil
}
