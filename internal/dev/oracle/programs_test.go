package oracle_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

var programCount = flag.Int("programs", 300, "how many programs TestGeneratedPrograms makes")

// TestGeneratedPrograms compares random programs with live Emacs, both compiled by
// it with the optimiser on and as source.
func TestGeneratedPrograms(t *testing.T) {
	const batch = 500
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		for first := 0; first < *programCount && !t.Failed(); first += batch {
			comparePrograms(t, emacs, first, min(first+batch, *programCount))
		}
	})
}

var refusal = regexp.MustCompile(`programs\.el:(\d+):\d+: Error`)

// compilePrograms writes and compiles a file. Now and then Emacs's optimiser fails
// on a program, which is then left with no body.
func compilePrograms(t *testing.T, emacs oracle.Emacs, source string, lines []string) {
	for range 10 {
		if err := os.WriteFile(source, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		said, err := emacs.Command("--eval", "(setq byte-compile-warnings nil gc-cons-threshold 64000000)", "-f", "batch-byte-compile", source).CombinedOutput()
		if err == nil {
			return
		}
		at := refusal.FindSubmatch(said)
		if at == nil {
			t.Fatalf("%v: %s", err, said)
		}
		line := &lines[must(strconv.Atoi(string(at[1])))(t)-1]
		name := strings.Fields(*line)[1]
		t.Logf("Emacs cannot compile %s", name)
		*line = "(defun " + name + " ())"
	}
	t.Fatal("Emacs cannot compile too many of the programs")
}

func comparePrograms(t *testing.T, emacs oracle.Emacs, first, end int) {
	text := ";;; -*- lexical-binding: t; coding: utf-8 -*-" + programPrelude
	for seed := first; seed < end; seed++ {
		text += generateProgram(seed) + "\n"
	}
	source := filepath.Join(t.TempDir(), "programs.el")
	compilePrograms(t, emacs, source, strings.Split(text, "\n"))
	setup := must(loader.NewSetup(t.Context(), loader.Options{Emacs: emacs.Path, Env: oracle.Environment()}))(t)
	for _, file := range []string{source + "c", source} {
		all := fmt.Sprintf(`(progn (setq gc-cons-threshold 64000000) (load %q nil t t)
			(mapconcat (lambda (n) (answer (intern (format "program-%%d" n)))) (number-sequence %d %d) "\n"))`, file, first, end-1)
		want := strings.Split(emacs.Output(t, "--eval", "(princ "+all+")"), "\n")
		m := must(setup.Machine(nil, nil))(t)
		form := must(loader.ReadExpression(m.Heap, all))(t)
		v := must(m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) }))(t)
		got := strings.Split(v.Str().String(), "\n")
		if len(got) != end-first || len(want) != end-first {
			t.Fatalf("%d answers here and %d from Emacs, for %d programs", len(got), len(want), end-first)
		}
		for i := range want {
			if got[i] != want[i] {
				t.Errorf("%s: %s\n%s", filepath.Base(file), generateProgram(first+i), contrast(want[i], got[i]))
			}
		}
	}
}
