package processes

import (
	"math/bits"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/host/world"
)

var fieldPrimitives = []vm.Primitive{
	vm.Def("processp", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		_, ok := lisp.As[*process](a[0])
		return lisp.Bool(ok), nil
	}),
	vm.Def("process-list", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		var list lisp.ListBuilder
		for _, p := range states.Of(m).listed {
			list.Add(p.Value())
		}
		return list.List(), nil
	}),
	vm.Def("get-process", 1, 1, getProcess),
	vm.Def("get-buffer-process", 1, 1, func(m *vm.Machine, a []lisp.Value) (buffer lisp.Value, err error) {
		if a[0].IsTrue() {
			buffer, err = m.CallPrimitive("get-buffer", a[0])
		}
		if buffer.IsNil() {
			return lisp.Nil, err
		}
		return valueOf(states.Of(m).inBuffer(buffer)), nil
	}),
	vm.Def("process-status", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].IsString() && states.Of(m).named(a[0].Str().String()) == nil {
			return lisp.Nil, nil
		}
		return onAny(processStatus)(m, a)
	}),
	vm.Def("process-exit-status", 1, 1, on(func(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
		err := refresh(m, p)
		return lisp.Int(p.status.code), err
	})),
	getter("process-name", func(p *process) lisp.Value { return p.name }),
	getter("process-type", func(p *process) lisp.Value { return p.kind }),
	getter("process-mark", func(p *process) lisp.Value { return p.mark.Value() }),
	getter("process-buffer", func(p *process) lisp.Value { return p.buffer }),
	getter("process-filter", func(p *process) lisp.Value { return p.filter }),
	getter("process-sentinel", func(p *process) lisp.Value { return p.sentinel }),
	getter("process-plist", func(p *process) lisp.Value { return p.plist }),
	getter("process-thread", func(p *process) lisp.Value {
		if !threads.IsLive(p.thread) {
			return lisp.Nil
		}
		return p.thread
	}),
	getter("process-query-on-exit-flag", func(p *process) lisp.Value { return p.query }),
	getter("process-inherit-coding-system-flag", func(p *process) lisp.Value { return p.inherit }),
	getter("process-coding-system", func(p *process) lisp.Value { return lisp.Cons(p.decoding, p.encoding) }),
	getter("process-command", func(p *process) lisp.Value { return or(p.command, lisp.Bool(p.paused)) }),
	getter("process-id", func(p *process) lisp.Value {
		if p.kind != symReal {
			return lisp.Nil
		}
		return lisp.Int(p.pid)
	}),
	vm.Def("process-tty-name", 1, 2, on(ttyName)),
	vm.Def("process-contact", 1, 3, on(contact)),

	setter("set-process-buffer", setBuffer),
	setter("set-process-filter", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		return p.set(m, &p.filter, keyFilter, or(v, symDefaultFilter))
	}),
	setter("set-process-sentinel", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		return p.set(m, &p.sentinel, keySentinel, or(v, symDefaultSentinel))
	}),
	setter("set-process-plist", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		if !v.IsList() {
			return lisp.Nil, lisp.NotList(v)
		}
		m.Assign(&p.plist, v)
		return v, nil
	}),
	setter("set-process-thread", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		if err := threads.Check(v); v.IsTrue() && err != nil {
			return lisp.Nil, err
		}
		m.Assign(&p.thread, v)
		lisp.Store(m.Heap, &p.pinned, true)
		threads.Stir(m)
		return v, nil
	}),
	setter("set-process-query-on-exit-flag", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		m.Assign(&p.query, lisp.Bool(v.IsTrue()))
		return v, nil
	}),
	setter("set-process-inherit-coding-system-flag", func(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
		m.Assign(&p.inherit, lisp.Bool(v.IsTrue()))
		return v, nil
	}),
	vm.Def("set-process-coding-system", 1, 3, on(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, p.setCoding(m, a[1], a[2])
	})),
}

var (
	symStdin  = lisp.Known("stdin")
	symStdout = lisp.Known("stdout")
	symStderr = lisp.Known("stderr")
)

func getter(name string, get func(*process) lisp.Value) vm.Primitive {
	return vm.Def(name, 1, 1, on(func(_ *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) { return get(p), nil }))
}

func setter(name string, set func(*vm.Machine, *process, lisp.Value) (lisp.Value, error)) vm.Primitive {
	return vm.Def(name, 2, 2, on(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) { return set(m, p, a[1]) }))
}

// set changes a field, and the option for it that a connection shows.
func (p *process) set(m *vm.Machine, field *lisp.Value, key, v lisp.Value) (lisp.Value, error) {
	if m.Assign(field, v); p.kind == symReal {
		return v, nil
	}
	return v, p.note(m, key, v)
}

// note sets an item of what process-contact gives.
func (p *process) note(m *vm.Machine, key, v lisp.Value) error {
	contact, err := m.PlistPut(p.contact, key, v)
	if err == nil {
		m.Assign(&p.contact, contact)
	}
	return err
}

func setBuffer(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
	if _, err := buffers.Check(v); v.IsTrue() && err != nil {
		return lisp.Nil, err
	}
	changed := v != p.buffer
	_, err := p.set(m, &p.buffer, keyBuffer, v)
	if b := p.liveBuffer(); b != nil && changed {
		p.mark.Set(m.Heap, b, b.Max())
	}
	return v, err
}

func getProcess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, ok := lisp.As[*process](a[0]); ok {
		return a[0], nil
	}
	name, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	return valueOf(states.Of(m).named(name.String())), nil
}

func processStatus(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
	switch err := refresh(m, p); {
	case err != nil || p.kind == symReal:
		return p.status.symbol, err
	case p.status.symbol == symExit:
		return symClosed, nil
	case p.paused:
		return symStop, nil
	case p.status.symbol == symRun:
		return symOpen, nil
	}
	return p.status.symbol, nil
}

// refresh lets a loop that never waits see a program end, as it would in Emacs. It asks
// ever less often, so that such a loop does not fill the log.
func refresh(m *vm.Machine, p *process) error {
	const longest = 1 << 12
	s := states.Of(m)
	if p.channel == 0 || p.hasEnded() || m.Looking() {
		return nil
	}
	if lisp.Store(m.Heap, &s.queries, s.queries+1); bits.OnesCount(uint(s.queries)) > 1 && s.queries%longest > len(s.listed) {
		return nil
	}
	e, err := act(m, "status", p.label(), func(w *world.World) (world.Event, error) { return w.Fate(p.channel), nil })
	if err == nil && (e.Kind == world.Lost || e.Ends() && p.kind == symReal) {
		p.settle(m, e)
	}
	return err
}

func ttyName(_ *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	has := true
	switch a[1] {
	case lisp.Nil:
	case symStdin:
		has = p.terminalIn
	case symStdout:
		has = p.terminalOut
	case symStderr:
		has = p.terminalOut && !p.ownErrors
	default:
		return lisp.Nil, lisp.ErrorWith("Unknown stream", a[1])
	}
	if !has || p.terminal == "" {
		return lisp.Nil, nil
	}
	return lisp.Str(p.terminal), nil
}

func contact(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	if p.kind == symReal {
		return lisp.T, nil
	}
	var err error
	if p.datagrams && (a[1] == lisp.T || a[1] == keyRemote) {
		err = p.note(m, keyRemote, p.partner)
	}
	switch key := a[1]; {
	case key == lisp.T:
		return p.contact, err
	case key.IsTrue():
		return m.PlistGet(p.contact, key), err
	case p.kind == symPipe:
		return lisp.T, nil
	}
	return lisp.List(m.PlistGet(p.contact, keyHost), m.PlistGet(p.contact, keyService)), nil
}
