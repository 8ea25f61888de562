package diff

import (
	"errors"
	"math"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/source/prepare"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// event is something that a run does. Two runs part at the first pair of events
// whose Kind or Text differ.
type event struct {
	// Kind is call, return, unwind, signal, throw or output; at the end of the
	// run it is value, error, unsupported or stopped.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Function and PC are the last instruction begun in the innermost compiled
	// frame: for a call, the caller's. Clock is the debugger's for that instruction.
	Function string `json:"function,omitempty"`
	PC       int    `json:"pc"`
	Clock    int64  `json:"clock"`
}

const (
	// eventText is how much of each value in an event is compared, which keeps
	// a loop over a long list from taking quadratic time.
	eventText = 4 << 10
	finalText = 16 << 20
)

// watched is a function whose calls and returns are events.
type watched struct {
	name string // the same in both builds
	pair *Pair
}

// call is a watched function that is running.
type call struct {
	watched
	frame int
}

// runner runs one build, and yields its events one at a time.
type runner struct {
	setup *loader.Setup
	race  *Race
	m     *vm.Machine
	// own gives, by their names in this build, the functions of it to watch.
	own map[string]watched
	// everything has the calls of all other functions watched as well.
	everything bool
	notice     func(string)

	index   *loader.Index
	speller *speller
	yield   func(event) bool // nil while there is nothing to report
	base    int64            // the machine's clock at the first instruction
	calls   []call
	// lastChanged is the latest function to be called whose code differs.
	lastChanged *Pair

	end   event
	level problem.Level
}

func (r *runner) start(atoms *lisp.Heap) (err error) {
	r.speller = newSpeller(atoms, "", eventText, spellFunction)
	r.index = loader.NewIndex(nil)
	r.m, err = r.setup.Machine(r, nil)
	return err
}

var symClosure = lisp.Known("closure")

// spellFunction hides the code of a function value, which builds need not share.
func spellFunction(v lisp.Value) string {
	if v.Is(lisp.KindFunc) || v.Car() == symClosure && v.Nth(1).IsCons() && v.Nth(2).IsList() {
		return "#<function>"
	}
	return ""
}

// Write makes an event of the program's output.
func (r *runner) Write(_ vm.Stream, text []byte) {
	if r.reporting() {
		r.report("output", r.speller.heap.Inspect(lisp.Str(string(text))), r.m.Depth())
	}
}

// Notice passes on what the machine did in Emacs's stead.
func (r *runner) Notice(text string) { r.notice(text) }

// Ask has no answer: those of --answer are used before it is asked.
func (r *runner) Ask(string) (string, bool) { return "", false }

// events loads the build and evaluates expr. The last event is how that ended.
func (r *runner) events(expr string, yield func(event) bool) {
	m := r.m
	var v lisp.Value
	err := r.load()
	loaded := err == nil
	if loaded {
		v, err = m.Run(func() (lisp.Value, error) {
			form, err := prepare.Call(m, expr)
			if err != nil {
				return lisp.Nil, err
			}
			m.SetLimit(r.race.Steps)
			r.watch(yield)
			return m.Eval(form, lisp.T)
		})
	}
	r.yield = nil
	r.conclude(v, err)
	if !loaded {
		r.end.Text, r.level = r.end.Text+" while loading", max(r.level, problem.Fault)
	}
	yield(r.end)
}

func (r *runner) load() error {
	m, inFile := r.m, false
	loader.Observe(m, func(form loader.LoadedForm, evaluate func() error) error {
		if inFile && form.Depth == 0 {
			r.speller.file = form.File
			r.index.Add(form.Value, form.Offset)
		}
		return evaluate()
	})
	m.SetLimit(r.race.LoadSteps)
	seed := func(m *vm.Machine) error { // so that both runs draw the same numbers
		_, err := m.Run(func() (lisp.Value, error) { return m.CallPrimitive("random", lisp.Str("diff")) })
		return err
	}
	for i, step := range []func(*vm.Machine) error{seed, r.setup.LoadLibraries, r.setup.LoadFile, r.setup.VisitBuffer} {
		inFile = i == 2
		if err := step(m); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) conclude(v lisp.Value, err error) {
	r.speller.limit = finalText
	r.speller.forget()
	signal, signalled := errors.AsType[*lisp.Signal](err)
	_, lacking := errors.AsType[*vm.UnsupportedError](err)
	_, exited := errors.AsType[*vm.ExitError](err)
	switch {
	case err == nil:
		r.end = event{Kind: "value", Text: r.speller.spell(v)}
	case signalled:
		r.end = event{Kind: "error", Text: r.speller.spell(signal.Condition())}
	case exited:
		r.end = event{Kind: "stopped", Text: err.Error()}
	case lacking:
		r.end, r.level = event{Kind: "unsupported", Text: err.Error()}, problem.Unsupported
	default:
		r.end, r.level = event{Kind: "stopped", Text: err.Error()}, problem.Fault
	}
}

func (r *runner) watch(yield func(event) bool) {
	m := r.m
	r.yield, r.base = yield, none
	m.SetHook(r.hook)
	m.SetAlarm(0) // to find the first instruction
	kinds := vm.Signalled | vm.Thrown
	if r.everything {
		kinds |= vm.Entered | vm.Interpreted
	}
	m.Observe(kinds)
	m.SetTraps(func(f *lisp.Func, _ *vm.Code) []int {
		if _, ok := r.ownFunction(f); ok || r.everything {
			return []int{0}
		}
		return nil
	})
}

// release lets the run go on at full speed, unwatched, for at most that many steps.
func (r *runner) release(steps int64) {
	r.yield = nil
	r.m.SetHook(nil)
	r.m.SetTraps(nil)
	r.m.Observe(0)
	r.m.WatchLeave(0)
	r.m.SetAlarm(math.MaxInt64)
	r.m.SetLimit(steps)
}

func (r *runner) entryOf(f *lisp.Func) *loader.Function {
	if entry := r.index.WithObject(f.Value()); entry != nil {
		return entry
	}
	return r.index.WithCode(f.Slots()[lisp.FuncCode].Str())
}

func (r *runner) ownFunction(f *lisp.Func) (w watched, ok bool) {
	if entry := r.entryOf(f); entry != nil {
		w, ok = r.own[entry.Name]
	}
	return w, ok
}

func (r *runner) reporting() bool { return r.yield != nil && !r.m.Preparing() }

func (r *runner) hook(e *vm.Event) error {
	if !r.reporting() {
		return e.Err
	}
	top := r.m.Depth() - 1
	switch e.Kind {
	case vm.Instruction:
		if r.base == none {
			r.base = e.Clock
			r.m.SetAlarm(math.MaxInt64)
		}
		// A loop may also lead to the first instruction.
		if frame := r.m.Frame(top); e.Trapped && frame.Entered == e.Clock {
			r.enter(frame, top)
		}
	case vm.Entered, vm.Interpreted:
		r.enter(r.m.Frame(top), top)
	case vm.Leaving:
		r.leave(e, top)
	case vm.Signalled:
		r.report("signal", r.spell(e.Value), top+1)
	case vm.Thrown:
		r.report("throw", r.spell(e.Symbol)+" "+r.spell(e.Value), top+1)
	default:
		return e.Err
	}
	return nil
}

func (r *runner) spell(v lisp.Value) string {
	r.speller.forget()
	return r.speller.spell(v)
}

func calleeName(frame vm.Frame) string {
	switch {
	case frame.Callee.IsSymbol():
		return frame.Callee.Name()
	case frame.Callee.Subr() != nil:
		return frame.Callee.Subr().Name
	}
	return "lambda"
}

func (r *runner) enter(frame vm.Frame, index int) {
	w := watched{name: calleeName(frame)}
	if frame.Kind == vm.CodeFrame {
		if own, ok := r.ownFunction(frame.Func); ok {
			w = own
		}
	}
	text := "(" + w.name
	for _, arg := range frame.Args {
		text += " " + r.spell(arg)
		if len(text) > 16*eventText {
			break
		}
	}
	r.report("call", text+")", index)
	if w.pair != nil && w.pair.Changed() {
		r.lastChanged = w.pair
	}
	r.calls = append(r.calls, call{w, index})
	r.m.WatchLeave(index + 1)
}

func (r *runner) leave(e *vm.Event, index int) {
	last := len(r.calls) - 1
	if last < 0 || r.calls[last].frame != index {
		return
	}
	if e.Unwinding {
		r.report("unwind", r.calls[last].name, index+1)
	} else {
		r.report("return", r.calls[last].name+" => "+r.spell(e.Value), index+1)
	}
	r.calls = r.calls[:last]
}

// report yields an event, placed in the newest compiled frame below an index.
func (r *runner) report(kind, text string, below int) {
	if r.yield == nil {
		return
	}
	e := event{Kind: kind, Text: text}
	for i := below - 1; i >= 0 && e.Function == ""; i-- {
		if frame := r.m.Frame(i); frame.Kind == vm.CodeFrame {
			e.Function, e.PC, e.Clock = calleeName(frame), int(frame.Code.Instructions()[frame.Index].PC), r.m.Clock()-1-r.base
			if entry := r.entryOf(frame.Func); entry != nil {
				e.Function = entry.Name
			}
		}
	}
	if !r.yield(e) {
		r.yield = nil
		r.m.Abort(vm.ErrInterrupted)
	}
}
