package processes

import (
	"fmt"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/host/world"
)

var outputPrimitives = []vm.Primitive{
	vm.Def("internal-default-process-filter", 2, 2, on(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[1])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, p.insert(m, s, "insert-before-markers")
	})),
	vm.Def("internal-default-process-sentinel", 2, 2, on(func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
		s, err := lisp.CheckString(a[1])
		if err != nil || p.status.symbol == symRun {
			return lisp.Nil, err
		}
		return lisp.Nil, p.insert(m, lisp.Str("\nProcess "+p.label()+" "+s.String()).Str(), "insert")
	})),
}

var (
	symDefaultFilter   = lisp.Known("internal-default-process-filter")
	symDefaultSentinel = lisp.Known("internal-default-process-sentinel")
	symDeleteExited    = lisp.Known("delete-exited-processes")
	symInhibitQuit     = lisp.Known("inhibit-quit")
	symLastNonmenu     = lisp.Known("last-nonmenu-event")
	symDeactivateMark  = lisp.Known("deactivate-mark")
	symReadOnly        = lisp.Known("buffer-read-only")
	symDebugOnError    = lisp.Known("debug-on-error")
	symErrorFunction   = lisp.Known("command-error-function")
	symErrorDefault    = lisp.Known("command-error-default-function")
)

// insert puts text at the process's mark. Point moves as a marker would.
func (p *process) insert(m *vm.Machine, s *lisp.String, primitive string) error {
	b := p.liveBuffer()
	if b == nil {
		return nil
	}
	return buffers.In(m, b, func() error {
		at, point := b.Max(), b.Point()
		if p.mark.Buffer() == b {
			at = b.Clip(p.mark.Position())
		}
		b.SetPoint(m.Heap, at)
		size := b.End()
		_, err := m.With(func() (lisp.Value, error) {
			return m.CallPrimitive(primitive, coding.ForBuffer(b, s).Value())
		}, symReadOnly, lisp.Nil)
		if err != nil || !b.Live() {
			return err
		}
		p.mark.Set(m.Heap, b, b.Point())
		if point >= at {
			point += b.End() - size
		}
		b.SetPoint(m.Heap, b.Clip(point))
		return nil
	})
}

// receive decodes output and gives it to the filter.
func (p *process) receive(m *vm.Machine, e world.Event) error {
	lisp.Store(m.Heap, &p.outputs, p.outputs+1)
	if e.Remote != nil {
		if err := p.aim(m, *e.Remote); err != nil {
			return err
		}
	}
	data := slices.Concat(p.held, e.Data)
	whole := len(data) - coding.Unfinished(m, data, p.decoding)
	lisp.Store(m.Heap, &p.held, data[whole:])
	return p.deliver(m, data[:whole:whole])
}

func (p *process) deliver(m *vm.Machine, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	b := p.liveBuffer()
	raw := p.filter == symDefaultFilter && b != nil && !b.Multibyte()
	text, used, err := decode(m, data, p.decoding, raw)
	if err != nil {
		return err
	}
	if !raw && p.decoding.IsTrue() {
		m.Assign(&p.decoding, used)
	}
	if p.filter == lisp.T {
		return nil
	}
	return p.callBack(m, "filter", p.filter, text.Value())
}

// settle takes the status that an event tells of.
func (p *process) settle(m *vm.Machine, e world.Event) {
	var s status
	switch e.Kind {
	case world.Exited:
		if s = (status{symExit, e.Code, "finished\n"}); e.Code != 0 {
			s.message = fmt.Sprintf("exited abnormally with code %d\n", e.Code)
		}
	case world.Killed:
		if s = (status{symSignal, e.Code, e.Text + "\n"}); e.Other != 0 {
			s.message = e.Text + " (core dumped)\n"
		}
	case world.Stopped:
		s = status{symStop, e.Code, e.Text + "\n"}
	case world.Continued:
		s = status{symRun, 0, "run"}
	case world.Failed:
		if s = (status{symFailed, e.Code, fmt.Sprintf("failed with code %d\n", e.Code)}); e.Code <= 0 {
			s.message = fmt.Sprintf("failed: %v\n", e.Err)
		}
	default:
		if e.Kind == world.Lost && !p.hasEnded() {
			m.Notice(fmt.Sprintf("process %q is dead: it was live when history was changed", p.label()))
		}
		if s = p.cutOff(); p.kind == symNetwork {
			s = status{symExit, 256, "connection broken by remote peer\n"}
		}
	}
	if !p.hasEnded() {
		lisp.Store(m.Heap, &p.status, s)
	}
}

// cutOff returns the status that deleting a live process gives it.
func (p *process) cutOff() status {
	switch p.kind {
	case symReal:
		return status{symSignal, 9, "killed\n"}
	case symPipe:
		return status{symExit, 0, "finished\n"}
	}
	return status{symExit, 0, "deleted\n"}
}

// report tells the sentinel of a change of status.
func (p *process) report(m *vm.Machine, e world.Event) error {
	if e.Kind == world.Continued && p.status.symbol == symRun {
		return nil
	}
	if p.settle(m, e); e.Ends() {
		lisp.Store(m.Heap, &p.channel, 0)
		if e.Kind != world.Failed && isOn(m, symDeleteExited) {
			unlist(m, p)
		}
	}
	if e.Kind == world.Failed && e.Code < 0 {
		noticeHandshake(m, p, e.Err)
	}
	return p.tellSentinel(m, p.status.message)
}

func (p *process) tellSentinel(m *vm.Machine, message string) error {
	return p.callBack(m, "sentinel", p.sentinel, lisp.Str(message))
}

// callBack calls a filter or a sentinel, and keeps the code that waits from noticing.
// An error in it goes to command-error-function, which in a batch ends the program.
func (p *process) callBack(m *vm.Machine, role string, function, argument lisp.Value) error {
	matched, err := m.CallPrimitive("match-data", lisp.T)
	if err != nil {
		return err
	}
	mark, deactivate := m.Mark(), m.Value(symDeactivateMark)
	m.SaveCurrentBuffer()
	_, err = m.With(func() (lisp.Value, error) {
		failure, failed, err := m.During("the "+role+" of process "+p.label(), m.Value(symDebugOnError).IsNil(), func() (lisp.Value, error) {
			return m.Call(function, p.Value(), argument)
		})
		if failed {
			return m.Call(or(m.Value(symErrorFunction), symErrorDefault), failure, lisp.Str("error in process "+role+": "), function)
		}
		return lisp.Nil, err
	}, symInhibitQuit, lisp.T, symLastNonmenu, lisp.T)
	if _, err = m.Unwind(mark, lisp.Nil, err); err != nil {
		return err
	}
	if _, err = m.CallPrimitive("set-match-data", matched); err != nil || m.Value(symDeactivateMark) == deactivate {
		return err
	}
	return m.Set(symDeactivateMark, deactivate)
}
