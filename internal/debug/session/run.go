package session

import (
	"errors"
	"iter"
	"slices"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/source/prepare"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A run is one machine on its way through the session's history. It lives in a
// coroutine, so that it can pause inside a primitive that called back.
type run struct {
	s *Session
	m *vm.Machine
	names

	resume func() (struct{}, bool)
	cancel func()
	yield  func(struct{}) bool

	goal     *goal
	deep     bool  // the run is in frames that the goal passes over
	head     point // where the machine itself is
	window   window
	pending  point // gathers what the next point will report
	polls    int   // since an interrupt was asked for
	nextEdit int

	phase  int
	base   int64 // the machine's clock at the start of the phase
	begun  bool  // an instruction that the user is to see has been reached
	active bool  // the user's code is running, not what prepares for it

	loadingFile bool
	form        *topLevel // that is loading
	forms       int

	matcher matcher
	mapped  map[*lisp.String]mapped
	layouts map[*vm.Code]layout
	counts  map[*vm.Code][]int64
	output  output
}

// abandoned is panicked to leave a run at once. An error would unwind the
// program's bindings, which can reach the log that all runs share.
type abandoned struct{}

var errSkipped = errors.New("the form was skipped")

func (s *Session) newRun() (*run, error) {
	r := &run{s: s, layouts: map[*vm.Code]layout{}, counts: map[*vm.Code][]int64{}, output: output{s: s}}
	r.mapped = map[*lisp.String]mapped{}
	var err error
	if r.m, err = s.setup.Machine(&r.output, s.log); err != nil {
		return nil, err
	}
	r.matcher.start(r)
	loader.Observe(r.m, r.loadForm)
	r.head.Clock = -1
	r.m.SetHook(r.hook)
	r.resume, r.cancel = iter.Pull(r.live)
	return r, nil
}

// live is the body of the coroutine.
func (r *run) live(yield func(struct{}) bool) {
	r.yield = yield
	defer func() {
		if cause := recover(); cause != nil && cause != (abandoned{}) {
			r.window.drop(r.m)
			r.head = r.end(lisp.Nil, crash.Of(cause))
		}
	}()
	r.m.SetLimit(r.limit())
	v, err := lisp.Nil, r.load()
	for {
		// A phase's end is no place for an edit that could give an error.
		_ = r.arrive(r.end(v, err))
		r.phase, r.base, r.active = r.phase+1, r.m.Clock(), false
		r.plan()
		v, err = r.m.Run(func() (lisp.Value, error) { return r.evaluate(r.s.calls[r.phase-1]) })
	}
}

func (r *run) end(v lisp.Value, err error) point {
	p := r.take(r.m.Position(), ending)
	p.value, p.err = v, err
	return p
}

// load loads the libraries and the file. The user has been shown any Lisp error
// and chosen to go on, so only other errors end it.
func (r *run) load() error {
	setup := r.s.setup
	for i, step := range []func(*vm.Machine) error{setup.LoadLibraries, setup.LoadFile, setup.VisitBuffer} {
		r.loadingFile = i == 1
		if err := r.forgive(step(r.m)); err != nil {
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
		r.m.SetLimit(r.limit())
		return nil
	}
	return err
}

// topLevel is a form of the file being debugged.
type topLevel struct {
	loader.LoadedForm
	number int
}

// loadForm stands around each top-level form of each compiled file.
func (r *run) loadForm(form loader.LoadedForm, evaluate func() error) error {
	own := r.loadingFile && form.Depth == 0
	r.names.add(form, own)
	if !own {
		return evaluate()
	}
	r.forms++
	if r.forms == r.s.omitting {
		r.s.omitting = 0
		r.s.cutFuture()
	}
	if slices.Contains(r.s.omitted, r.forms) {
		return nil
	}
	r.form = &topLevel{form, r.forms}
	if r.s.config.StopOnLoad && !r.active {
		r.activate()
	}
	_, err := r.m.Run(func() (lisp.Value, error) { return lisp.Nil, evaluate() })
	r.form = nil
	return r.forgive(err)
}

func (r *run) limit() int64 {
	if r.active {
		return r.s.config.MaxSteps
	}
	return r.s.config.LoadSteps
}

// activate starts the clock that the user sees.
func (r *run) activate() {
	r.base, r.active, r.begun = r.m.Clock(), true, r.phase == 0
	clear(r.counts)
	r.matcher.trapVariables()
	r.m.SetLimit(r.limit())
	r.plan()
}

// evaluate runs a call, doing first what would only be in the user's way.
func (r *run) evaluate(expr string) (lisp.Value, error) {
	m := r.m
	m.SetLimit(r.limit())
	form, err := prepare.Call(m, expr)
	if err != nil {
		return lisp.Nil, err
	}
	r.activate()
	return m.Eval(form, lisp.T)
}

// here returns the point that the machine shows, which may lie in the window.
func (r *run) here() *point {
	if r.window.rewound() {
		return &r.window.records[r.window.cursor].point
	}
	return &r.head
}

// advance goes forwards to a goal: through the window, then for real.
func (r *run) advance(g *goal) {
	r.goal, r.deep = g, false
	for i := r.window.cursor + 1; i < len(r.window.records); i++ {
		if r.offer(&r.window.records[i].point) {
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
}
