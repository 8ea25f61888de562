package session

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
)

var thoroughness = flag.Uint64("thoroughness", 1, "try this many times as many random programs")

// randomTree makes a program for hi-run in testdata/programs/history.el.
func randomTree(random *rand.Rand, depth int) string {
	byArity := [][]string{
		{"random", "time", "read", "level", "write", "reverse", "delete"},
		{"print", "push", "remhash", "insert", "narrow", "move", "set", "catch", "throw", "fail"},
		{"aset", "char", "puthash", "let", "if", "map", "guard", "protect"},
	}
	arity := min(depth, random.IntN(5), 2)
	tree := "(" + byArity[arity][random.IntN(len(byArity[arity]))]
	for range arity {
		tree += " " + randomTree(random, depth-1)
	}
	return tree + ")"
}

// picture is all that the user can see, but for what depends on the way there.
func picture(t *testing.T, s *Session) string {
	snap := s.Snapshot()
	snap.Stop, snap.Progress, snap.Breakpoints = view.Stop{}, view.Progress{Clock: snap.Progress.Clock}, nil
	if snap.Run, snap.Blaming = 0, false; snap.Buffer != nil {
		snap.Buffer.Changes = nil
	}
	for i := range snap.Stack {
		snap.Stack[i].Changed = false
	}
	for i := range snap.Bindings {
		snap.Bindings[i].Changed = false
	}
	for i := range snap.Displays {
		snap.Displays[i].Changed = false
	}
	if code := snap.Code; code != nil && !code.Counted {
		code.Lines = code.Lines[code.Current:][:1] // The rest never changes, and is long.
	}
	text, err := json.Marshal(snap)
	must(t, err)
	return string(text)
}

// A walk is a random program that has been stepped from start to end.
type walk struct {
	*Session
	random   *rand.Rand
	host     *host
	dir      string
	pictures []string // by clock; the last is of the end
	states   []view.State
	values   []map[string]string
}

// watched are the expressions whose values a walk notes at each clock.
var watched = []string{
	"hi-level", "hi-list", "(nth 2 hi-list)", "(aref hi-vector 1)", "hi-string", "hi-table", "(gethash 2 hi-table)",
	"(length hi-list)", "(buffer-string)", "(list (point) (aref hi-vector (% hi-level 4)))",
}

// newWalk steps through a call of hi-main, which stands for each %[1]s in around.
func newWalk(t *testing.T, seed uint64, around string) *walk {
	w := &walk{random: rand.New(rand.NewPCG(seed, 0)), host: new(host), dir: t.TempDir()}
	var trees []string
	for range 3 {
		trees = append(trees, randomTree(w.random, 4))
	}
	expr := fmt.Sprintf(around, "(hi-main '((write) (insert (read)) "+strings.Join(trees, " ")+"))")
	input := filepath.Join(w.dir, "input")
	must(t, os.WriteFile(input, []byte("first"), 0o600))
	version := oracle.Versions[seed%uint64(len(oracle.Versions))]
	w.Session = start(t, Config{Open: opener(version, "history", w.dir), Expr: expr, Host: w.host})
	_, err := w.Display("(list hi-level hi-list hi-vector hi-string hi-table)")
	must(t, err)
	if seed%4 != 3 {
		w.h.Space(20 + 7*int64(seed%5))
	}
	if seed%3 == 0 {
		_, err = w.ToggleCounts()
		must(t, err)
	}
	for {
		w.pictures, w.states = append(w.pictures, picture(t, w.Session)), append(w.states, w.State())
		values := map[string]string{}
		for _, expr := range watched {
			values[expr], err = w.Whole(view.Ref{Area: view.InExpr, Text: expr})
			must(t, err)
		}
		if w.values = append(w.values, values); w.Stop().Reason != view.Stepped {
			break
		}
		must(t, w.Step(1))
	}
	if w.Stop().Reason != view.Finished {
		t.Fatalf("%s: %+v", expr, w.Stop())
	}
	must(t, os.WriteFile(input, []byte("changed since"), 0o600))
	return w
}

func (w *walk) clock() int { return int(w.State().Clock) }

// forget empties the window, so that the next way back is a replay.
func (w *walk) forget(t *testing.T) {
	must(t, w.h.MakeLive())
	w.h.ForgetWindow()
}

func eachWalk(t *testing.T, walks uint64, test func(*testing.T, *walk)) {
	for seed := range walks * *thoroughness {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, newWalk(t, seed, "%[1]s")) })
	}
}

const meddling = `(progn (setq hi-level -1) (setcar hi-list 'x) (fillarray hi-vector 9) (aset hi-string 0 ?!)
  (clrhash hi-table) (insert "junk") (princ "junk") (random) (current-time) (fset 'hi-run nil)
  (write-region "junk" nil "output" t) (hi-read "input"))`

func TestThePastIsAsItWas(t *testing.T) { eachWalk(t, 8, checkThePast) }

// Some of these keep their state in frames, and the others strand a checkpoint.
func TestCheckpointsUnderSourceAndPrimitives(t *testing.T) {
	for seed, around := range []string{
		"(let ((i 0)) (while (progn %[1]s (< i 1)) (if t %[1]s) (setq i (1+ i))) i)",
		"(list (mapconcat (lambda (x) (format \"%%d\" %[1]s)) [1 2] \"-\") (mapcan (lambda (x) (list x %[1]s)) '(1)))",
		"(progn (puthash 9 9 hi-table) (let ((copy (copy-hash-table hi-table))) (maphash (lambda (k v) (apply (lambda () %[1]s) nil)) copy)))",
		"(sort (list 1 2) (lambda (a b) (< 5 %[1]s)))",
		"(+ (catch 'out (unwind-protect (throw 'out %[1]s) %[1]s)) (condition-case nil (progn %[1]s (car 1)) (error 0)))",
	} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkThePast(t, newWalk(t, 4*uint64(seed), around)) })
	}
}

func checkThePast(t *testing.T, w *walk) {
	end, printed := len(w.pictures)-1, w.host.output.String()
	for range 40 {
		n, want := 1+w.random.IntN(40), w.random.IntN(end+1)
		switch w.random.IntN(5) {
		case 0:
			want = max(0, w.clock()-n)
			must(t, w.Back(n))
		case 1:
			want = min(end, w.clock()+n)
			must(t, w.Step(n))
		case 2:
			want = w.clock()
			_, err := w.Whole(view.Ref{Area: view.InExpr, Text: meddling})
			must(t, err)
			w.updateDisplays()
		case 3:
			w.forget(t)
			fallthrough
		default:
			must(t, w.Goto(want))
		}
		if got := picture(t, w.Session); got != w.pictures[want] {
			t.Fatalf("at clock %d:\n got %s\nwant %s", want, got, w.pictures[want])
		}
	}
	must(t, w.Continue())
	written, err := os.ReadFile(filepath.Join(w.dir, "output"))
	must(t, err)
	if w.host.output.String() != printed || len(written) != strings.Count(printed, "w") {
		t.Errorf("printed %q, then %q, and wrote %q", printed, w.host.output.String(), written)
	}
}

// nearest returns the first clock from one on, in a direction, whose state passes a test.
func (w *walk) nearest(from, direction int, test func(view.State) bool) int {
	clock := from + direction
	for clock > 0 && clock < len(w.states)-1 && !test(w.states[clock]) {
		clock += direction
	}
	return max(clock, 0)
}

// The motions run at full speed over what they skip. Each must still end where
// single steps say that it should.
func TestMotionsAgreeWithSingleSteps(t *testing.T) {
	eachWalk(t, 4, func(t *testing.T, w *walk) {
		for i := range 40 {
			from := w.random.IntN(len(w.states) - 1)
			must(t, w.Goto(from))
			if i%2 == 0 {
				w.forget(t)
			}
			depth := len(w.states[from].Frames)
			// Callbacks and cleanups are as deep as the frame that they follow.
			sameFrame := func(s view.State) bool { return len(s.Frames) == depth && *s.Function == *w.states[from].Function }
			var want int
			switch motion := w.random.IntN(3); {
			case motion == 0 && *w.states[from].Function == "hi-main":
				want = w.nearest(from, +1, sameFrame)
				must(t, w.Next())
			case motion == 1 && *w.states[from].PC > 0:
				want = w.nearest(from, -1, sameFrame)
				must(t, w.ReverseNext())
			default:
				want = w.nearest(from, -1, func(s view.State) bool { return len(s.Frames) < depth })
				must(t, w.ReverseFinish())
			}
			if got := w.clock(); got != want {
				t.Fatalf("from %+v to clock %d, want %d", w.states[from], got, want)
			}
		}
	})
}

func TestStopsAreTheSameBothWays(t *testing.T) {
	eachWalk(t, 4, func(t *testing.T, w *walk) {
		must(t, w.Goto(0))
		for _, spec := range []string{"op:aset", "signal", "throw", "hi-run hit 9 if (eq (car tree) 'random)", "princ"} {
			addBreak(t, w.Session, spec)
		}
		_, err := w.Add(breakpoints.Breakpoint{Spec: breakpoints.Spec{Kind: breakpoints.Watch, Name: "hi-level"}})
		must(t, err)
		var stops []string
		describe := func() string { return fmt.Sprint(w.clock(), w.Stop()) }
		for must(t, w.Continue()); w.Stop().Reason != view.Finished; must(t, w.Continue()) {
			stops = append(stops, describe())
		}
		for _, want := range slices.Backward(stops) {
			if must(t, w.ReverseContinue()); describe() != want {
				t.Fatalf("back at %s, want %s", describe(), want)
			}
		}
		if must(t, w.ReverseContinue()); len(stops) == 0 || w.clock() != 0 {
			t.Errorf("after %d stops the run is at %s", len(stops), describe())
		}
	})
}

const endless = "(mo-work 1000000000)"
