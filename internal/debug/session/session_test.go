package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
)

// host keeps what a session passes on.
type host struct {
	output  strings.Builder
	notices []string
	prompts []string
	onWrite func()
}

func (h *host) Write(_ vm.Stream, text []byte) {
	if h.output.Write(text); h.onWrite != nil {
		h.onWrite()
	}
}

func (h *host) Notice(text string) { h.notices = append(h.notices, text) }

func (h *host) Ask(prompt string) (string, bool) {
	h.prompts = append(h.prompts, prompt)
	return "Ada", true
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// opener loads one of testdata/programs with no Emacs. It may write under dir.
func opener(version int, program, dir string) func() (*loader.Setup, error) {
	return func() (*loader.Setup, error) {
		file, err := loader.OpenFile(oracle.Program(version, program), nil)
		if err != nil {
			return nil, err
		}
		options := loader.Options{Emacs: "none", Version: version, File: file, Dir: dir}
		if dir != "" {
			options.AllowWrite = []string{dir}
		}
		return loader.NewSetup(context.Background(), options)
	}
}

func start(t testing.TB, config Config) *Session {
	t.Helper()
	if config.Open == nil {
		config.Open = opener(30, "motions", "")
	}
	s := New(config)
	t.Cleanup(s.Close)
	must(t, s.Start())
	return s
}

func addBreak(t testing.TB, s *Session, text string) {
	t.Helper()
	spec, err := breakpoints.Parse(text, s.Defined)
	must(t, err)
	_, err = s.Add(breakpoints.Breakpoint{Spec: spec})
	must(t, err)
}

func TestPromptIsAskedOnce(t *testing.T) {
	h := new(host)
	s := start(t, Config{Expr: "(mo-ask)", Host: h})
	must(t, s.Continue())
	must(t, s.h.Refill(s.h.Start()))
	must(t, s.Continue())
	if got := s.State().Value; got != `"hello Ada"` || !slices.Equal(h.prompts, []string{"Name: "}) {
		t.Errorf("value %s after the prompts %q", got, h.prompts)
	}
}

func TestInterrupt(t *testing.T) {
	for _, loop := range []string{"(mo-forever)", "(while t)", "(while t (mo-pass 1))", "(while t (list 1))"} {
		h := new(host)
		s := start(t, Config{Expr: `(progn (mo-pass 0) (princ "go") ` + loop + ")", Host: h})
		h.onWrite = s.Interrupt
		must(t, s.Continue())
		if got := s.Stop().Reason; got != view.Interrupted {
			t.Fatalf("%s stopped for %q", loop, got)
		}
		if got, err := s.Whole(view.Ref{Area: view.InExpr, Text: "(mo-square 3)"}); got != "9" {
			t.Errorf("%s: then a print gives %q, %v", loop, got, err)
		}
		must(t, s.Goto(0))
		if got := s.State(); got.Clock != 0 || *got.Function != "mo-pass" {
			t.Errorf("%s: going back leads to %+v", loop, got)
		}
	}
}

func TestInterruptedReplayLeavesTheRunAlone(t *testing.T) {
	s := start(t, Config{Expr: "(mo-count 1000)"})
	must(t, s.Continue())
	s.Interrupt()
	if err := s.orReturn(s.h.Refill(history.InstructionAt(1, s.h.Start().Clock+500))); !errors.Is(err, history.ErrInterrupted) {
		t.Errorf("the replay ended with %v", err)
	}
	if got := s.State(); got.Value != "499500" {
		t.Errorf("the run is at %+v", got)
	}
}

func TestPanicBecomesAStop(t *testing.T) {
	h := &host{onWrite: func() { panic("boom") }}
	s := start(t, Config{Expr: `(mo-cleans '(1))`, Host: h})
	must(t, s.Continue())
	if stop := s.Snapshot().Stop; stop.Reason != view.Failed || !strings.Contains(stop.Summary, "has a bug") || !strings.Contains(stop.Summary, "boom") {
		t.Fatalf("stopped with %+v", stop)
	}
	must(t, s.Back(1))
	must(t, s.Call("(mo-square 4)"))
	must(t, s.Continue())
	if got := s.State().Value; got != "16" {
		t.Errorf("a later call gives %s", got)
	}
}

func TestBreakpointsOutliveTheSession(t *testing.T) {
	store, err := breakpoints.NewStore(filepath.Join(t.TempDir(), "new"), "motions.elc")
	must(t, err)
	first := start(t, Config{Store: store})
	addBreak(t, first, "mo-fact if (= n 2)")
	addBreak(t, first, "op:mult")
	addBreak(t, first, "throw")
	must(t, first.Enable(2, false))
	must(t, first.Delete(3))

	second := start(t, Config{Store: store, Expr: "(mo-fact 5)"})
	must(t, second.Continue())
	if got := second.State(); got.Stop != view.AtBreak || got.Stack[0] != "2" {
		t.Errorf("stopped at %+v", got)
	}
	if list := second.Breakpoints(); len(list) != 2 || !list[1].Disabled {
		t.Errorf("the breakpoints are %+v", list)
	}
}

func TestUnwritableStoreIsOnlyANotice(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(blocker, nil, 0o600))
	store, err := breakpoints.NewStore(blocker, "motions.elc")
	must(t, err)
	h := new(host)
	s := start(t, Config{Store: store, Host: h})
	addBreak(t, s, "mo-fact")
	if len(s.Breakpoints()) != 1 || !strings.Contains(strings.Join(h.notices, "\n"), "not being saved") {
		t.Errorf("notices %q", h.notices)
	}
}

func TestToggle(t *testing.T) {
	s := start(t, Config{Expr: "(mo-fact 3)"})
	addBreak(t, s, "mo-fact hit 2")
	here := breakpoints.Spec{Kind: breakpoints.Address, Name: "mo-fact"}
	for _, want := range []view.Mark{view.Unmarked, view.MarkEnabled, view.Unmarked} {
		set, err := s.Toggle(here)
		must(t, err)
		if got := s.Snapshot().Code.Lines[0].Breakpoint; got != want || set != (want == view.MarkEnabled) {
			t.Errorf("mark %v, set %v; want mark %v", got, set, want)
		}
	}
}

func TestSnapshotMarksWhatChanged(t *testing.T) {
	s := start(t, Config{Expr: "(mo-thrower 0)"})
	must(t, s.Step(1))
	if stack := s.Snapshot().Stack; stack[0].Changed || !stack[1].Changed {
		t.Errorf("after a push the stack is %+v", stack)
	}
	must(t, s.Step(2))
	if bindings := s.Snapshot().Bindings; len(bindings) != 1 || !bindings[0].Changed {
		t.Errorf("after varbind the bindings are %+v", bindings)
	}
	must(t, s.Step(1))
	if bindings := s.Snapshot().Bindings; bindings[0].Changed {
		t.Errorf("a step later the bindings are %+v", bindings)
	}
}

func TestTreeUnfoldsOnlyWhatIsAsked(t *testing.T) {
	s := start(t, Config{})
	all := func(n view.Node) bool { return n.Depth < 2 && !n.More }
	nodes, err := s.Tree(view.Ref{Area: view.InExpr, Text: "(make-list 1000000 0)"}, all)
	must(t, err)
	if len(nodes) != 1+100+1 || !nodes[len(nodes)-1].More {
		t.Errorf("a huge list has %d rows", len(nodes))
	}
	nodes, err = s.Tree(view.Ref{Area: view.InExpr, Text: "(let ((ring (list 1 2))) (nconc ring ring))"}, func(n view.Node) bool { return n.Depth == 0 })
	must(t, err)
	if len(nodes) != 4 || nodes[0].Type != "circular list" || nodes[0].Same == 0 || nodes[3].Same != nodes[0].Same {
		t.Errorf("a ring has the rows %+v", nodes)
	}
}
