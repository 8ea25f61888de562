package primitives_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// printed is a host that keeps what the program prints.
type printed struct{ strings.Builder }

func (p *printed) Write(stream vm.Stream, text []byte) {
	if stream == vm.Stdout {
		p.Builder.Write(text)
	}
}
func (*printed) Notice(string)             {}
func (*printed) Ask(string) (string, bool) { return "", false }

// evaluator starts a machine, and returns a function that evaluates in it.
func evaluator(t testing.TB, options loader.Options, host vm.Host) func(expression string) {
	t.Helper()
	setup, err := loader.NewSetup(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	m, err := setup.Machine(host, nil)
	if err == nil {
		err = setup.Prepare(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func(expression string) {
		t.Helper()
		form, err := loader.ReadExpression(m.Heap, expression)
		if err == nil {
			_, err = m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
		}
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
	}
}

// TestScanningLive compares random searches, and scans of random and of real
// text, with Emacs.
func TestScanningLive(t *testing.T) {
	source := oracle.Testdata("live", "scanning.el")
	script := fmt.Sprintf(`(progn (scanning-regexps 1 1000) (scanning-syntax 2 1000)
		(scanning-file %q 'emacs-lisp-mode 40) (scanning-file %q 'asm-mode 40) (scanning-file %q 'perl-mode 20))`,
		source, oracle.Testdata("../vm/lisp/value.go"), oracle.Testdata("../.ci/run"))
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(filepath.Dir(source))); err != nil {
			t.Fatal(err)
		}
		emacs.Output(t, "-f", "batch-byte-compile", filepath.Join(dir, "scanning.el"))
		library := filepath.Join(dir, "scanning.elc")
		want := strings.Split(emacs.Output(t, "-l", library, "--eval", script), "\n")

		var out printed
		evaluator(t, loader.Options{Emacs: emacs.Path, Env: oracle.Environment(), Libraries: []string{library}}, &out)(script)
		got := strings.Split(out.String(), "\n")
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Errorf("case %d:\n got %s\nwant %s", i+1, got[i], want[i])
			}
		}
		if len(got) != len(want) {
			t.Errorf("got %d lines, want %d", len(got), len(want))
		}
	})
}

// BenchmarkScanning times passes over a thousand lines of Lisp, as font-lock and
// indentation make them.
func BenchmarkScanning(b *testing.B) {
	run := evaluator(b, loader.Options{Emacs: "none"}, nil)
	run(`(progn (modify-syntax-entry ?\; "<") (modify-syntax-entry ?\n ">") (setq parse-sexp-ignore-comments t)
		(while (< (point) 70000) (insert "(defun größe-of (x) \"Doc.\" (if (> x 10) (GET /item/12) :no)) ; note\n")))`)
	for _, c := range [][2]string{
		{"keywords", `(while (re-search-forward "(\\(defvar\\|defun\\|if\\|when\\)\\_>" nil t))`},
		{"symbols", `(while (re-search-forward "\\_<:\\(?:\\sw\\|\\s_\\|\\\\.\\)+\\_>" nil t))`},
		{"words", `(while (re-search-forward "\\(?:\\sw\\|\\s_\\)+" nil t))`},
		{"fields", `(while (re-search-forward "\\(GET\\|POST\\) /\\([a-z]+\\)/\\([0-9]+\\)" nil t))`},
		{"parse", `(parse-partial-sexp 1 (point-max))`},
		{"forward", `(scan-lists 1 1000 0)`},
		{"backward", `(scan-lists (point-max) -1000 0)`},
		{"skip", `(skip-chars-forward "^@")`},
		{"strings", `(let ((n 1000)) (while (> (setq n (1- n)) 0)
			(string-match "\\(GET\\|POST\\) /\\([a-z]+\\)/\\([0-9]+\\)" "2020-01-17 host512 GET /item/512?q=x 200")))`},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				run("(progn (goto-char 1) " + c[1] + ")")
			}
		})
	}
}
