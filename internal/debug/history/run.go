package history

import (
	"errors"
	"iter"
	"slices"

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

	goal     *Goal
	deep     bool  // the run is in frames that the goal passes over
	head     Point // where the machine itself is
	window   window
	pending  Point // gathers what the next point will report
	polls    int   // since an interrupt was asked for
	nextEdit int

	phase  int
	base   int64 // the machine's clock at the start of the phase
	begun  bool  // an instruction that the user is to see has been reached
	active bool  // the user's code is running, not what prepares for it

	loadingFile bool
	form        *TopLevel // that is loading
	forms       int

	sentry   *sentry
	onMutate func(lisp.Value)
	counts   map[*vm.Code][]int64
	output   output
}

// abandoned is panicked to leave a run at once. An error would unwind the
// program's bindings, which can reach the log that all runs share.
type abandoned struct{}

var errSkipped = errors.New("the form was skipped")

func (h *History) newRun(file *inspect.File, log *vm.Log) (*run, error) {
	r := &run{h: h, counts: map[*vm.Code][]int64{}, output: output{h: h}}
	m, err := file.Setup.Machine(&r.output, log)
	if err != nil {
		return nil, err
	}
	r.Program = inspect.New(m, file)
	r.sentry, r.onMutate = newSentry(r.Program), r.noteMutation
	loader.Observe(m, r.loadForm)
	r.head.Clock = -1
	m.SetHook(r.hook)
	r.resume, r.cancel = iter.Pull(r.live)
	return r, nil
}

// live is the body of the coroutine.
func (r *run) live(yield func(struct{}) bool) {
	r.yield = yield
	defer func() {
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			r.window.drop(r.M)
			r.head = r.end(lisp.Nil, crash.Of(cause))
		}
	}()
	r.M.SetLimit(r.limit())
	v, err := lisp.Nil, r.load()
	for {
		// A phase's end is no place for an edit that could give an error.
		_ = r.arrive(r.end(v, err))
		r.phase, r.base, r.active = r.phase+1, r.M.Clock(), false
		r.plan()
		v, err = r.M.Run(func() (lisp.Value, error) { return r.evaluate(r.h.calls[r.phase-1]) })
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
	clear(r.counts)
	r.M.SetLimit(r.limit())
	r.plan()
}

// evaluate runs a call, doing first what would only be in the user's way.
func (r *run) evaluate(expr string) (lisp.Value, error) {
	m := r.M
	m.SetLimit(r.limit())
	form, err := prepare.Call(m, expr)
	if err != nil {
		return lisp.Nil, err
	}
	r.activate()
	return m.Eval(form, lisp.T)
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
	r.resume()
}

func (r *run) close() {
	r.window.toHead(r)
	r.cancel()
	r.M.Close()
}
