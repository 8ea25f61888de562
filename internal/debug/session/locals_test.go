package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// TestLocals runs testdata/source/locals.el, which says what its variables hold.
func TestLocals(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		for _, plain := range []bool{false, true} {
			t.Run(fmt.Sprint("no-optimize=", plain), func(t *testing.T) {
				built, err := compile.Build(t.Context(), oracle.Testdata("source", "locals.el"),
					compile.Options{Emacs: emacs.Path, Map: true, NoOptimize: plain})
				must(t, err)
				s := start(t, Config{
					Expr: "(locals-all)", Breaks: []string{"seen"}, Source: true,
					Open: func() (*loader.Setup, error) {
						return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, File: built.File, Env: oracle.Environment()})
					},
					MapOf: func(context.Context, string, func(string)) (*srcmap.Map, error) { return built.Map, built.MapError },
				})
				probes := 0
				for ; s.Stop().Reason == view.AtBreak; must(t, s.Continue()) {
					expected := s.State().Stack[0]
					must(t, s.Up(1))
					expectLocals(t, s.State(), expected)
					probes++
				}
				if probes != 18 {
					t.Errorf("%d probes, then: %s", probes, s.Stop().Summary)
				}
			})
		}
	})
}

func expectLocals(t *testing.T, state view.State, expected string) {
	h := lisp.NewHeap(30)
	list, err := lisp.NewReader(h, []byte(expected)).Read()
	must(t, err)
	for optional := false; list.IsCons(); list = list.Cdr().Cdr() {
		if list.Car().Name() == ":maybe" {
			optional, list = true, list.Cdr()
		}
		name, want := list.Car().Name(), h.Prin1(list.Nth(1))
		if got, shown := state.Locals[name]; got != want && (shown || !optional) {
			t.Errorf("line %d: %s is %q, want %s", state.Line, name, got, want)
		}
		delete(state.Locals, name)
	}
	if len(state.Locals) > 0 {
		t.Errorf("line %d: also shows %v", state.Line, state.Locals)
	}
}

func TestRestartRebuilds(t *testing.T) {
	emacs, path := oracle.Require(t, 30), filepath.Join(t.TempDir(), "twice.el")
	save := func(above, factor string) {
		must(t, os.WriteFile(path, []byte(";; -*- lexical-binding: t -*-\n"+above+"(defun twice (x)\n  (ignore (random))\n  (* x "+factor+"))\n"), 0o600))
	}
	save("", "2")
	var built *compile.Result
	s := start(t, Config{
		Expr: "(twice 5)", Breaks: []string{"twice.el:4"}, Source: true,
		Open: func() (setup *loader.Setup, err error) {
			if built, err = compile.Build(t.Context(), path, compile.Options{Emacs: emacs.Path, Map: true}); err != nil {
				return nil, err
			}
			return loader.NewSetup(t.Context(), loader.Options{Emacs: "none", File: built.File})
		},
		MapOf: func(context.Context, string, func(string)) (*srcmap.Map, error) { return built.Map, built.MapError },
	})
	save("\n;; Two lines more.\n", "3")
	must(t, s.Restart())
	if state := s.State(); state.Stop != view.AtBreak || state.Line != 6 {
		t.Errorf("stopped at %+v", state)
	}
	if must(t, s.Continue()); s.State().Value != "15" {
		t.Errorf("ended at %+v", s.State())
	}
}
