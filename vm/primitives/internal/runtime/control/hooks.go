package control

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var hooks = []vm.Primitive{
	vm.Def("run-hooks", 0, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		for _, hook := range a {
			if err := m.RunHooks(hook); err != nil {
				return lisp.Nil, err
			}
		}
		return lisp.Nil, nil
	}),
	vm.Def("run-hook-with-args", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, m.RunHooks(a[0], a[1:]...)
	}),
	vm.Def("run-hook-with-args-until-success", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return firstTrue(m, a[0], func(f lisp.Value) (lisp.Value, error) { return m.Call(f, a[1:]...) })
	}),
	vm.Def("run-hook-with-args-until-failure", 1, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		failed, err := firstTrue(m, a[0], func(f lisp.Value) (lisp.Value, error) {
			v, err := m.Call(f, a[1:]...)
			return lisp.Bool(v.IsNil()), err
		})
		return lisp.Bool(failed.IsNil()), err
	}),
	vm.Def("run-hook-wrapped", 2, lisp.Many, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return firstTrue(m, a[0], func(f lisp.Value) (lisp.Value, error) {
			return m.Call(a[1], append([]lisp.Value{f}, a[2:]...)...)
		})
	}),
}

// firstTrue returns the first value other than nil that call gives for a function on the hook.
func firstTrue(m *vm.Machine, hook lisp.Value, call func(f lisp.Value) (lisp.Value, error)) (v lisp.Value, err error) {
	err = m.EachOnHook(hook, func(f lisp.Value) (bool, error) {
		v, err = call(f)
		return v.IsTrue(), err
	})
	return v, err
}
