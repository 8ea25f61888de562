package tui

import (
	"context"
	"strings"
	"testing"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

func TestSourcePane(t *testing.T) {
	emacs := oracle.Require(t, 30)
	built, err := compile.Build(t.Context(), oracle.Testdata("source", "locals.el"), compile.Options{Emacs: emacs.Path, Map: true})
	if err != nil {
		t.Fatal(err)
	}
	u := open(t, session.Config{
		Expr: "(locals-closures 5)",
		Open: func() (*loader.Setup, error) {
			return loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, File: built.File})
		},
		MapOf: func(context.Context, string, func(string)) (*srcmap.Map, error) { return built.Map, nil },
	})
	u.lacks("Source").keys("v").sees("Source locals.el", "▶38 (let ((sum start)", "Stack", "Constants", "Bindings", "Jumps")
	u.resize(160, 45).keys("\tjjb").sees("breakpoint set at locals.el:40", "● 40")
	u.keys("c").sees("●▶40", "Locals", "sum 5 captured, boxed", "item 10 $0", "captured step", "locals.el:39")
	u.keys("l").sees("▶41", "sum 21")
	u.keys("jjjjt").sees("▶45", "sum 21 boxed")
	if !strings.Contains(u.keys("ss").m.View(), u.m.theme[marked]+"(seen '(start 5 sum 21 step 6))") {
		t.Errorf("the form is not marked:\n%s", u.text())
	}
	u.keys(",").sees("before (seen '(start 5").keys("]").sees("step 6)) ⇒ ")
	if u.resize(120, 40); u.m.panes.source.box.width < 87 {
		t.Errorf("the source has only %d columns", u.m.panes.source.box.width)
	}
	u.keys("v").lacks("Source").lacks("Locals")
}
