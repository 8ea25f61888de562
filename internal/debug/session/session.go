package session

import (
	"context"
	"fmt"
	"sync/atomic"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/crash"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
)

// Config says what a Session debugs.
type Config struct {
	// Open reads the file, at the start and at each restart.
	Open func() (*loader.Setup, error)
	// Expr is the first call, or "" for none.
	Expr string
	// Breaks are breakpoint specifications. With any, the run goes to the first hit.
	Breaks     []string
	StopOnLoad bool
	// MaxSteps limits each call, and LoadSteps the loading; 0 is no limit.
	MaxSteps, LoadSteps int64
	// Host, if set, gets the program's output once, however often it is replayed,
	// and the prompts. Its Notice also gets the debugger's own warnings.
	Host vm.Host
	// Log, if set, gets the lines of logging breakpoints.
	Log func(line string)
	// Busy gets a line that says what is taking long.
	Busy func(line string)
	// Store, if set, keeps the breakpoints across sessions.
	Store *breakpoints.Store
	// MapOf, if set, gives the source map of a compiled file, which may take seconds.
	// It is not called before UseSource, unless Source is set. It is passed Busy.
	MapOf  func(ctx context.Context, compiled string, busy func(string)) (*srcmap.Map, error)
	Source bool

	Checking Checking
}

// Session is a program under the debugger. One goroutine at a time may use it,
// but any may call Interrupt and Progress.
type Session struct {
	config Config
	setup  *loader.Setup
	fileFacts
	checkup *checkup
	run     *run

	// History: what a fresh machine needs in order to repeat the run.
	calls     []string
	edits     []edit
	log       *vm.Log
	forgetful bool // there will be no replay, so no log is kept

	delivered int64 // bytes of output
	furthest  moment

	stop     Stop
	selected int  // the machine's index of the selected frame, or -1
	chosen   bool // the user selected it
	traced   bool // origin led here
	previous past

	breaks      []*breakpoint
	lineFiles   map[string]*sourceFile // by the name that a breakpoint gives
	lastID      int
	epoch       int // changes with the breakpoints
	displays    []Display
	lastDisplay int
	counting    bool
	limple      bool

	machine      atomic.Pointer[vm.Machine] // the one that is running
	stopBuild    atomic.Pointer[context.CancelCauseFunc]
	interrupting atomic.Bool
	clock        atomic.Int64
	target       atomic.Int64 // of a replay, or -1
}

// New returns a session that has yet to Start.
func New(config Config) *Session {
	s := &Session{config: config, lineFiles: map[string]*sourceFile{}}
	s.target.Store(-1)
	return s
}

// Start loads the file and runs to the first pause. No other method but
// Interrupt, Progress and Close may be called unless it has succeeded.
func (s *Session) Start() error {
	if err := s.reload(); err != nil {
		return err
	}
	if s.config.Expr != "" {
		expr, notes, err := s.expression(s.config.Expr)
		if err != nil {
			return err
		}
		s.calls = []string{expr}
		defer s.noteAll(notes)
	}
	if !s.config.StopOnLoad {
		// Only now can foo+1 be told from a function of that name.
		s.travel(newGoal(0, func(_ *run, p *point) bool { return p.halts() }))
	}
	s.restoreBreakpoints()
	s.placeLines()
	for _, text := range s.config.Breaks {
		spec, err := breakpoints.Parse(text, s.Defined)
		if err == nil {
			_, err = s.Add(breakpoints.Breakpoint{Spec: spec})
		}
		if err != nil {
			return fmt.Errorf("breakpoint %q: %w", text, err)
		}
	}
	if p := s.run.here(); p.kind == vm.Failed || s.run.isDeadEnd(p) || s.interrupting.Load() {
		s.settle("")
		return nil
	}
	s.begin()
	return nil
}

// reload puts a fresh machine, with no history, before the loading of the file.
func (s *Session) reload() error {
	setup, err := s.config.Open()
	if err != nil {
		return err
	}
	oldSetup, oldLog := s.setup, s.log
	if s.setup = setup; !s.forgetful {
		s.log = new(vm.Log)
	}
	fresh, err := s.newRun()
	if err != nil {
		s.setup, s.log = oldSetup, oldLog
		return err
	}
	s.adopt(fresh)
	s.fileFacts = fileFacts{suggestions: map[string]string{}}
	s.planCheck()
	s.edits, s.delivered, s.furthest, s.previous = nil, 0, moment{}, past{}
	s.forgetHitsAfter(moment{phase: -1})
	s.interrupting.Store(false)
	return nil
}

func (s *Session) adopt(r *run) {
	if s.run != nil {
		s.run.close()
	}
	s.run = r
}

// begin runs to where a session first pauses.
func (s *Session) begin() {
	g := s.startOfCall()
	switch {
	case len(s.config.Breaks) > 0 && s.anyEnabled():
		g = s.onwards()
	case s.config.StopOnLoad:
		toCall := g.reached
		g.phase = 0
		g.reached = func(r *run, p *point) bool {
			return p.phase > 0 && toCall(r, p) || p.isInstruction() && r.active && r.inOwnCode()
		}
	}
	s.travel(g)
	s.settle("")
	if s.config.StopOnLoad && !s.stop.Loading && len(s.config.Breaks) == 0 && len(s.edits) == 0 {
		s.note("the file's top-level forms run none of its byte-code")
	}
}

func (s *Session) startOfCall() *goal {
	phase := len(s.calls)
	g := s.forward(func(r *run, p *point) bool {
		return p.isInstruction() && r.active && !p.preparing && p.phase == phase
	})
	g.phase = phase
	return g
}

// Restart loads the file again, and starts the last call afresh.
func (s *Session) Restart() error {
	if err := s.reload(); err != nil {
		return err
	}
	s.calls = s.calls[max(0, len(s.calls)-1):]
	s.placeLines()
	s.begin()
	return nil
}

// Call evaluates an expression or pasted byte-code, paused before its first instruction.
// A call that is in progress is taken back first; one that has ended keeps its effects.
func (s *Session) Call(text string) error {
	expr, notes, err := s.expression(text)
	if err != nil {
		return err
	}
	s.prepare()
	p := s.run.here()
	if p.phase > 0 && (p.part != ending || crash.Is(p.err)) {
		if err := s.replay(goalAtEnd(p.phase - 1)); err != nil {
			return err
		}
	} else if err := s.makeLive(); err != nil {
		return err
	}
	if p = s.run.here(); p.phase == 0 && p.err != nil {
		return fmt.Errorf("nothing can be called, as loading has stopped: %s", s.stop.Summary)
	}
	s.cutFuture()
	s.forgetHitsAfter(moment{phase: -1})
	s.calls = append(s.calls[:p.phase], expr)
	s.travel(s.startOfCall())
	s.settle("")
	s.noteAll(notes)
	return nil
}

// Close ends the run.
func (s *Session) Close() { s.adopt(nil) }

// Interrupt makes the motion in progress end soon.
func (s *Session) Interrupt() {
	s.interrupting.Store(true)
	if m := s.machine.Load(); m != nil {
		m.Interrupt()
	}
	if stop := s.stopBuild.Load(); stop != nil {
		(*stop)(errBuildInterrupted)
	}
}

// Progress says how far the motion in progress has got.
func (s *Session) Progress() Progress {
	target := s.target.Load()
	return Progress{Clock: s.clock.Load(), Replaying: target >= 0, Target: max(0, target)}
}

func (s *Session) notePassing(r *run, p *point) {
	if r.active {
		s.clock.Store(p.Clock - r.base)
	}
	if s.furthest.before(p.moment) {
		s.furthest = p.moment
	}
}

func (s *Session) notice(text string) {
	if s.config.Host != nil {
		s.config.Host.Notice(text)
	}
}

func (s *Session) note(format string, args ...any) {
	s.stop.Notes = append(s.stop.Notes, fmt.Sprintf(format, args...))
}
