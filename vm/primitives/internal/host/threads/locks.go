package threads

import (
	"cmp"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var lockPrimitives = []vm.Primitive{
	vm.Def("make-mutex", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		x := &mutex{name: a[0], number: schedulers.Of(m).next(m)}
		x.Init(x)
		return x.Value(), checkName(a[0])
	}),
	vm.Def("mutex-name", 1, 1, field(symMutexp, func(x *mutex) lisp.Value { return x.name })),
	vm.Def("mutex-lock", 1, 1, on(symMutexp, func(m *vm.Machine, x *mutex, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, x.lock(m, 1)
	})),
	vm.Def("mutex-unlock", 1, 1, on(symMutexp, func(m *vm.Machine, x *mutex, _ []lisp.Value) (lisp.Value, error) {
		if x.owner != schedulers.Of(m).current {
			return lisp.Nil, lisp.Errorf("Cannot unlock mutex owned by another thread")
		}
		x.unlock(m, 1)
		return lisp.Nil, nil
	})),
	vm.Def("make-condition-variable", 1, 2, on(symMutexp, func(m *vm.Machine, x *mutex, a []lisp.Value) (lisp.Value, error) {
		c := &condition{mutex: x, name: a[1], number: schedulers.Of(m).next(m)}
		c.Init(c)
		return c.Value(), checkName(a[1])
	})),
	vm.Def("condition-name", 1, 1, field(symConditionp, func(c *condition) lisp.Value { return c.name })),
	vm.Def("condition-mutex", 1, 1, field(symConditionp, func(c *condition) lisp.Value { return c.mutex.Value() })),
	vm.Def("condition-notify", 1, 2, on(symConditionp, func(m *vm.Machine, c *condition, a []lisp.Value) (lisp.Value, error) {
		err := c.checkHeld(m)
		if err == nil {
			schedulers.Of(m).release(m, c.Value(), a[1].IsTrue())
		}
		return lisp.Nil, err
	})),
	vm.Def("condition-wait", 1, 1, on(symConditionp, wait)),
}

var (
	symMutex      = lisp.Known("mutex")
	symMutexp     = lisp.Known("mutexp")
	symCondition  = lisp.Known("condition-variable")
	symConditionp = lisp.Known("condition-variable-p")
)

type mutex struct {
	lisp.Handle
	name         lisp.Value
	number, held int
	owner        *thread
}

func (*mutex) TypeOf() lisp.Value { return symMutex }
func (x *mutex) String() string   { return printed("mutex", x.name, x.number) }

func (x *mutex) lock(m *vm.Machine, times int) error {
	s := schedulers.Of(m)
	for x.owner != nil && x.owner != s.current {
		if err := s.block(m, x.Value()); err != nil {
			return err
		}
	}
	lisp.Store(m.Heap, &x.owner, s.current)
	lisp.Store(m.Heap, &x.held, x.held+times)
	return nil
}

func (x *mutex) unlock(m *vm.Machine, times int) {
	if lisp.Store(m.Heap, &x.held, x.held-times); x.held == 0 {
		lisp.Store(m.Heap, &x.owner, nil)
		schedulers.Of(m).release(m, x.Value(), true)
	}
}

type condition struct {
	lisp.Handle
	name   lisp.Value
	number int
	mutex  *mutex
}

func (*condition) TypeOf() lisp.Value { return symCondition }
func (c *condition) String() string   { return printed("condvar", c.name, c.number) }

func (c *condition) checkHeld(m *vm.Machine) error {
	if c.mutex.owner != schedulers.Of(m).current {
		return lisp.Errorf("Condition variable's mutex is not held by current thread")
	}
	return nil
}

func wait(m *vm.Machine, c *condition, _ []lisp.Value) (lisp.Value, error) {
	if err := c.checkHeld(m); err != nil {
		return lisp.Nil, err
	}
	held := c.mutex.held
	c.mutex.unlock(m, held)
	// The mutex is taken again even if a signal ends the wait.
	err := schedulers.Of(m).block(m, c.Value())
	if _, signalled := err.(*lisp.Signal); err != nil && !signalled { //nolint:errorlint // it is never wrapped
		return lisp.Nil, err
	}
	return lisp.Nil, cmp.Or(c.mutex.lock(m, held), err)
}
