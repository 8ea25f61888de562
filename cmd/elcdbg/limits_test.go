//go:build linux && !race

package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// capped runs elcdbg with 2 GB of address space, most of which Go sets aside for
// itself. Whatever happens, there must be no Go trace.
func capped(t *testing.T, args ...string) (output string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", append([]string{"-c", `ulimit -v 2000000; exec elcdbg "$@"`, "sh"}, args...)...)
	// Each thread takes address space too.
	cmd.Env = append(os.Environ(), "EMACS=none", "GOMEMLIMIT=", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() < 0 || regexp.MustCompile(`goroutine \d|has a bug`).Match(out) {
		t.Fatalf("%v: %.2000s", cmd.ProcessState, out)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func mustShow(t *testing.T, output, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(output) {
		t.Errorf("no match for %s in %.2000s", pattern, output)
	}
}

// nested is the text of an expression that wraps nil, as d, so many times.
func nested(times, wrapped string) string {
	return "(let (d) (mapc (lambda (_) (setq d " + wrapped + ")) (make-string " + times + " 0)) d)"
}

const (
	tooMuchAtOnce = `refused to allocate more than \d+ MiB at once`
	tooMuchData   = `stopped at the limit of \d+ MiB of data`
	tooManySteps  = `stopped at the limit of \d+ steps`
)

var runaways = []struct{ name, expr, want, steps string }{
	{name: "huge vector", expr: `(make-vector 100000000000 0)`, want: tooMuchAtOnce},
	{name: "bits as a list", expr: `(append (make-bool-vector 100000000 t) nil)`, want: tooMuchAtOnce},
	{name: "bits mapped", expr: `(mapcar 'not (make-bool-vector 100000000 t))`, want: tooMuchAtOnce},
	{name: "doubling string", expr: `(let ((s "a")) (while t (setq s (concat s s))))`, want: `MiB`},
	{name: "growing buffer", expr: `(while t (insert (make-string 1000000 ?a)))`, want: `MiB`},
	{name: "consing", expr: `(funcall #[0 "\300\300\1B\262\1\202\1\0" [nil] 3])`, want: tooMuchData},
	{name: "copying", expr: `(let (l (v (make-vector 100000 0))) (while t (setq l (cons (copy-sequence v) l))))`, want: tooMuchData},
	{name: "declared depth", expr: `(error "ran to %d" (funcall #[0 "\300\207" [7] 100000000000]))`, want: `ran to 7`},
	{name: "allowed depth", want: `nesting`,
		expr: `(let ((max-lisp-eval-depth 100000000000)) (fset 'f (lambda (_) (mapc 'f '(1)))) (f 1))`},
	{name: "allowed depth in code", want: `stack overflow`,
		expr: `(let ((max-lisp-eval-depth 100000000000)) (fset 'f #[0 "\300 T\207" [f] 1]) (f))`},
	{name: "recursion", expr: `(progn (fset 'f (lambda (x) (let ((values x)) (f x)))) (f 1))`, want: `nesting`},
	{name: "equal deep", expr: `(equal ` + nested("100000", "(list d)") + nested("100000", "(list d)") + `)`, want: `Stack overflow in equal`},
	{name: "equal circular", expr: `(equal '#1=(1 . #1#) '#2=(1 . #2#))`, want: `circular-list`},
	{name: "equal shared", expr: `(error "is %s" (equal ` + nested("100", "(cons d d)") + nested("100", "(cons d d)") + `))`, want: `is t`},
	{name: "order shared", expr: `(value< ` + nested("100", "(list d d)") + nested("100", "(list d d)") + `)`, want: tooManySteps, steps: "100000"},
	{name: "print deep", expr: `(prin1-to-string ` + nested("100000", "(vector d)") + `)`, want: `Apparently circular`},
	{name: "print shared", expr: `(prin1-to-string ` + nested("100", `(list "`+strings.Repeat("a", 200)+`" d d)`) + `)`, want: `MiB`},
	{name: "error with deep data", expr: `(car (vector ` + nested("120000", "(list d)") + `))`, want: `listp \[\(\(\(`},
	{name: "error with circular data", expr: `(car '#1=[#1#])`, want: `listp`},
	{name: "read deep", expr: `(read (make-string 5000000 ?\())`, want: `levels deep`},
	{name: "json deep", expr: `(json-parse-string (make-string 5000000 ?\[))`, want: `json-object-too-deep`},
	{name: "keymap deep", expr: `(lookup-key ` + nested("10000", "(list 'keymap d)") + ` "a")`, want: `nested too deeply`},
	{name: "exploding regexp", expr: `(string-match "\\(a*\\)*b" (make-string 100 ?a))`, want: tooManySteps, steps: "1000"},
	{name: "endless loop", expr: `(while t)`, want: tooManySteps, steps: "100000"},
	{name: "endless code", expr: `(funcall #[0 "\202\0\0" [] 1])`, want: tooManySteps, steps: "100000"},
}

func TestRunaways(t *testing.T) {
	for _, c := range runaways {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			args := []string{"-e", c.expr}
			if c.steps != "" {
				args = append(args, "--max-steps", c.steps)
			}
			output, status := capped(t, append(args, "run")...)
			if mustShow(t, output, c.want); status != 1 {
				t.Errorf("exit status %d, want 1", status)
			}

			// The debugger must still show, evaluate, go back and run something else.
			for _, command := range []string{"continue", "backtrace", "print (* 6 7)", "back", "call (+ 40 3)", "continue", "state"} {
				args = append(args, "-c", command)
			}
			output, _ = capped(t, append(args, "--batch")...)
			mustShow(t, output, `(?s)`+c.want+`.*\b42\n.*"value": ?"43"`)
		})
	}
}

func TestEndlessOutputInJSON(t *testing.T) {
	output, _ := capped(t, "run", "--json", "--max-steps", "1000", "-e", `(let ((s (make-string 1000000 ?a))) (while t (princ s)))`)
	mustShow(t, output[max(0, len(output)-100):], `aaa","output_dropped":\d{9}}`)
}

func TestEndlessInput(t *testing.T) {
	for _, args := range [][]string{{"info", "/dev/zero"}, {"demo", "--batch", "-x", "/dev/zero"}} {
		output, _ := capped(t, args...)
		mustShow(t, output, `/dev/zero: is larger than the limit`)
	}
}

func TestOversizedFiles(t *testing.T) {
	const header = ";ELC\x1e\x00\x00\x00\n;;; in Emacs version 30.2\n"
	var bomb bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	_, _ = zipper.Write(make([]byte, 70<<20))
	zipper.Close()
	for name, c := range map[string]struct{ content, want string }{
		"open.elc":    {header + strings.Repeat("(", 5_000_000), `nested more than 100000 levels deep`},
		"wide.elc":    {header + "'(" + strings.Repeat("a ", 35<<20) + ")", `larger than the limit of \d+ MiB`},
		"bomb.elc.gz": {bomb.String(), `larger than the limit of \d+ MiB`},
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, subcommand := range []string{"info", "disasm", "check", "run", "--batch"} {
			output, status := capped(t, subcommand, path)
			if mustShow(t, output, c.want); status == 0 {
				t.Errorf("%s %s: exit status 0", subcommand, name)
			}
		}
	}
}
