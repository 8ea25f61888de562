// Package ert runs the ERT tests of a file on the machine and, to compare, in real Emacs.
package ert

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

//go:embed driver.el
var driverSource string

// Result is how a test ended.
type Result string

// The results. The first three are ERT's.
const (
	Passed      Result = "passed"
	Failed      Result = "failed"
	Skipped     Result = "skipped"
	Unsupported Result = "unsupported"
	Stopped     Result = "stopped" // by a limit, by kill-emacs, or by a crash of Emacs
)

// Outcome is what became of one test in one engine.
type Outcome struct {
	Result Result `json:"result"`
	// Expected is false for a failure, unless the test says that it fails; and the reverse.
	Expected bool `json:"expected"`
	// Detail is the assertion or error, or why the test was stopped.
	Detail string `json:"detail,omitempty"`
	// ByAssertion tells a should from any other error.
	ByAssertion bool `json:"-"`
}

func outcomeOf(answer lisp.Value) Outcome {
	const longest = 2000
	text := func(v lisp.Value) string {
		if !v.IsString() {
			return ""
		}
		return strings.ToValidUTF8(v.Str().String(), "\uFFFD")
	}
	o := Outcome{Result(text(answer.Car())), answer.Nth(1).IsTrue(), text(answer.Nth(3)), answer.Nth(2).IsTrue()}
	if len(o.Detail) > longest {
		o.Detail = fmt.Sprintf("%.*s…", longest, o.Detail)
	}
	return o
}

// Test is a test that has been run.
type Test struct {
	File string `json:"file"`
	Name string `json:"test"`
	Outcome
	// Output is the end of what it printed, if it did not end as expected.
	Output  string   `json:"output,omitempty"`
	InEmacs *Outcome `json:"emacs,omitempty"`
}

// Differs reports whether the test ended otherwise in real Emacs.
func (t *Test) Differs() bool { return t.InEmacs != nil && t.InEmacs.Result != t.Result }

// Suite is the tests of one file. They share a machine, as they would an Emacs.
type Suite struct {
	File     string // source or compiled; it is loaded as by "emacs -l"
	Selector string // as ERT takes it; a bare word is a test's name, or else a regexp
	Options  loader.Options
	// Steps limits each test, and LoadSteps the loading; 0 is no limit.
	Steps, LoadSteps int64
	// Host gets the notices and the prompts.
	Host vm.Host
	// Starting, if set, is told of each test before it runs.
	Starting func(name string, index, count int)
}

// LoadPath returns the folders that a file of tests needs beyond its own: the package's,
// if the tests have a folder to themselves.
func LoadPath(file string) []string {
	folder, _ := filepath.Abs(filepath.Dir(file)) // Without a working folder, FILE is not found either.
	if slices.Contains([]string{"test", "tests", "t"}, filepath.Base(folder)) {
		return []string{filepath.Dir(folder)}
	}
	return nil
}

// Setup returns the setup for the suite, with the file not loaded.
func (s *Suite) Setup(ctx context.Context) (*loader.Setup, error) {
	if _, err := loader.ReadFile(s.File); err != nil {
		return nil, err
	}
	options := s.Options
	options.Beside, options.LoadPath = s.File, slices.Concat(options.LoadPath, LoadPath(s.File))
	setup, err := loader.NewSetup(ctx, options)
	if err == nil && setup.Emacs() == "" {
		err = errors.New("ERT is part of Emacs's library; install Emacs, or name one with --emacs PATH")
	}
	return setup, err
}

// Path returns the absolute name of the file, as Lisp has it.
func (s *Suite) Path() string {
	name, _ := filepath.Abs(s.File) // Setup has read it.
	return path.Clean(filepath.ToSlash(name))
}

// recorder keeps the end of a test's output.
type recorder struct {
	vm.Host
	output []byte
}

func (r *recorder) Write(_ vm.Stream, text []byte) {
	const kept = 4 << 10
	r.output = append(r.output, text[max(0, len(text)-kept):]...)
	r.output = r.output[max(0, len(r.output)-kept):]
}

// Run gives each selected test to report as it ends, until that returns false.
func (s *Suite) Run(ctx context.Context, setup *loader.Setup, report func(Test) bool) error {
	host := &recorder{Host: s.Host}
	m, err := setup.Machine(host, nil)
	if err != nil {
		return err
	}
	defer m.Close()
	defer context.AfterFunc(ctx, m.Interrupt)()
	m.SetLimit(s.LoadSteps)
	names, run, err := s.load(m, setup)
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		return &LoadError{s.File, errors.New(m.Prin1(signal.Condition()))}
	} else if err != nil {
		return &LoadError{s.File, err}
	}
	for i, name := range names {
		t := Test{File: s.File, Name: name.Name()}
		if host.output = nil; s.Starting != nil {
			s.Starting(t.Name, i, len(names))
		}
		m.SetLimit(s.Steps)
		answer, err := m.Run(func() (lisp.Value, error) { return m.Call(run, name) })
		if ctx.Err() != nil {
			return vm.ErrInterrupted
		}
		if t.Outcome = ended(m, answer, err); !t.Expected {
			t.Output = strings.ToValidUTF8(string(host.output), "\uFFFD")
		}
		if !report(t) {
			break
		}
	}
	return nil
}

// LoadError says that a file of tests did not load.
type LoadError struct {
	File  string
	Cause error
}

func (e *LoadError) Error() string { return e.File + ": while loading: " + e.Cause.Error() }
func (e *LoadError) Unwrap() error { return e.Cause }

func (s *Suite) load(m *vm.Machine, setup *loader.Setup) (names []lisp.Value, run lisp.Value, err error) {
	if err := setup.LoadLibraries(m); err != nil {
		return nil, run, err
	}
	form, err := loader.ReadExpression(m.Heap, driverSource)
	if err != nil {
		return nil, run, err
	}
	selected, err := m.Run(func() (lisp.Value, error) {
		driver, err := m.Eval(form, lisp.T)
		if run = driver.Cdr(); err == nil {
			_, err = m.CallPrimitive("load", lisp.Str(s.Path()), lisp.Nil, lisp.T, lisp.T)
		}
		if err != nil {
			return lisp.Nil, err
		}
		return m.Call(driver.Car(), lisp.Str(s.Selector))
	})
	return slices.Collect(selected.Items), run, err
}

func ended(m *vm.Machine, answer lisp.Value, err error) Outcome {
	if lacking, ok := errors.AsType[*vm.UnsupportedError](err); ok {
		return Outcome{Result: Unsupported, Detail: strings.TrimPrefix(lacking.Error(), "unsupported: ")}
	} else if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		return Outcome{Result: Stopped, Detail: m.Preview(signal.Condition(), 200)}
	} else if err != nil {
		return Outcome{Result: Stopped, Detail: err.Error()}
	}
	return outcomeOf(answer)
}

// Call returns an expression that runs a test with no handler around it, so that the
// debugger stops where it fails. The tests before it, if any are given, run first.
func Call(name string, before []string) string {
	h := lisp.NewHeap(30)
	quoted := func(name string) string { return "(ert-get-test '" + h.Prin1(h.Intern(name)) + ")" }
	call := "(funcall (ert-test-body " + quoted(name) + "))"
	for _, earlier := range slices.Backward(before) {
		call = "(ert-run-test " + quoted(earlier) + ") " + call
	}
	return "(with-temp-buffer " + call + ")"
}
