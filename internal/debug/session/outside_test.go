//go:build unix

package session

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
)

// concurrent debugs a call into testdata/programs/concurrent.el. It returns a function
// that counts the programs that have been started.
func concurrent(t *testing.T, h *host, expr string) (s *Session, started func() int) {
	dir := t.TempDir()
	s = start(t, Config{Expr: expr, Host: h, Open: func() (*loader.Setup, error) {
		file, err := loader.OpenFile(oracle.Program(30, "concurrent"), nil)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(context.Background(), loader.Options{Emacs: "none", File: file, Dir: dir, AllowRun: []string{vm.AllPrograms}})
	}})
	return s, func() int {
		lines, _ := os.ReadFile(filepath.Join(dir, "started")) // There is none before the first.
		return len(lines)
	}
}

func TestThePastOfProgramsAndThreadsIsAsItWas(t *testing.T) {
	for seed := range 4 * *thoroughness {
		random := rand.New(rand.NewPCG(seed, 2))
		tree := "(race (pipe " + oracle.ConcurrentTree(random, 1) + ") " + oracle.ConcurrentTree(random, 3) + ")"
		s, started := concurrent(t, new(host), "(co-main '"+tree+")")
		_, err := s.Display("(list co-level co-count (current-buffer))")
		must(t, err)
		all := func() string {
			processes, _ := s.Processes()
			return fmt.Sprint(picture(t, s), s.Stop().Within, processes, s.Threads())
		}
		// The first pass is at full speed, so that the programs are waited for in few rounds.
		must(t, s.Continue())
		if s.Stop().Reason != view.Finished {
			t.Fatalf("%s: %+v", tree, s.Stop())
		}
		programs, pictures := started(), []string{}
		for must(t, s.Goto(0)); s.Stop().Reason == view.Stepped; must(t, s.Step(1)) {
			pictures = append(pictures, all())
		}
		for i := range 60 {
			want := random.IntN(len(pictures))
			if clock := int(s.State().Clock); i%2 == 1 {
				want = max(0, clock-1-random.IntN(60))
			}
			must(t, s.Goto(want))
			if _, err := s.Whole(view.Ref{Area: view.InExpr, Text: `(co-main '(call (kill)))`}); err == nil {
				t.Error("print acted on a program")
			}
			if got := all(); got != pictures[want] {
				t.Fatalf("%s at clock %d:\n got %s\nwant %s", tree, want, got, pictures[want])
			}
		}
		if must(t, s.Continue()); programs == 0 || started() != programs {
			t.Errorf("%s started %d programs, and %d after going back", tree, programs, started())
		}
	}
}

func TestStopsSayWhatTheyAreIn(t *testing.T) {
	s, _ := concurrent(t, new(host), "(co-main '(race (filter (count)) (sleep)))")
	addBreak(t, s, "co-count")
	must(t, s.Continue())
	threads := s.Threads()
	if within := s.Stop().Within; !strings.HasPrefix(within, "the filter of process co, in thread ") || !threads[1].Current ||
		!strings.HasPrefix(threads[0].Blocker, "#<thread ") || threads[0].Frames[0] != "thread-join" {
		t.Errorf("in %q, with the threads %+v", within, threads)
	}
}

func TestNextStaysInItsThread(t *testing.T) {
	s, _ := concurrent(t, new(host), "(co-main '(race (count) (let (let (level)))))")
	addBreak(t, s, "co-count")
	must(t, s.Continue())
	within := s.Stop().Within
	var forwards []int64
	for *s.State().Op != "return" {
		forwards = append(forwards, s.State().Clock)
		if must(t, s.Next()); *s.State().Function != "co-count" || s.Stop().Within != within {
			t.Fatalf("next went to %s in %s", *s.State().Function, s.Stop().Within)
		}
	}
	for _, want := range slices.Backward(forwards) {
		if must(t, s.ReverseNext()); s.State().Clock != want {
			t.Fatalf("reverse-next went to clock %d, want %d", s.State().Clock, want)
		}
	}
}

func TestChangingThePastEndsProcesses(t *testing.T) {
	h := new(host)
	s, _ := concurrent(t, h, `(let ((p (make-process :name "nap" :command '("sleep" "60")))) (co-count) (sleep-for 0.001) (co-text (process-status p)))`)
	processes, _ := s.Processes()
	if must(t, s.Continue()); s.State().Value != `"run"` || len(processes) != 1 {
		t.Fatalf("the run gave %+v, with %+v", s.State(), processes)
	}
	must(t, s.Goto(0))
	must(t, s.Set("co-level", "1"))
	must(t, s.Continue())
	if s.State().Value != `"signal"` || len(h.notices) != 1 || !strings.Contains(h.notices[0], `process "nap" is dead`) {
		t.Errorf("the changed run gave %+v, and the notices %q", s.State(), h.notices)
	}
	for waited := 0; syscall.Kill(processes[0].PID, 0) == nil; waited++ { // It may have yet to be reaped.
		if time.Sleep(10 * time.Millisecond); waited > 2000 {
			t.Fatal("the program lives on")
		}
	}
}
