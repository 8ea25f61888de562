// Package session is a program under the debugger: the motions that a user asks for,
// the breakpoints, and why the run has paused. It knows no terminal.
package session

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/view"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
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
	// Wait has Start only load the file, so that breakpoints can be added before Begin.
	Wait bool
	// MaxSteps limits each call, and LoadSteps the loading; 0 is no limit.
	MaxSteps, LoadSteps int64
	// Forgetful promises that the session will only Follow, so that no past is kept.
	Forgetful bool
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
	// Stages, if set, may take seconds.
	Stages StagesOf

	// Check, if set, finds the faults of the file, which can take a second. It waits for
	// Findings, or for an error that needs explaining, unless CheckAtOnce is set.
	Check       func(*loader.Setup) (Checked, error)
	CheckAtOnce bool
	// Unpaste, if set, returns the expression that a call's text asks for, which may be
	// byte-code from a backtrace, and what the user should know of that.
	Unpaste func(text string, paths []string, isCondition func(name string) bool, ask func(prompt string) (string, bool)) (expr string, notes []string, err error)
	// Saved, if set, is the run to repeat, whose Setup Open must give. Expr then follows
	// the loading in place of its calls.
	Saved *recording.Run
	// Closing, if set, is called as a session that has started is about to close.
	Closing func(*Session)
	// Offers, if any, are listed in place of the file's functions.
	Offers []view.Function
}

// Session is a program under the debugger. One goroutine at a time may use it,
// but any may call Interrupt and Progress.
type Session struct {
	config  Config
	h       *history.History
	maps    *inspect.Maps
	checkup *checkup
	*breakList

	stop     view.Stop
	selected int  // the machine's index of the selected frame, or -1
	chosen   bool // the user selected it
	eager    bool // a run begins by going on to its first stop
	trail    trail
	hurrying bool // a motion is one of many, and not the last
	previous view.Past
	runs     int // see view.Snapshot.Run

	displays    []view.Display
	lastDisplay int
	limple      bool
	stages      stageViews
	saving      atomic.Pointer[context.CancelFunc]
	running     bool // Start has succeeded
}

// New returns a session that has yet to Start.
func New(config Config) *Session {
	s := &Session{config: config, h: history.New(history.Config{
		StopOnLoad: config.StopOnLoad, MaxSteps: config.MaxSteps, LoadSteps: config.LoadSteps,
		Host: config.Host, Log: config.Log, Forgetful: config.Forgetful, Saved: config.Saved,
	})}
	s.maps = &inspect.Maps{On: config.Source, Of: func(ctx context.Context, compiled string) (*srcmap.Map, error) {
		return config.MapOf(ctx, compiled, config.Busy)
	}}
	if saved := config.Saved; saved != nil {
		s.maps.On, s.maps.Saved = s.maps.On || saved.Source, saved.Maps
		s.config.StopOnLoad = config.StopOnLoad || saved.StopOnLoad
	}
	s.breakList = &breakList{h: s.h, store: config.Store, host: config.Host, unreachable: map[int]error{}}
	return s
}

func (s *Session) program() *inspect.Program { return s.h.Program() }

func (s *Session) machine() *vm.Machine { return s.h.Program().M }

// Start loads the file and runs to the first pause. No other method but
// Interrupt, Progress and Close may be called unless it has succeeded.
func (s *Session) Start() error {
	if err := s.reload(); err != nil {
		return err
	}
	if s.config.Expr != "" && s.config.Saved == nil {
		expr, notes, err := s.expression(s.config.Expr)
		if err != nil {
			return err
		}
		s.h.Plan(expr)
		defer s.noteAll(notes)
	}
	if !s.config.StopOnLoad {
		// Only now can foo+1 be told from a function of that name.
		s.h.Advance(history.NewGoal(0, (*history.Point).Halts))
	}
	if s.restore(); s.config.Saved != nil {
		s.recall()
	}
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
	if !s.config.Wait {
		s.beginUnlessHalted()
	}
	if s.running = true; s.config.Expr != "" && s.config.Saved != nil {
		return s.Call(s.config.Expr)
	}
	return nil
}

// Begin runs to the first pause after a Start that waits. If eager, that is the first
// stop rather than the first instruction, at each Restart too.
func (s *Session) Begin(eager bool) {
	s.eager = eager
	s.beginUnlessHalted()
}

// Ended reports whether the run can go no further.
func (s *Session) Ended() bool { return s.h.AtDeadEnd() }

// reload puts a fresh machine, with no history, before the loading of the file.
func (s *Session) reload() error {
	setup, err := s.config.Open()
	if err == nil {
		err = s.h.Open(inspect.NewFile(setup, s.maps))
	}
	if err == nil {
		s.checkup, s.previous = planCheck(s.config, setup), view.Past{}
		s.stages.byFunction, s.runs = nil, s.runs+1
	}
	return err
}

func (s *Session) beginUnlessHalted() {
	if s.h.Here().Kind == vm.Failed || s.h.AtDeadEnd() || s.h.Interrupted() {
		s.settle("")
	} else {
		s.begin()
	}
}

// begin runs to where a session first pauses.
func (s *Session) begin() {
	g := s.startOfCall(min(1, len(s.h.Calls())))
	switch {
	case s.eager, len(s.config.Breaks) > 0 && s.h.AnyEnabled():
		g = s.h.Onwards()
	case s.config.StopOnLoad:
		toCall := g.Reached
		g.Phase = 0
		g.Reached = func(p *history.Point) bool {
			return p.Phase > 0 && toCall(p) || p.IsStep() && s.program().InOwnCode()
		}
	}
	s.h.Advance(g)
	s.settle("")
	if s.config.StopOnLoad && !s.stop.Loading && len(s.config.Breaks) == 0 && !s.h.Edited() {
		s.note("the file's top-level forms run none of its byte-code")
	}
}

func (s *Session) startOfCall(phase int) *history.Goal {
	g := s.h.Forward(func(p *history.Point) bool { return p.IsStep() && !p.Preparing && p.Phase >= phase })
	g.Phase = phase
	return g
}

// Restart loads the file again, and starts the last call afresh.
func (s *Session) Restart() error {
	if err := s.reload(); err != nil {
		return err
	}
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
	s.runs++
	if err := s.orReturn(s.h.Call(expr)); errors.Is(err, history.ErrNotLoaded) {
		return fmt.Errorf("%w: %s", err, s.stop.Summary)
	} else if err != nil {
		return err
	}
	s.h.Advance(s.startOfCall(len(s.h.Calls())))
	s.settle("")
	s.noteAll(notes)
	return nil
}

var symErrorConditions = lisp.Known("error-conditions")

// expression returns the call that text asks for, and what the user should know of it.
func (s *Session) expression(text string) (expr string, notes []string, err error) {
	if expr = text; s.config.Unpaste != nil {
		p := s.program()
		paths := p.Setup.Given()
		if file := p.Setup.File(); file != nil && file.Name != "-" && s.config.Saved == nil {
			paths = append(paths, file.Name)
		}
		expr, notes, err = s.config.Unpaste(text, paths, func(name string) bool {
			symbol := p.Symbol(name)
			return symbol != nil && p.M.Get(symbol.Value(), symErrorConditions).IsTrue()
		}, s.ask)
	}
	if err == nil {
		err = inspect.CheckSyntax(expr)
	}
	return expr, notes, err
}

func (s *Session) ask(prompt string) (string, bool) {
	if s.config.Host == nil {
		return "", false
	}
	return s.config.Host.Ask(prompt)
}

// Close ends the run.
func (s *Session) Close() {
	if s.running && s.config.Closing != nil {
		s.config.Closing(s)
	}
	s.running = false
	s.h.Close()
}

// Interrupt makes the motion in progress end soon.
func (s *Session) Interrupt() {
	s.h.Interrupt()
	s.maps.Interrupt()
	s.stages.interrupt()
	if cancel := s.saving.Load(); cancel != nil {
		(*cancel)()
	}
}

// Progress says how far the motion in progress has got.
func (s *Session) Progress() view.Progress {
	clock, target := s.h.Progress()
	return view.Progress{Clock: clock, Replaying: target >= 0, Target: max(0, target)}
}

func (s *Session) note(format string, args ...any) {
	s.stop.Notes = append(s.stop.Notes, fmt.Sprintf(format, args...))
}

func (s *Session) noteAll(notes []string) { s.stop.Notes = append(s.stop.Notes, notes...) }
