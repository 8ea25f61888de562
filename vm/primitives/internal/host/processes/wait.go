package processes

import (
	"math"
	"slices"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/system"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/host/world"
)

var waitPrimitives = []vm.Primitive{
	vm.Def("sleep-for", 1, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		length, err := duration(a[0], a[1])
		if err == nil && length > 0 {
			_, err = (&wait{length: length}).run(m)
		}
		return lisp.Nil, err
	}),
	vm.Def("accept-process-output", 0, 4, acceptOutput),
	vm.Def("waiting-for-user-input-p", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(states.Of(m).forUser), nil
	}),
}

var (
	symNumberp   = lisp.Known("numberp")
	symOutputMax = lisp.Known("read-process-output-max")
)

const (
	forEver = 100 * 365 * 24 * time.Hour
	// nap is the longest that one entry of the log waits. A microsecond of it counts as
	// a step, so that a limit on steps ends an endless wait.
	nap = 100 * time.Millisecond
)

func duration(seconds, milliseconds lisp.Value) (time.Duration, error) {
	if !seconds.IsNumber() {
		return 0, lisp.WrongType(symNumberp, seconds)
	}
	length := seconds.Float()
	if !seconds.IsFloat() {
		length, _ = seconds.Big().Float64()
	}
	if milliseconds.IsTrue() {
		n, err := lisp.CheckFixnum(milliseconds)
		if err != nil {
			return 0, err
		}
		length += float64(n) / 1000
	}
	if math.IsNaN(length) {
		return 0, nil
	}
	return time.Duration(max(0, min(length, forEver.Seconds())) * 1e9), nil
}

func acceptOutput(m *vm.Machine, a []lisp.Value) (_ lisp.Value, err error) {
	w := wait{forOutput: true}
	if a[0].IsTrue() {
		if w.process, err = check(a[0]); err != nil {
			return lisp.Nil, err
		}
		if owner := w.process.thread; !w.process.isOurs(m) {
			return lisp.Nil, lisp.Errorf("Attempt to accept output from process %s locked to thread %s", w.process.label(), threads.Name(owner))
		}
		w.length, w.alone, w.noTimers = forEver, a[3].IsTrue(), a[3].IsFixnum()
	}
	if a[1].IsTrue() || a[2].IsTrue() {
		if w.length, err = duration(or(a[1], lisp.Int(0)), a[2]); err != nil {
			return lisp.Nil, err
		}
	}
	got, err := w.run(m)
	return lisp.Bool(got), err
}

func (p *process) isOurs(m *vm.Machine) bool {
	return p.thread == threads.Current(m) || !threads.IsLive(p.thread)
}

// AwaitInput waits as reading an event does: for at most that long, and no longer than
// until a special event has been posted. Timers, filters and sentinels run.
func AwaitInput(m *vm.Machine, length time.Duration) error {
	s := states.Of(m)
	outer := s.forUser
	lisp.Store(m.Heap, &s.forUser, true)
	_, err := (&wait{length: length, forInput: true}).run(m)
	lisp.Store(m.Heap, &s.forUser, outer)
	return err
}

// A wait is the one place where timers, filters, sentinels and other threads run.
type wait struct {
	length    time.Duration
	process   *process // whose end ends the wait
	forOutput bool     // output ends it: that of process, or else any
	forInput  bool     // a special event ends it
	alone     bool     // no other process is read
	noTimers  bool
	done      func() bool // if set, it may end the wait

	got  bool
	seen int // outputs of process at the start
}

// run reports whether the output came that was waited for.
func (w *wait) run(m *vm.Machine) (bool, error) {
	s := states.Of(m)
	lisp.Store(m.Heap, &s.queries, 0)
	if w.length == 0 && len(s.listed) == 0 && s.watcher.channel == 0 && threads.Alone(m) && !system.HasTimers(m) {
		return false, nil
	}
	if w.process != nil {
		w.seen = w.process.outputs
	}
	now := system.Now(m)
	end := now.Add(w.length)
	// When the time is up, what has come already is still taken, up to a point.
	for spare := 4 * (len(s.listed) + 16); ; {
		until := end
		if !w.noTimers {
			next, err := system.RunTimers(m, now)
			if err != nil {
				return false, err
			} else if !next.IsZero() && next.Before(until) {
				until = next
			}
		}
		if w.isOver(m) {
			return w.got, nil
		}
		if w.got {
			until, end = now, now
		}
		e, first, err := w.next(m, now, until)
		if err == nil && e.Kind != world.Nothing {
			err = w.handle(m, e)
		}
		if now = e.Now; err != nil {
			return false, err
		}
		if late := !now.Before(end); late && e.Kind != world.Nothing {
			spare--
		} else if late && first {
			spare = 0
		}
		if spare <= 0 {
			return w.finish(m, now)
		}
	}
}

// finish runs the timers that fell due during the wait.
func (w *wait) finish(m *vm.Machine, now time.Time) (_ bool, err error) {
	if !w.isOver(m) && !w.noTimers && w.length > 0 && !w.got {
		_, err = system.RunTimers(m, now)
	}
	return w.got, err
}

func (w *wait) isOver(m *vm.Machine) bool {
	if p := w.process; p != nil {
		w.got = w.forOutput && p.outputs > w.seen
		if w.got || p.channel == 0 && p.hasEnded() || p.status.symbol == symStop {
			return true
		}
	}
	return w.done != nil && w.done() || w.forInput && w.length > 0 && threads.HasEvent(m)
}

// interest returns the channels that this thread reads now.
func (w *wait) interest(m *vm.Machine) (in world.Interest) {
	s := states.Of(m)
	if m.Looking() {
		return in
	}
	for _, p := range slices.Backward(s.listed) {
		// In Emacs any thread that waits may get the output, unless set-process-thread was used.
		theirs := !p.isOurs(m) && (p.pinned || threads.IsResting(p.thread))
		switch {
		case p.channel == 0, w.alone && p != w.process, theirs, p.paused && p.status.symbol == symListen:
		case p.paused || p.filter == lisp.T:
			in.Muted = append(in.Muted, p.channel)
		default:
			in.Wanted = append(in.Wanted, p.channel)
		}
	}
	if s.watcher.channel != 0 && !w.alone {
		in.Wanted = append(in.Wanted, s.watcher.channel)
	}
	return in
}

// next lets the other threads run, and then waits for one event. It reports whether no
// other thread's time is up sooner than this one's.
func (w *wait) next(m *vm.Machine, now, until time.Time) (e world.Event, first bool, err error) {
	if len(states.Of(m).ready) > 0 {
		return world.Event{Now: now, Kind: world.Output}, true, nil
	}
	if m.Looking() && w.length == forEver {
		return e, false, vm.Unsupported("waiting for a process", "only the run itself may do that")
	}
	others, busy, err := w.rest(m, until)
	if err != nil {
		return e, false, err
	}
	in := w.interest(m)
	if in.Others, in.MostBytes = others.Channels, 4096; m.Value(symOutputMax).IsNatural() {
		in.MostBytes = max(1, m.Value(symOutputMax).Int())
	}
	if busy || w.isOver(m) {
		others.Until = now
	}
	e, err = take(m, in, others.Until)
	return e, busy || !others.Until.Before(until), err
}

// rest gives the other threads their turns. While they are busy it gives them several,
// so that a loop of thread-yield does not fill the log.
func (w *wait) rest(m *vm.Machine, until time.Time) (others threads.Idle, busy bool, err error) {
	const share = 2000
	progress := func() int64 { at := m.Position(); return at.Clock + at.Event }
	for start, turns := progress(), 0; ; turns++ {
		in := w.interest(m)
		if err := threads.Rest(m, threads.Idle{Until: until, Channels: in.Wanted}); err != nil {
			return others, false, err
		}
		if others, busy = threads.Others(m, until); !busy || progress()-start > share || turns > share {
			return others, busy, nil
		}
	}
}

// take is the logged wait.
func take(m *vm.Machine, in world.Interest, until time.Time) (world.Event, error) {
	type waited struct {
		Event  world.Event
		Length time.Duration
	}
	for m.Interrupted() { // The debugger may ask again and again, which need not be logged.
		if err := m.Poll(); err != nil {
			return world.Event{}, err
		}
	}
	result, err := vm.Take(m, "wait", "", func() (waited, error) {
		in.Patience, in.Interrupted = min(time.Until(until), nap), m.Interrupted
		start := time.Now()
		e := world.Of(m).Wait(in)
		return waited{e, e.Now.Sub(start)}, nil
	})
	if err != nil {
		return result.Event, err
	}
	return result.Event, m.Spend(1 + int(min(max(result.Length, 0), nap).Microseconds()))
}

// await returns the next event of some channels, of which any may be 0. Nothing else runs
// meanwhile. If the run is stopped, the channels are closed.
func await(m *vm.Machine, channels ...int) (e world.Event, err error) {
	channels = slices.DeleteFunc(channels, func(id int) bool { return id == 0 })
	for e.Kind == world.Nothing && err == nil {
		e, err = take(m, world.Interest{Wanted: channels, MostBytes: 1 << 20}, time.Now().Add(forEver))
	}
	if err != nil && !stops(err) {
		_ = tell(m, "delete", "", func(w *world.World) { // The first error matters more.
			for _, id := range channels {
				w.Delete(id)
			}
		})
	}
	return e, err
}

// handle acts on an event.
func (w *wait) handle(m *vm.Machine, e world.Event) error {
	s := states.Of(m)
	threads.Stir(m)
	p := s.find(func(p *process) bool { return p.channel == e.ID })
	switch {
	case e.ID == 0 && len(s.ready) > 0:
		p, e = s.ready[0].process, s.ready[0].event
		lisp.Store(m.Heap, &s.ready, s.ready[1:])
	case e.ID == s.watcher.channel:
		s.watcher.handle(m, e)
		return nil
	case p == nil:
		return nil
	}
	switch e.Kind {
	case world.Output:
		w.got = w.got || w.forOutput && w.process == nil
		return p.receive(m, e)
	case world.Accepted:
		return p.accept(m, e)
	case world.Connected:
		return p.opened(m, e)
	}
	return p.report(m, e)
}
