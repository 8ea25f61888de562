package session

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

// changes returns the clocks of the instructions after which expr has another value.
func (w *walk) changes(expr string) (clocks []int) {
	for clock := range len(w.values) - 1 {
		if w.values[clock][expr] != w.values[clock+1][expr] {
			clocks = append(clocks, clock)
		}
	}
	return clocks
}

func TestBlameAgreesWithEvaluatingAtEachStep(t *testing.T) {
	eachWalk(t, 10, func(t *testing.T, w *walk) {
		for _, expr := range watched {
			must(t, w.Goto(len(w.values)))
			for i, want := range slices.Backward(w.changes(expr)) {
				if must(t, w.Blame(expr)); w.clock() != want {
					t.Fatalf("%s: change %d is blamed on clock %d, want %d: %q", expr, i, w.clock(), want, w.Stop().Notes)
				}
			}
			from := w.clock()
			if must(t, w.Blame(expr)); w.clock() != from || !strings.HasPrefix(w.Stop().Notes[0], "nothing") {
				t.Fatalf("%s: from the first change, at %d, blame goes to %d: %q", expr, from, w.clock(), w.Stop().Notes)
			}
		}
	})
}

func TestBreakOnChangeAgreesWithEvaluatingAtEachStep(t *testing.T) {
	eachWalk(t, 6, func(t *testing.T, w *walk) {
		for i, expr := range watched {
			must(t, w.Goto(0))
			addBreak(t, w.Session, "change:"+expr)
			var forwards, backwards []int
			for must(t, w.Continue()); w.Stop().Reason == view.AtWatch; must(t, w.Continue()) {
				forwards = append(forwards, int(w.h.Here().Clock-w.h.Start().Clock)-1)
			}
			for must(t, w.ReverseContinue()); w.Stop().Reason == view.AtWatch; must(t, w.ReverseContinue()) {
				backwards = slices.Insert(backwards, 0, int(w.h.Here().Clock-w.h.Start().Clock)-1)
			}
			if want := w.changes(expr); !slices.Equal(forwards, want) || !slices.Equal(backwards, want) {
				t.Fatalf("%s: stops after %v, and back after %v; want %v", expr, forwards, backwards, want)
			}
			must(t, w.Delete(i+1))
		}
	})
}

// A value that lies still for long is found by traps, and a young one by following it.
func TestOriginCrossesLongStretches(t *testing.T) {
	for _, rounds := range []int{1, 3000} {
		s := start(t, Config{Open: opener(30, "questions", ""), Expr: fmt.Sprintf("(qu-carry %d)", rounds)})
		s.h.Space(5000)
		addBreak(t, s, "qu-use")
		must(t, s.Continue())
		must(t, s.Origin(""))
		if state := s.State(); *state.Function != "qu-make" || *state.Op != "mult" {
			t.Errorf("after %d rounds the origin is %s+%d, %s", rounds, *state.Function, *state.PC, *state.Op)
		}
	}
}

func TestCallsAreThoseOfSingleSteps(t *testing.T) {
	eachWalk(t, 4, func(t *testing.T, w *walk) {
		var want, got []int64
		for clock, state := range w.states {
			if state.PC != nil && *state.PC == 0 && *state.Function == "hi-run" {
				want = append(want, int64(clock))
			}
		}
		must(t, w.Goto(len(w.states)/2))
		rows, err := w.Calls(query.Calls{Name: "hi-run"})
		must(t, err)
		for _, row := range rows {
			got = append(got, row.Clock)
		}
		if !slices.Equal(got, want) || picture(t, w.Session) != w.pictures[len(w.states)/2] {
			t.Errorf("calls at %v, want %v; the run is left at %d", got, want, w.clock())
		}
	})
}

func TestALongListOfCallsGoesOn(t *testing.T) {
	s := start(t, Config{Open: opener(30, "questions", ""), Expr: "(qu-carry 250)"})
	must(t, s.Continue())
	rows, err := s.Calls(query.Calls{OneLevel: true})
	must(t, err)
	var pages []int
	for q := rows[0].Callees; q != nil; q = rows[len(rows)-1].Rest {
		rows, err = s.Calls(*q)
		must(t, err)
		pages = append(pages, len(rows))
	}
	// qu-make, 250 calls of qu-idle, and qu-use.
	if !slices.Equal(pages, []int{101, 101, 52}) || rows[51].Text != "(qu-use 42) → 43" {
		t.Errorf("pages of %v rows, ending in %+v", pages, rows[len(rows)-1])
	}
}

func TestCountsAgreeWithSingleSteps(t *testing.T) {
	s := start(t, Config{Open: opener(30, "mixed", ""), Expr: "(mixed-all 40)"})
	stepped := map[string]int64{}
	for ; s.Stop().Reason == view.Stepped; must(t, s.Step(1)) {
		f, _ := s.selectedFrame()
		stepped[fmt.Sprintf("%x %d", f.Code.Text().Bytes(), f.Index)]++
	}
	s = New(Config{Open: opener(30, "mixed", ""), Expr: "(mixed-all 40)", Forgetful: true})
	defer s.Close()
	contexts, err := s.Profile()
	must(t, err)
	var total, want int64
	byIndex := map[int]int64{}
	for _, c := range contexts {
		for i, n := range c.Tally.Counts() {
			total, byIndex[i] = total+n, byIndex[i]+n
		}
	}
	for key, n := range stepped {
		var index int
		_, err := fmt.Sscan(key[strings.LastIndexByte(key, ' '):], &index)
		must(t, err)
		want, byIndex[index] = want+n, byIndex[index]-n
	}
	for index, surplus := range byIndex {
		if surplus != 0 || total != want {
			t.Fatalf("%d counted of %d; instruction %d has %d too many", total, want, index, surplus)
		}
	}
}

func TestWatchTakesAnExpression(t *testing.T) {
	spec, err := breakpoints.ParseWatch(`(gethash "a b" table) hit 2 if (> x 1)`, nil)
	if want := (breakpoints.Spec{Kind: breakpoints.Change, Name: `(gethash "a b" table)`, Hit: 2, If: "(> x 1)"}); spec != want || err != nil {
		t.Errorf("got %+v, %v", spec, err)
	}
}

func TestOriginGoesThroughData(t *testing.T) {
	for kind, stores := range map[string][]string{
		"list": {"qu-store list3"}, "copy": {"qu-store call", "qu-store list3"}, "rest": {"qu-store call"},
		"mapped": {"qu-store/lambda-1 return", "qu-store/lambda-1 constant", "qu-store call"},
		"vector": {"qu-store aset"}, "record": {"qu-store call"}, "table": {"qu-store call"}, "plist": {"qu-store call"},
		"symbol": {"qu-store call"}, "closure": {"qu-store call"}, "mapc": nil, "apply": nil,
	} {
		s := start(t, Config{Open: opener(30, "questions", ""), Expr: "(qu-stored-bug '" + kind + ")", Breaks: []string{"qu-use"}})
		var chain []string
		for range len(stores) + 2 {
			must(t, s.Origin(""))
			chain = append(chain, *s.State().Function+" "+*s.State().Op)
		}
		// The first link is where the value was taken out, or else where it was put in.
		if want := append(stores, "qu-make mult"); !slices.Equal(chain[1:], want) {
			t.Errorf("%s: the chain is %q, want %q after the first", kind, chain, want)
		}
	}
}

func TestOriginCrossesEvalOfACall(t *testing.T) {
	for form, want := range map[string]string{"(qu-make 6)": "qu-make", "(progn (qu-make 6) 42)": "lambda"} {
		// This is (lambda (form) (qu-use (eval form))).
		caller := `#[257 "\300\301\002!!\207" [qu-use eval] 4]`
		s := start(t, Config{Open: opener(30, "questions", ""), Expr: "(funcall " + caller + " '" + form + ")", Breaks: []string{"qu-use"}})
		if must(t, s.Origin("")); *s.State().Function != want {
			t.Errorf("the value of %s comes from %s, want %s", form, *s.State().Function, want)
		}
	}
}

// With a real Emacs, Lisp that keeps the history runs between the form and the command.
func TestOriginCrossesCallInteractively(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		s := start(t, Config{Open: liveOpener(t, emacs), Expr: "(call-interactively 'qu-command t)", Breaks: []string{"qu-command"}})
		for i, want := range []string{"list2", "aref", "concat2"} {
			if must(t, s.Origin(map[int]string{0: "code"}[i])); *s.State().Op != want {
				t.Fatalf("link %d is %s, want %s: %q", i, *s.State().Op, want, s.Stop().Notes)
			}
		}
	})
}

func liveOpener(t *testing.T, emacs oracle.Emacs) func() (*loader.Setup, error) {
	file, err := loader.OpenFile(oracle.Program(emacs.Version, "questions"), nil)
	must(t, err)
	return func() (*loader.Setup, error) {
		return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, File: file, Env: oracle.Environment()})
	}
}

// Emacs keeps one copy of equal code among what it preloads, as in the cleanups of save-match-data.
func TestLambdasThatShareCodeKeepTheirNames(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		s := start(t, Config{Open: liveOpener(t, emacs), Expr: `(progn (abbreviate-file-name "/a") (kbd "a") (replace-regexp-in-string "a" "b" "a"))`})
		must(t, s.Continue())
		rows, err := s.Calls(query.Calls{})
		must(t, err)
		cleanups, caller := 0, ""
		for _, row := range rows {
			name, _, _ := strings.Cut(row.Text[1:], " ")
			if parent, _, isLambda := strings.Cut(name, "/lambda"); row.Depth == 0 {
				caller = name
			} else if isLambda && row.Depth == 1 {
				if cleanups++; parent != caller {
					t.Errorf("%s calls %s", caller, row.Text)
				}
			}
		}
		if cleanups < 2 {
			t.Errorf("only %d cleanups have run", cleanups)
		}
	})
}
