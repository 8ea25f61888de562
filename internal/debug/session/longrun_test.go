package session

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A longRun is work that is stopped at a number of instructions.
type longRun struct {
	name string
	// The call sets the variable and changes the list in it at its start, and never again.
	config               func(b *testing.B) Config
	variable, hot, value string
}

var longRuns = []longRun{{
	name: "loop", variable: "qu-kept", hot: "qu-idle", value: "42",
	config: func(*testing.B) Config {
		return Config{Open: opener(30, "questions", ""), Expr: "(progn (qu-extend (qu-store 'list (qu-use 0))) (qu-carry 1000000000))"}
	},
}, {
	name: "compile", variable: "qu-kept", hot: "byte-compile-form", value: "'org-agenda-files",
	config: func(b *testing.B) Config {
		emacs := oracle.Require(b, 30)
		return Config{
			Expr: `(progn (qu-extend (qu-store 'list (qu-use 0))) (require 'bytecomp) (setq byte-compile-warnings nil)
			  (setq byte-compile-dest-file-function (lambda (_) (expand-file-name "org.elc" temporary-file-directory)))
			  (while t (byte-compile-file (locate-library "org.el"))))`,
			Open: func() (*loader.Setup, error) {
				file, err := loader.OpenFile(oracle.Program(30, "questions"), nil)
				must(b, err)
				return loader.NewSetup(b.Context(), loader.Options{Emacs: emacs.Path, File: file})
			},
		}
	},
}}

// plainly returns the time of the call on a machine with no debugger.
func plainly(b *testing.B, config Config) time.Duration {
	setup, err := config.Open()
	must(b, err)
	m, err := setup.Machine(nil, nil)
	must(b, err)
	must(b, setup.Prepare(m))
	form, err := loader.ReadExpression(m.Heap, config.Expr)
	must(b, err)
	m.SetLimit(config.MaxSteps)
	began := time.Now()
	_, err = m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
	if _, limited := err.(*vm.LimitError); !limited { //nolint:errorlint // Run returns it bare
		b.Fatalf("the run ended with %v", err)
	}
	return time.Since(began)
}

// eachLongRun has measure note figures, and reports the median of each.
func eachLongRun(b *testing.B, steps int64, measure func(b *testing.B, run longRun, config Config, note func(string, float64))) {
	heap.TuneCollector()
	for _, run := range longRuns {
		b.Run(run.name, func(b *testing.B) {
			config, figures := run.config(b), map[string][]float64{}
			config.MaxSteps = steps
			for b.Loop() {
				measure(b, run, config, func(unit string, n float64) { figures[unit] = append(figures[unit], n) })
			}
			for unit, list := range figures {
				b.ReportMetric(slices.Sorted(slices.Values(list))[len(list)/2], unit)
			}
		})
	}
}

func ranTo(b *testing.B, config Config) (*Session, time.Duration) {
	s := New(config)
	must(b, s.Start())
	return s, timed(b, func() error { return s.Goto(int(config.MaxSteps) - 1) })
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

// BenchmarkCheckpoints goes back to 20 random moments of 10^9 instructions. Each motion
// is timed with the snapshot that the screen takes after it.
func BenchmarkCheckpoints(b *testing.B) {
	eachLongRun(b, 1e9, func(b *testing.B, _ longRun, config Config, note func(string, float64)) {
		plain := plainly(b, config)
		s, forward := ranTo(b, config)
		defer s.Close()
		note("forward/plain", ratio(forward, plain))
		note("forward-s", forward.Seconds())
		note("live-MiB", float64(liveHeap()>>20))
		var gotos, backs []time.Duration
		for random := rand.New(rand.NewPCG(1, 2)); len(gotos) < 20; {
			gotos = append(gotos, timed(b, func() error { defer s.Snapshot(); return s.Goto(random.IntN(int(config.MaxSteps))) }))
			backs = append(backs, timed(b, func() error { defer s.Snapshot(); return s.Back(1) }))
		}
		note("worst-goto/forward", ratio(slices.Max(gotos), forward))
		note("median-goto-ms", median(gotos).Seconds()*1000)
		note("worst-back-ms", slices.Max(backs).Seconds()*1000)
	})
}

// BenchmarkQuestions asks what only the start of 10^8 instructions can answer, or all of them.
func BenchmarkQuestions(b *testing.B) {
	eachLongRun(b, 1e8, func(b *testing.B, run longRun, config Config, note func(string, float64)) {
		s, forward := ranTo(b, config)
		defer s.Close()
		for _, q := range []struct {
			name  string
			moves bool
			ask   func() error
		}{
			{"origin", true, func() error { return s.Origin(run.variable) }},
			{"reverse-continue", true, func() error {
				addBreak(b, s, "qu-extend")
				defer s.remove(func(*history.Break) bool { return true })
				return s.ReverseContinue()
			}},
			{"blame", true, func() error { return s.Blame(run.variable) }},
			{"calls", false, func() error { _, err := s.Calls(query.Calls{Name: run.hot}); return err }},
			{"find", false, func() error { _, err := s.Find(run.value); return err }},
		} {
			must(b, s.Goto(int(config.MaxSteps)-1))
			note(q.name+"/forward", ratio(timed(b, q.ask), forward))
			if clock := s.State().Clock; q.moves != (clock < 100) {
				b.Fatalf("%s ends at clock %d", q.name, clock)
			}
		}
	})
}

// BenchmarkFollowing holds a profile, and a trace of the last instructions, against a plain run.
func BenchmarkFollowing(b *testing.B) {
	eachLongRun(b, 1e8, func(b *testing.B, _ longRun, config Config, note func(string, float64)) {
		plain := plainly(b, config)
		config.Forgetful = true
		note("profile/plain", ratio(timed(b, func() error { _, err := New(config).Profile(); return err }), plain))
		note("trace-from/plain", ratio(timed(b, func() error {
			return New(config).Follow(Filter{From: config.MaxSteps - 100, To: -1}, func(*Step) bool { return true })
		}), plain))
	})
}

// BenchmarkOldSlot asks for the origin of a value that has been on the stack for 10^8 instructions.
func BenchmarkOldSlot(b *testing.B) {
	var ratios []float64
	for b.Loop() {
		s := start(b, Config{Open: opener(30, "questions", ""), Expr: "(qu-carry 6000000)"})
		addBreak(b, s, "qu-use")
		forward := timed(b, s.Continue)
		ratios = append(ratios, ratio(timed(b, func() error { return s.Origin("") }), forward))
	}
	b.ReportMetric(slices.Sorted(slices.Values(ratios))[len(ratios)/2], "origin/forward")
}

// BenchmarkFinishMany leaves half of 10,000 frames, one at a time.
func BenchmarkFinishMany(b *testing.B) {
	for b.Loop() {
		s := start(b, Config{Expr: "(let ((max-lisp-eval-depth 20000)) (mo-fact 10000))", Breaks: []string{"mo-fact hit 10000"}})
		must(b, s.Repeat(5000, (*Session).Finish))
	}
}
