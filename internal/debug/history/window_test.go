package history

import (
	"testing"

	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a history at the first instruction of expr, in one of testdata/programs.
func open(t testing.TB, options loader.Options, program, expr string) *History {
	t.Helper()
	var err error
	options.File, err = loader.OpenFile(oracle.Program(30, program), nil)
	must(t, err)
	setup, err := loader.NewSetup(t.Context(), options)
	must(t, err)
	h := New(Config{})
	must(t, h.Open(inspect.NewFile(setup, new(inspect.Maps))))
	t.Cleanup(h.Close)
	h.Plan(expr)
	g := h.Forward((*Point).IsStep)
	g.Phase = 1
	h.Advance(g)
	return h
}

func TestWindowIsBounded(t *testing.T) {
	h := open(t, loader.Options{Emacs: "none"}, "motions", "(mo-work 1000000000)")
	for range 3 * windowPoints / 200 {
		n := 200
		h.Advance(h.Forward(func(*Point) bool { n--; return n == 0 }))
	}
	if n := len(h.run.window.records); n > windowPoints || n < windowPoints/4 {
		t.Errorf("the window has %d points", n)
	}
}
