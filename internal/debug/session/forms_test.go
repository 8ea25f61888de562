package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/debug/view"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

// Each stop must be one of Edebug's, in its order and with its value, and few may be missing.
func TestFormsAgreeWithEdebug(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		path := oracle.Testdata("source", "forms.el")
		printed := emacs.Output(t, "-l", oracle.Testdata("source", "edebug-stops.el"), "--eval", fmt.Sprintf("(stops-print %q '(forms-all))", path))
		theirs := strings.Split(strings.ReplaceAll(printed, " => ", " ⇒ "), "\n")
		built, err := compile.Build(t.Context(), path, compile.Options{Emacs: emacs.Path, Map: true})
		must(t, err)
		s := start(t, Config{
			Expr: "(forms-all)", Source: true,
			Open: func() (*loader.Setup, error) {
				return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, File: built.File, Env: oracle.Environment()})
			},
			MapOf: func(context.Context, string, func(string)) (*srcmap.Map, error) { return built.Map, built.MapError },
		})
		var ours []string
		rest, agreed := theirs, 0
		for must(t, s.StepForm()); s.Stop().Reason == view.Stepped; must(t, s.StepForm()) {
			note := s.Stop().Notes[0]
			// Some have no value to compare, and a closure prints differently.
			if ours = append(ours, note); strings.HasPrefix(note, "after ") || strings.HasPrefix(strings.TrimPrefix(note, "before "), "(lambda") {
				continue
			}
			if i := slices.Index(rest[:min(len(rest), 8)], note); i >= 0 {
				rest, agreed = rest[i+1:], agreed+1
			} else if note != "n ⇒ 2" { // The optimiser has dotimes read that in each round.
				t.Errorf("stop %d is %q, but Edebug goes on with %q", len(ours), note, rest[:min(len(rest), 4)])
			}
		}
		if t.Logf("%d of Edebug's %d stops", agreed, len(theirs)-1); agreed < len(theirs)*8/10 {
			t.Error("that is too few")
		}
		for i, want := range slices.Backward(ours) {
			if must(t, s.BackForm()); s.Stop().Notes[0] != want {
				t.Fatalf("going back, stop %d is %q, want %q", i, s.Stop().Notes, want)
			}
		}
		for _, want := range []string{"(forms-sum (list 1 2)) ⇒ 3", "before (forms-tests (list 1) nil)", "(forms-tests (list 1) nil) ⇒ ((1))"} {
			if must(t, s.NextForm()); s.Stop().Notes[0] != want {
				t.Errorf("next-form gives %q, want %q", s.Stop().Notes, want)
			}
		}
	})
}
