package history

import (
	"errors"
	"iter"
	"slices"
	"time"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/source/prepare"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A run is one machine on its way through the session's history. It lives in a
// coroutine, so that it can pause inside a primitive that called back.
type run struct {
	h *History
	*inspect.Program

	resume func() (struct{}, bool)
	cancel func()
	yield  func(struct{}) bool

	goal    *Goal
	deep    bool  // the run is in frames that the goal passes over
	head    Point // where the machine itself is
	window  window
	pending Point // gathers what the next point will report
	polls   int   // since an interrupt was asked for
	asked   time.Time
	progress

	kept     checkpoints
	from     *checkpoint // that was restored last
	stranded bool        // the run cannot go on from there

	sentry   *sentry
	traps    *Goal // whose Traps the machine has
	onMutate func(lisp.Value)
	onChange func(*lisp.Change)
}

// progress is the part of a run, beside its machine, that a checkpoint saves.
type progress struct {
	nextEdit int
	call     lisp.Value // the form of the phase

	phase  int
	base   int64 // the machine's clock at the start of the phase
	begun  bool  // an instruction that the user is to see has been reached
	active bool  // the user's code is running, not what prepares for it

	loadingFile bool
	form        *TopLevel `checkpoint:"fixed"` // that is loading
	forms       int

	counts *counts
	output output
}

// abandoned is panicked to leave a run at once. An error would unwind the
// program's bindings, which can reach the log that all runs share.
type abandoned struct{}

var errSkipped = errors.New("the form was skipped")

func (h *History) newRun(file *inspect.File, log *vm.Log) (*run, error) {
	r := &run{h: h}
	r.output.h = h
	m, err := file.Setup.Machine(&r.output, log)
	if err != nil {
		return nil, err
	}
	r.Program = inspect.New(m, file)
	r.sentry, r.onMutate, r.onChange = newSentry(r.Program), r.noteMutation, r.noteObjectChange
	loader.Observe(m, r.loadForm)
	r.head.Clock = -1
	m.SetHook(r.hook)
	r.start(func() (lisp.Value, error) {
		m.SetLimit(r.limit())
		return lisp.Nil, r.load()
	})
	return r, nil
}

// start makes a coroutine that ends the present phase with rest, and goes on to the others.
func (r *run) start(rest func() (lisp.Value, error)) {
	r.stranded = false
	r.resume, r.cancel = iter.Pull(func(yield func(struct{}) bool) {
		r.yield = yield
		r.live(rest)
	})
}

func (r *run) live(rest func() (lisp.Value, error)) {
	defer func() {
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			r.window.drop(r.M)
			r.head = r.end(lisp.Nil, crash.Of(cause))
		}
	}()
	v, err := rest()
	for {
		// A phase's end is no place for an edit that could give an error.
		_ = r.arrive(r.end(v, err))
		r.phase, r.base, r.active = r.phase+1, r.M.Clock(), false
		r.plan()
		if v, err = r.M.Run(r.prepare); err == nil {
			v, err = r.evaluate()
		}
	}
}

func (r *run) end(v lisp.Value, err error) Point {
	p := r.take(r.M.Position(), Ending)
	p.Value, p.Err = v, err
	return p
}

// load loads the libraries and the file. The user has been shown any Lisp error
// and chosen to go on, so only other errors end it.
func (r *run) load() error {
	setup := r.Setup
	for i, step := range []func(*vm.Machine) error{setup.LoadLibraries, setup.LoadFile, setup.VisitBuffer} {
		r.loadingFile = i == 1
		if err := r.forgive(step(r.M)); err != nil {
			return err
		}
	}
	r.loadingFile = false
	return nil
}

func (r *run) forgive(err error) error {
	if _, failed := errors.AsType[*lisp.Signal](err); failed {
		return nil
	} else if errors.Is(err, errSkipped) {
		r.M.SetLimit(r.limit())
		return nil
	}
	return err
}

// loadForm stands around each top-level form of each compiled file.
func (r *run) loadForm(form loader.LoadedForm, evaluate func() error) error {
	own := r.loadingFile && form.Depth == 0
	r.Add(form, own)
	if !own {
		return evaluate()
	}
	r.forms++
	if r.forms == r.h.omitting {
		r.h.omitting = 0
		r.h.cutFuture()
	}
	if slices.Contains(r.h.omitted, r.forms) {
		return nil
	}
	r.form = &TopLevel{form, r.forms}
	if r.h.config.StopOnLoad && !r.active {
		r.activate()
	}
	_, err := r.M.Run(func() (lisp.Value, error) { return lisp.Nil, evaluate() })
	r.form = nil
	return r.forgive(err)
}

func (r *run) limit() int64 {
	if r.active {
		return r.h.config.MaxSteps
	}
	return r.h.config.LoadSteps
}

// activate starts the clock that the user sees.
func (r *run) activate() {
	r.base, r.active, r.begun = r.M.Clock(), true, r.phase == 0
	r.counts = nil
	r.M.SetLimit(r.limit())
	r.plan()
}

// prepare does for a call what would only be in the user's way.
func (r *run) prepare() (_ lisp.Value, err error) {
	r.M.SetLimit(r.limit())
	if expr, saved := r.h.calls[r.phase-1], r.h.config.Saved; saved != nil && saved.Unexpanded {
		r.call, err = loader.ReadExpression(r.M.Heap, expr)
	} else {
		r.call, err = prepare.Call(r.M, expr)
	}
	return lisp.Nil, err
}

// evaluate runs a call that has been prepared.
func (r *run) evaluate() (lisp.Value, error) {
	m := r.M
	if !r.h.config.Forgetful && !m.Threaded() {
		r.takeCheckpoint(&checkpoint{at: Moment{r.phase, m.Position(), Inside}, first: true, floor: -1})
	}
	r.kept.nextLook = m.Clock() + min(lookEvery, r.h.spacing)
	r.activate()
	return m.Run(func() (lisp.Value, error) { return m.Eval(r.call, lisp.T) })
}

// here returns the point that the machine shows, which may lie in the window.
func (r *run) here() *Point {
	if r.window.rewound() {
		return &r.window.records[r.window.cursor].Point
	}
	return &r.head
}

// advance goes forwards to a goal: through the window, then for real.
func (r *run) advance(g *Goal) {
	r.goal, r.deep = g, false
	for i := r.window.cursor + 1; i < len(r.window.records); i++ {
		if r.offer(&r.window.records[i].Point) {
			r.window.seek(r, i)
			return
		}
	}
	r.window.toHead(r)
	r.plan()
	r.kept.resumed = time.Now()
	r.resume()
	r.kept.countTime()
}

func (r *run) close() {
	r.window.toHead(r)
	r.cancel()
	r.M.Close()
}
