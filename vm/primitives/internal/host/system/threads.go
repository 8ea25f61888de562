package system

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// There is only the main thread, so a mutex is never contended.
var threadPrimitives = []vm.Primitive{
	vm.Def("current-thread", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return MainThread(m), nil
	}),
	vm.Def("all-threads", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.List(MainThread(m)), nil
	}),
	vm.Def("thread-yield", 0, 0, none),
	vm.Def("thread-last-error", 0, 1, none),
	vm.Def("thread-name", 1, 1, onThread(none)),
	vm.Def("thread--blocker", 1, 1, onThread(none)),
	vm.Def("thread-live-p", 1, 1, onThread(func(*vm.Machine, []lisp.Value) (lisp.Value, error) { return lisp.T, nil })),
	vm.Def("thread-join", 1, 1, onThread(func(*vm.Machine, []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, lisp.Errorf("Cannot join current thread")
	})),
	vm.Def("thread-signal", 3, 3, onThread(func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return m.CallPrimitive("signal", a[1], a[2])
	})),
	vm.Def("make-mutex", 0, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		x := &mutex{name: a[0]}
		x.Init(x)
		return x.Value(), checkName(a[0])
	}),
	vm.Def("mutex-name", 1, 1, on(symMutexp, func(_ *vm.Machine, x *mutex) (lisp.Value, error) { return x.name, nil })),
	vm.Def("mutex-lock", 1, 1, on(symMutexp, func(m *vm.Machine, x *mutex) (lisp.Value, error) {
		lisp.Store(m.Heap, &x.held, x.held+1)
		return lisp.Nil, nil
	})),
	vm.Def("mutex-unlock", 1, 1, on(symMutexp, func(m *vm.Machine, x *mutex) (lisp.Value, error) {
		if x.held == 0 {
			return lisp.Nil, lisp.Errorf("Cannot unlock mutex owned by another thread")
		}
		lisp.Store(m.Heap, &x.held, x.held-1)
		return lisp.Nil, nil
	})),
	vm.Def("make-condition-variable", 1, 2, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		x, ok := lisp.As[*mutex](a[0])
		if !ok {
			return lisp.Nil, lisp.WrongType(symMutexp, a[0])
		}
		c := &condition{mutex: x, name: a[1]}
		c.Init(c)
		return c.Value(), checkName(a[1])
	}),
	vm.Def("condition-name", 1, 1, on(symConditionp, func(_ *vm.Machine, c *condition) (lisp.Value, error) {
		return c.name, nil
	})),
	vm.Def("condition-mutex", 1, 1, on(symConditionp, func(_ *vm.Machine, c *condition) (lisp.Value, error) {
		return c.mutex.Value(), nil
	})),
	vm.Def("condition-notify", 1, 2, on(symConditionp, func(_ *vm.Machine, c *condition) (lisp.Value, error) {
		return lisp.Nil, c.checkHeld()
	})),
	vm.Def("condition-wait", 1, 1, on(symConditionp, func(_ *vm.Machine, c *condition) (lisp.Value, error) {
		if err := c.checkHeld(); err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, vm.Unsupported("condition-wait", "no other thread could end the wait")
	})),
}

var (
	symMainThread = lisp.Known("main-thread")
	symThread     = lisp.Known("thread")
	symThreadp    = lisp.Known("threadp")
	symMutex      = lisp.Known("mutex")
	symMutexp     = lisp.Known("mutexp")
	symCondition  = lisp.Known("condition-variable")
	symConditionp = lisp.Known("condition-variable-p")
)

type thread struct{ lisp.Handle }

func (*thread) TypeOf() lisp.Value { return symThread }
func (*thread) String() string     { return "#<thread main>" }

type mutex struct {
	lisp.Handle
	name lisp.Value
	held int
}

func (*mutex) TypeOf() lisp.Value { return symMutex }
func (x *mutex) String() string   { return printed("mutex", x.name) }

type condition struct {
	lisp.Handle
	name  lisp.Value
	mutex *mutex
}

func (*condition) TypeOf() lisp.Value { return symCondition }
func (c *condition) String() string   { return printed("condvar", c.name) }

func (c *condition) checkHeld() error {
	if c.mutex.held == 0 {
		return lisp.Errorf("Condition variable's mutex is not held by current thread")
	}
	return nil
}

func printed(kind string, name lisp.Value) string {
	if name.IsString() {
		kind += " " + name.Str().String()
	}
	return "#<" + kind + ">"
}

func checkName(name lisp.Value) (err error) {
	if name.IsTrue() {
		_, err = lisp.CheckString(name)
	}
	return err
}

var mainThread = vm.NewState(func(*vm.Machine) *thread {
	t := &thread{}
	t.Init(t)
	return t
})

// MainThread returns the machine's one thread.
func MainThread(m *vm.Machine) lisp.Value { return mainThread.Of(m).Value() }

func startThread(m *vm.Machine) error {
	m.SetCell(m.Symbol(symMainThread), lisp.ValueCell, MainThread(m))
	return nil
}

// on makes a primitive of a function on its first argument, which must be a T.
func on[T lisp.Object](predicate lisp.Value, body func(*vm.Machine, T) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		object, ok := lisp.As[T](a[0])
		if !ok {
			return lisp.Nil, lisp.WrongType(predicate, a[0])
		}
		return body(m, object)
	}
}

func onThread(body vm.Func) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0] != MainThread(m) {
			return lisp.Nil, lisp.WrongType(symThreadp, a[0])
		}
		return body(m, a)
	}
}
