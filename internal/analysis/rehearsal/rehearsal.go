// Package rehearsal compiles a file on our own machine, and loads it there from source
// and compiled. It tells what happened or was read while compiling, and not on loading.
package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Cause is where in the source something was done.
type Cause struct {
	// Form is the number of the top-level form, from 1.
	Form int
	// Macro is the innermost one that was being expanded, or "" if the form itself ran.
	// It may be eval-when-compile.
	Macro string
}

// Read is a question that a macro of the user's asked while the file was compiled.
type Read struct {
	Cause
	// By is the function that was called, and Subject its first argument. By is "" for a variable.
	By, Subject string
	Answer      string
}

// Use is the expansion of a macro, or the inlining of a function, that another file defines.
type Use struct {
	Cause
	Home string
}

// Late is a variable or a property that a macro read before the form that sets it had run,
// as the compiler does not run it.
type Late struct {
	Cause
	State
	// SetBy is the number of that form.
	SetBy int
}

// Kind says what part of a symbol a State is.
type Kind uint8

// The kinds of State.
const (
	Variable Kind = iota
	Function
	Property
)

// State names something that loading a file can change.
type State struct {
	Kind           Kind
	Name, Property string
}

// String names the state as a sentence would.
func (s State) String() string {
	if s.Kind == Property {
		return fmt.Sprintf("the property %s of %s", s.Property, s.Name)
	}
	return []string{Variable: "the variable ", Function: "the function "}[s.Kind] + s.Name
}

// Difference is a state that loading the source leaves otherwise than loading the compiled file.
type Difference struct {
	Cause
	State
	// Source and Compiled show the values, or are "void".
	Source, Compiled string
	// New says that the file defines the variable.
	New bool
}

// Failure is an error in loading the compiled file, where the source loads.
type Failure struct {
	// Offset is that of the top-level form in the compiled file.
	Offset    int
	Condition string
	// Subject is the symbol that the error is about, or "".
	Subject string
}

// Report is what a rehearsal showed.
type Report struct {
	// Built is the fresh build. It is nil if our machine could not make one.
	Built       *loader.File
	Reads       []Read
	Uses        []Use
	Late        []Late
	Differences []Difference
	Failure     *Failure
	// Obstacle says what kept the loads from being compared, if anything did.
	Obstacle string
}

// Run rehearses a source, and the file that was compiled from it. The leading features
// are those that it starts by requiring.
func (s *Stage) Run(ctx context.Context, source string, compiled *loader.File, leading []string, options compile.Options) (*Report, error) {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, source, leading, options); err != nil {
		return nil, err
	}
	t := trial{Stage: s, ctx: ctx, source: filepath.ToSlash(source), Report: new(Report)}
	t.compareLoads(compiled)
	w := t.watch(t.source, true)
	w.settings = t.settings
	t.Built = t.compile()
	w.stop()
	t.Reads, t.Uses, t.Late = w.reads, w.uses, w.late
	return t.Report, ctx.Err()
}

// BuildAfter compiles the source of the last Run once more, as an Emacs would that has
// some features and, with itself, that source loaded. It returns nil if that fails.
func (s *Stage) BuildAfter(ctx context.Context, source string, features []string, itself bool) *loader.File {
	source, err := filepath.Abs(source)
	if err != nil {
		return nil
	}
	t := trial{Stage: s, ctx: ctx, source: filepath.ToSlash(source)}
	s.rewind()
	for _, feature := range features {
		_ = s.run(ctx, func() error { return s.require(feature) }) // then that Emacs went without it too
	}
	if itself && s.run(ctx, t.load) != nil {
		return nil
	}
	return t.compile()
}

// trial is the rehearsal of one file.
type trial struct {
	*Stage
	*Report
	ctx    context.Context
	source string
	// settings holds what the top-level forms of the source did to each state, in order.
	settings map[State][]setting
}

func (t *trial) load() error {
	_, err := t.m.CallPrimitive("load", lisp.Str(t.source), lisp.Nil, lisp.T, lisp.T)
	return err
}

// loadSource returns each state that the source changes, with its value.
func (t *trial) loadSource() ([]outcome, error) {
	w := t.watch(t.source, false)
	err := t.run(t.ctx, t.load)
	w.stop()
	outcomes := w.outcomes()
	t.settings = w.settings
	return outcomes, err
}

func (t *trial) compareLoads(compiled *loader.File) {
	outcomes, err := t.loadSource()
	if err != nil {
		t.Obstacle = "the source does not load here: " + t.explain(err)
		return
	}
	if t.loadCompiled(compiled); t.Failure != nil || t.Obstacle != "" {
		return
	}
	d := describer{t.m, t.source}
	var differing []outcome
	for _, o := range outcomes {
		if other := d.describe(d.valueOf(o.State)); other.lacks(o.value) || o.isNew && o.value.lacks(other) {
			o.other = other
			differing = append(differing, o)
		}
	}
	if differing == nil {
		return
	}
	// What comes of the clock, say, differs between two loads of the source too.
	again, _ := t.loadSource()
	for _, o := range differing {
		if slices.ContainsFunc(again, func(a outcome) bool { return a.State == o.State && !a.value.lacks(o.value) }) {
			source, compiled := contrast(o.value, o.other)
			t.Differences = append(t.Differences, Difference{o.Cause, o.State, source, compiled, o.isNew})
		}
	}
}

// loadCompiled loads it under the name that it has beside its source.
func (t *trial) loadCompiled(compiled *loader.File) {
	t.rewind()
	name, offset := compiledName(t.source), 0
	loader.Observe(t.m, func(form loader.LoadedForm, evaluate func() error) error {
		if form.File == name {
			offset = form.Offset
		}
		return evaluate()
	})
	err := t.run(t.ctx, func() error { return loader.Load(t.m, name, compiled) })
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		t.Failure = &Failure{offset, t.explain(err), signal.Condition().Nth(1).Name()}
	} else if err != nil {
		t.Obstacle = "the compiled file does not load here: " + t.explain(err)
	}
}

func (t *trial) explain(err error) string {
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		return t.m.Preview(signal.Condition(), 200)
	}
	return err.Error()
}

// compileSource writes only to the machine's own copy of the file system.
const compileSource = `
(lambda (source output)
  (let ((byte-compile-dest-file-function (lambda (_) output))
        (byte-compile-log-warning-function #'ignore)
        (ignored-local-variables (cons 'no-byte-compile ignored-local-variables)))
    (when (eq (byte-compile-file source) t)
      (with-temp-buffer
        (set-buffer-multibyte nil)
        (insert-file-contents-literally output)
        (buffer-string)))))`

func (t *trial) compile() (built *loader.File) {
	text := lisp.Nil
	err := t.run(t.ctx, func() (err error) {
		if err = t.require("bytecomp"); err == nil {
			output := filepath.ToSlash(filepath.Join(os.TempDir(), "elcdbg-rehearsal.elc"))
			text, err = t.call(compileSource, lisp.Str(t.source), lisp.Str(output))
		}
		return err
	})
	if err == nil && text.IsString() {
		built, _ = loader.ParseFile(t.source, text.Str().Bytes()) // or else there is none
	}
	return built
}
