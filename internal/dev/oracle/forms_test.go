package oracle_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// stepLimit ends a case that runs away.
const stepLimit = 500_000_000

// TestForms runs every case with the library of the Emacs that recorded it, both
// compiled and through eval.
func TestForms(t *testing.T) {
	t.Setenv("ELCDBG_CACHE", cmp.Or(os.Getenv("ELCDBG_CACHE"), t.TempDir()))
	oracle.Every(t, func(t *testing.T, emacs oracle.Emacs) {
		eachFile(t, emacs.Version, emacs.Path, func(f *file) {
			f.compareCompiled(f.report)
			f.compareInterpreted()
		})
	})
}

// TestFormsOnPrelude runs the compiled cases with no Emacs. Once a case has asked
// for Emacs's library, the session is no longer like Emacs's, so later differences
// are skipped. A file may also say at its top that it "needs-library".
func TestFormsOnPrelude(t *testing.T) {
	for _, version := range slices.Concat(oracle.Versions, oracle.Others) {
		t.Run(strconv.Itoa(version), func(t *testing.T) {
			eachFile(t, version, "none", func(f *file) {
				skipped, lacking := 0, f.declares("needs-library: t")
				f.compareCompiled(func(d difference) {
					// The opcodes must do with the prelude alone.
					if !strings.HasPrefix(f.Name, "opcodes") {
						lacking = lacking || d.lacking || strings.Contains(d.got, "(void-variable ")
					}
					if lacking || aboutDefinitions.MatchString(d.want) {
						skipped++
					} else {
						f.report(d)
					}
				})
				if skipped > 0 {
					f.t.Skipf("%d cases agree; %d need Emacs's library", len(f.cases)-skipped, skipped)
				}
			})
		})
	}
}

// aboutDefinitions matches the errors that depend on which functions an Emacs has,
// and with which arguments. Only its image tells.
var aboutDefinitions = regexp.MustCompile(`\(void-function |\(wrong-number-of-arguments #<subr `)

// file is a file of cases under test.
type file struct {
	oracle.Source
	t       *testing.T
	version int
	setup   *loader.Setup
	text    []byte
	cases   []oracle.Case
}

func eachFile(t *testing.T, version int, emacs string, test func(*file)) {
	for _, source := range oracle.Sources("forms") {
		t.Run(source.Name, func(t *testing.T) {
			if stale := source.Stale(version); stale && slices.Contains(oracle.Others, version) {
				t.Skip("the recording is stale, and takes that Emacs to renew")
			} else if stale {
				t.Fatal("the recording is stale; run: go run ./internal/dev/oracle/record")
			}
			home := t.TempDir()
			options := loader.Options{
				Emacs: emacs, Version: version, Dir: home, Env: append(oracle.Environment(), "HOME="+home),
				File: must(loader.OpenFile(source.Compiled(version), nil))(t),
			}
			f := &file{Source: source, t: t, version: version, text: must(os.ReadFile(source.Path()))(t), cases: must(source.Cases(version))(t)}
			if f.declares("allowed: t") {
				if runtime.GOOS != "linux" || emacs == "none" {
					t.Skip("it runs Linux's programs, with Emacs's library")
				}
				options.AllowRun, options.AllowNet = []string{vm.AllPrograms}, []string{"localhost", "./socket"}
			}
			f.setup = must(loader.NewSetup(t.Context(), options))(t)
			test(f)
		})
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// declares reports whether the first line holds a setting.
func (f *file) declares(setting string) bool {
	first, _, _ := bytes.Cut(f.text, []byte("\n"))
	return bytes.Contains(first, []byte(setting))
}

// difference is a case whose answer is not Emacs's.
type difference struct {
	index     int
	how       string
	want, got string
	lacking   bool // it stopped as unsupported
}

// isKnown reports whether a case is in the version's list of known differences, each
// line of which is a file's name, numbers of cases, a semicolon and the cause.
func (f *file) isKnown(index int) bool {
	list, _ := os.ReadFile(oracle.Testdata("forms", strconv.Itoa(f.version), "differences")) // Most have none.
	for line := range strings.Lines(string(list)) {
		line, _, _ = strings.Cut(line, ";")
		if words := strings.Fields(line); len(words) > 0 && words[0] == f.Name && slices.Contains(words, strconv.Itoa(index+1)) {
			return true
		}
	}
	return false
}

func (f *file) report(d difference) {
	if f.isKnown(d.index) {
		f.t.Logf("case-%d, %s, is known to differ", d.index+1, d.how)
		return
	}
	f.t.Errorf("case-%d, %s: %s\n%s", d.index+1, d.how, f.cases[d.index].Form, contrast(d.want, d.got))
}

// contrast shows two answers, long ones from shortly before where they part.
func contrast(want, got string) string {
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	excerpt := func(answer string) string {
		if same > 200 {
			answer = "..." + answer[same-100:]
		}
		return fmt.Sprintf("%.400s", answer)
	}
	return "want " + excerpt(want) + "\n got " + excerpt(got)
}

func (f *file) machine() *vm.Machine {
	m := must(f.setup.Machine(nil, nil))(f.t)
	f.t.Cleanup(m.Close)
	_ = os.Remove(filepath.Join(f.setup.Options().Dir, "socket")) // An earlier machine may have left it.
	return m
}

func (f *file) compareCompiled(differs func(difference)) {
	m := f.machine()
	if err := f.setup.LoadFile(m); err != nil {
		f.t.Fatal(err)
	}
	for i, c := range f.cases {
		if got, lacking := f.answer(m, m.Intern(fmt.Sprint("case-", i+1))); got != c.Compiled {
			differs(difference{i, "compiled", c.Compiled, got, lacking})
		}
	}
}

func (f *file) compareInterpreted() {
	failed := f.t.Failed()
	m := f.machine()
	lexical := lisp.Bool(!f.declares("lexical-binding: nil"))
	reader := lisp.NewReader(m.Heap, lisp.AppendDecoded(nil, f.text))
	for i, c := range f.cases {
		got, _ := f.answer(m, m.Intern("eval"), must(reader.Read())(f.t), lexical)
		// Do not repeat what the compiled run has most likely just reported.
		if got != c.Interpreted && (!failed || c.Interpreted != c.Compiled) {
			f.report(difference{index: i, how: "by eval", want: c.Interpreted, got: got})
		}
	}
}

// answer returns the outcome of a call, in the form in which Emacs's is recorded.
func (f *file) answer(m *vm.Machine, call ...lisp.Value) (text string, lacking bool) {
	source := must(loader.ReadExpression(m.Heap, oracle.Answerer))(f.t)
	m.SetLimit(stepLimit)
	v, err := m.Run(func() (lisp.Value, error) {
		answerer, err := m.Eval(source, lisp.T)
		if err != nil {
			return lisp.Nil, err
		}
		return m.Call(answerer, call...)
	})
	if err != nil {
		var unsupported *vm.UnsupportedError
		return "stopped: " + err.Error(), errors.As(err, &unsupported)
	}
	return oracle.Normalize(string(v.Str().Bytes())), false
}
