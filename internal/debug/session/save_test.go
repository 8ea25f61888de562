//go:build unix

package session

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func replayed(t *testing.T, s *Session) *Session {
	path := filepath.Join(t.TempDir(), "a.elcrun")
	_, err := s.Save(path)
	must(t, err)
	run, err := recording.Open(path)
	must(t, err)
	return start(t, Config{Saved: run, Open: func() (*loader.Setup, error) { return run.Setup, nil }})
}

// The replay has no checkpoint but at its start, and only steps forwards.
func TestCheckpointsAgreeWithAReplayFromTheStart(t *testing.T) {
	for seed := range 4 * *thoroughness {
		random := rand.New(rand.NewPCG(seed, 3))
		tree := func(depth int) string { return "(co-main '" + oracle.ConcurrentTree(random, depth) + ")" }
		expr := fmt.Sprintf(`(with-temp-buffer (insert (format "%%S" %s)) (co-main '(race (pipe (count)) (filter (count))))
		  (put-text-property 1 2 'face (random)) (overlay-put (make-overlay 1 2) 'at (float-time)) (insert (format "%%S" %s)) (co-count))`, tree(2), tree(3))
		s, started := concurrent(t, new(host), expr)
		s.h.Space(int64(7 + random.IntN(40)))
		must(t, s.Continue())
		programs, fresh := started(), replayed(t, s)
		all := func(s *Session) string {
			processes, _ := s.Processes()
			buffers, err := s.Whole(view.Ref{Area: view.InExpr, Text: `(mapcar (lambda (b) (with-current-buffer b
			  (list b (buffer-string) (point) (mapcar #'overlay-properties (overlays-in 1 9))))) (buffer-list))`})
			must(t, err)
			return fmt.Sprint(picture(t, s), s.Stop().Within, processes, s.Threads(), buffers)
		}
		var pictures []string
		for ; fresh.Stop().Reason == view.Stepped; must(t, fresh.Step(1)) {
			pictures = append(pictures, all(fresh))
		}
		if s.Stop().Reason != view.Finished || all(fresh) != all(s) {
			t.Fatalf("%s ends as\n%s\nand its replay as\n%s", expr, all(s), all(fresh))
		}
		for range 60 {
			clock := random.IntN(len(pictures))
			if must(t, s.Goto(clock)); all(s) != pictures[clock] {
				t.Fatalf("%s at clock %d:\n got %s\nwant %s", expr, clock, all(s), pictures[clock])
			}
		}
		if programs == 0 || started() != programs {
			t.Errorf("%s started %d programs, and %d with its replays", expr, programs, started())
		}
	}
}

func TestReplayStopsWhereTheRunWasInterrupted(t *testing.T) {
	var s *Session
	s = start(t, Config{Expr: "(progn (mo-pass 1) (mo-pass 2) (mo-forever))", Log: func(string) { s.Interrupt() }})
	spec, err := breakpoints.Parse("mo-forever+2 hit 5", s.Defined)
	must(t, err)
	_, err = s.Add(breakpoints.Breakpoint{Spec: spec, Log: true})
	must(t, err)
	must(t, s.Continue())
	must(t, s.Delete(1))
	again := replayed(t, s)
	if must(t, again.Continue()); again.Stop().Reason != view.Interrupted || again.State().Clock != s.State().Clock {
		t.Errorf("the replay stops at %+v, and the run at %+v", again.State(), s.State())
	}
}

func TestAddressInRecompiledCodeIsDisabled(t *testing.T) {
	store, err := breakpoints.NewStore(t.TempDir(), "motions.elc")
	must(t, err)
	addBreak(t, start(t, Config{Store: store}), "mo-fact+3")
	if kept := start(t, Config{Store: store}).Breakpoints(); len(kept) != 1 || kept[0].Disabled {
		t.Fatalf("in the same code: %+v", kept)
	}
	h := new(host)
	s := start(t, Config{Store: store, Host: h, Open: func() (*loader.Setup, error) {
		file, err := loader.ParseFile("motions.elc", []byte(";ELC\x1e\x00\x00\x00\n;;; in Emacs version 30.2\n(defalias 'mo-fact #[257 \"\\211\\211\\211\\207\" [] 5])\n"))
		must(t, err)
		return loader.NewSetup(t.Context(), loader.Options{Emacs: "none", File: file})
	}})
	if kept := s.Breakpoints(); len(kept) != 1 || !kept[0].Disabled || len(h.notices) != 1 {
		t.Errorf("in other code: %+v, with the notices %q", kept, h.notices)
	}
}
