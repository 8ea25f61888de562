package processes

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/host/world"
	"elcdbg/vm/text"
)

var controlPrimitives = []vm.Primitive{
	vm.Def("process-send-string", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if _, err := lisp.CheckString(a[1]); err != nil {
			return lisp.Nil, err
		}
		return onAny(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
			return lisp.Nil, p.send(m, a[1].Str())
		})(m, a)
	}),
	vm.Def("process-send-region", 3, 3, onAny(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
		from, to, err := buffers.Region(m, a[1], a[2])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, p.send(m, m.Buffer().Substring(from, to))
	})),
	vm.Def("process-send-eof", 0, 1, onAny(sendEOF)),
	vm.Def("delete-process", 0, 1, onAny(func(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, p.delete(m)
	})),
	vm.Def("interrupt-process", 0, 2, byHook(lisp.Known("interrupt-process-functions"), signaller("INT"))),
	vm.Def("internal-default-interrupt-process", 0, 2, signaller("INT")),
	vm.Def("kill-process", 0, 2, signaller("KILL")),
	vm.Def("quit-process", 0, 2, signaller("QUIT")),
	vm.Def("stop-process", 0, 2, pauser(true, signaller("TSTP"))),
	vm.Def("continue-process", 0, 2, pauser(false, continueProcess)),
	vm.Def("signal-process", 2, 3, byHook(lisp.Known("signal-process-functions"), signalProcess)),
	vm.Def("internal-default-signal-process", 2, 3, signalProcess),
	vm.Def("signal-names", 0, 0, signalNames),
	vm.Def("process-running-child-p", 0, 1, onAny(runningChild)),
	vm.Def("set-process-window-size", 3, 3, on(setWindowSize)),
}

var symLambda = lisp.Known("lambda")

// ready waits until a connection is made, and fails unless the process then runs.
func (p *process) ready(m *vm.Machine) error {
	if p.status.symbol == symConnect {
		if _, err := (&wait{length: forEver, process: p, done: func() bool { return p.status.symbol != symConnect }}).run(m); err != nil {
			return err
		}
	}
	switch {
	case p.status.symbol == symRun:
		return nil
	case m.Version >= since.StatusInProcessErrors:
		return lisp.Errorf("Process %s not running: %s", p.label(), p.status.message)
	}
	return lisp.Errorf("Process %s not running", p.label())
}

// send returns when the text has been taken. Output is read meanwhile, or two programs
// could each wait for the other.
func (p *process) send(m *vm.Machine, s *lisp.String) error {
	if err := p.ready(m); err != nil {
		return err
	}
	data, err := encode(m, s, p.encoding)
	if err == nil && p.encoding.IsTrue() && s.Multibyte() {
		err = coding.NoteUsed(m, p.encoding)
	}
	for pending := !p.inputEnded; pending && err == nil && p.channel != 0; data = nil {
		pending, err = act(m, "send", p.label(), func(w *world.World) (bool, error) { return w.Send(p.channel, data) })
		switch {
		case errors.Is(err, syscall.EPIPE):
			err = lisp.Errorf("Process %s no longer connected to pipe; closed it", p.label())
		case err != nil:
			err = failure(m, "Writing to process", err, p.Value())
		case pending:
			_, err = (&wait{length: time.Millisecond}).run(m)
		}
	}
	return err
}

func sendEOF(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	if err := p.ready(m); err != nil || p.datagrams || p.inputEnded {
		return a[0], err
	}
	lisp.Store(m.Heap, &p.inputEnded, !p.terminalIn || p.terminal == "")
	return a[0], tell(m, "end input", p.label(), func(w *world.World) { w.EndInput(p.channel) })
}

func (p *process) delete(m *vm.Machine) error {
	s, id := states.Of(m), p.channel
	unreported := id != 0 || !p.hasEnded()
	if id != 0 {
		if err := tell(m, "delete", p.label(), func(w *world.World) { w.Delete(id) }); err != nil {
			return err
		}
	}
	if !p.hasEnded() {
		lisp.Store(m.Heap, &p.status, p.cutOff())
	}
	lisp.Store(m.Heap, &p.channel, 0)
	lisp.Store(m.Heap, &s.ready, slices.DeleteFunc(slices.Clone(s.ready), func(r readyEvent) bool { return r.process == p }))
	unlist(m, p)
	if threads.Stir(m); !unreported {
		return nil
	}
	return p.tellSentinel(m, p.status.message)
}

// hangUp ends the processes of a buffer that is being killed.
func hangUp(m *vm.Machine, b *text.Buffer) (veto bool, err error) {
	if !threads.Release(m, b) {
		return true, nil
	}
	for _, p := range states.Of(m).listed {
		switch {
		case p.buffer != b.Value() || err != nil:
		case p.kind != symReal:
			err = p.delete(m)
		case p.channel != 0:
			_, err = p.signal(m, world.SignalNumber("HUP"), world.Group)
		}
	}
	return false, err
}

// signal reports whether the program was still there to be signalled.
func (p *process) signal(m *vm.Machine, number int, to world.Target) (bool, error) {
	_, err := act(m, "signal", fmt.Sprint(p.label(), " ", number), func(w *world.World) (bool, error) {
		return false, w.Signal(p.channel, number, to)
	})
	if stops(err) {
		return false, err
	}
	return err == nil, nil
}

func (p *process) checkActive() error {
	switch {
	case p.kind != symReal:
		return lisp.Errorf("Process %s is not a subprocess", p.label())
	case p.channel == 0 && p.hasEnded():
		return lisp.Errorf("Process %s is not active", p.label())
	}
	return nil
}

func signaller(name string) vm.Func {
	return onAny(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
		if err := p.checkActive(); err != nil {
			return lisp.Nil, err
		}
		to := world.Group
		if a[1] == symLambda {
			to = world.Job
		} else if a[1].IsTrue() {
			to = world.Foreground
		}
		_, err := p.signal(m, world.SignalNumber(name), to)
		return a[0], err
	})
}

func continueProcess(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	v, err := signaller("CONT")(m, a)
	if p, _ := designated(m, a[0]); err == nil && !p.hasEnded() {
		lisp.Store(m.Heap, &p.status, status{symRun, 0, "run"})
		err = p.tellSentinel(m, p.status.message)
	}
	return v, err
}

// pauser stops or resumes the reading of a connection, and leaves a program to otherwise.
func pauser(paused bool, otherwise vm.Func) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if p, err := check(a[0]); err == nil && p.kind != symReal {
			lisp.Store(m.Heap, &p.paused, paused)
			return a[0], nil
		}
		return otherwise(m, a)
	}
}

// byHook asks the functions on a hook until one succeeds. Where Emacs has no such hook,
// it calls standard.
func byHook(hook lisp.Value, standard vm.Func) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if m.ValueIn(m.Symbol(hook), m.Buffer()).IsMissing() {
			return standard(m, a)
		}
		return m.CallPrimitive("run-hook-with-args-until-success", append([]lisp.Value{hook}, a...)...)
	}
}

func signalProcess(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	s, target := states.Of(m), a[0]
	var p *process
	switch {
	case target.IsString():
		if p = s.named(target.Str().String()); p == nil {
			pid, err := strconv.Atoi(target.Str().String())
			if err != nil {
				return lisp.Nil, nil
			}
			target = lisp.Int(pid)
		}
	case !target.IsFixnum():
		if p, err = designated(m, target); err != nil {
			return lisp.Nil, err
		}
	}
	if p != nil && (p.kind != symReal || p.pid <= 0) {
		return lisp.Nil, lisp.Errorf("Cannot signal process %s", p.label())
	}
	number, err := signalNumber(m, a[1])
	if err != nil {
		return lisp.Nil, err
	}
	to := world.Leader
	if p == nil {
		p = s.find(func(p *process) bool { return p.pid > 0 && (p.pid == target.Int() || p.pid == -target.Int()) })
		if target.Int() < 0 {
			to = world.Group
		}
	}
	var sent bool
	if p != nil {
		sent, err = p.signal(m, number, to)
	} else {
		sent, err = signalStranger(m, target.Int(), number)
	}
	if !sent {
		return lisp.Int(-1), err
	}
	return lisp.Int(0), err
}

// signalStranger signals a process that the run did not start. Signal 0 only asks
// whether it is there.
func signalStranger(m *vm.Machine, pid, number int) (bool, error) {
	if number != 0 && !permit.AnySignal(m) {
		return false, nil
	}
	_, err := act(m, "signal", fmt.Sprint(pid, " ", number), func(*world.World) (bool, error) { return false, world.SignalOther(pid, number) })
	if stops(err) {
		return false, err
	}
	return err == nil, nil
}

// signals returns the names of the system's signals, by number.
func signals(m *vm.Machine) []string {
	names, _ := vm.Constant(m, "signals", "", func() ([]string, error) { return world.SignalNames(), nil })
	return names
}

func signalNumber(m *vm.Machine, v lisp.Value) (int, error) {
	if v.IsFixnum() {
		return v.Int(), nil
	}
	s, err := m.CheckSymbol(v)
	if err != nil {
		return 0, err
	}
	number := slices.Index(signals(m), strings.TrimPrefix(strings.ToUpper(s.Name()), "SIG"))
	if number < 0 || s.Name() == "" {
		return 0, lisp.Errorf("Undefined signal name %s", s.Name())
	}
	return number, nil
}

func signalNames(m *vm.Machine, _ []lisp.Value) (list lisp.Value, _ error) {
	for _, name := range signals(m) {
		if name != "" {
			list = lisp.Cons(lisp.Str(name), list)
		}
	}
	return list, nil
}

func runningChild(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
	if err := p.checkActive(); err != nil {
		return lisp.Nil, err
	}
	switch group, err := act(m, "foreground", p.label(), func(w *world.World) (int, error) { return w.Foreground(p.channel), nil }); {
	case err != nil || group == p.pid:
		return lisp.Nil, err
	case group > 0:
		return lisp.Int(group), nil
	}
	return lisp.T, nil
}

func setWindowSize(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	for _, size := range a[1:3] {
		if !size.IsNatural() || size.Int() > 0xFFFF {
			if _, err := lisp.CheckFixnum(size); err != nil {
				return lisp.Nil, err
			}
			return lisp.Nil, lisp.OutOfRange(size, lisp.Int(0), lisp.Int(0xFFFF))
		}
	}
	if p.terminal == "" || p.channel == 0 {
		return lisp.Nil, nil
	}
	done, err := act(m, "resize", p.label(), func(w *world.World) (bool, error) { return w.Resize(p.channel, a[1].Int(), a[2].Int()), nil })
	return lisp.Bool(done), err
}
