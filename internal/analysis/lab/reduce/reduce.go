// Package reduce shrinks a program while it still shows a fault of the compiler.
//
// Most tries are made in Emacsen that stay running, where an earlier try may have
// left something behind. So the result is confirmed in fresh ones, and only if that
// fails is the work done again with each step confirmed.
package reduce

import (
	"cmp"
	"errors"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/vm/lisp"
)

// The function that a reduced file defines.
const (
	entry     = "reduced"
	entryCall = "(" + entry + ")"
)

func entryOf(body lisp.Value) *rig.Form {
	return rig.NewForm(sexp.Call("defun", sexp.Symbol(entry), lisp.Nil, body))
}

func isEntry(f *rig.Form) bool {
	return f.Head() == "defun" && f.Name() == entry && f.Value.Cdr().Cdr().IsCons() && f.Value.Nth(2).IsNil()
}

// ErrAgrees is the error that a program shows no fault.
var ErrAgrees = errors.New("the source and the compiled code agree, so there is nothing to reduce")

// Reducer shrinks programs.
type Reducer struct {
	*rig.Rig
	// Native says that the fault is the native compiler's.
	Native bool
	// OnlyOrdinary refuses a fault that is hidden if the source is loaded as usual.
	OnlyOrdinary bool
	// Deadline, if set, is when to make do with what there is.
	Deadline time.Time
	// Progress is given each program that is smaller than the last.
	Progress func(*rig.Program)

	// ordinary is as in rig.Run. It is false only if that interpreter is at fault too.
	ordinary bool
}

// Result is a program that defines (reduced).
type Result struct {
	*rig.Program
	// Fault is nil if the test was a command.
	Fault *lab.Fault
	// Confirmed says that fresh Emacsen show the fault, which only an interruption leaves open.
	Confirmed bool
}

// Loading returns the forms that load libraries, as -l does, to go before a program.
func Loading(libraries []string) (forms []*rig.Form) {
	for _, name := range libraries {
		for _, suffix := range []string{".el", ""} {
			if info, err := os.Stat(name + suffix); err == nil && info.Mode().IsRegular() {
				name, _ = filepath.Abs(name + suffix)
				break
			}
		}
		forms = append(forms, rig.NewForm(sexp.Call("eval-and-compile", sexp.Call("load", lisp.Str(filepath.ToSlash(name)), lisp.Nil, lisp.T))))
	}
	return forms
}

// withEntry returns the program with a function that evaluates an expression.
func withEntry(p *rig.Program, expr string) *rig.Program {
	if sexp.Text(sexp.Must(p.Expr)) == entryCall && slices.ContainsFunc(p.Forms, isEntry) {
		return &rig.Program{File: p.File, Lexical: p.Lexical, Forms: p.Forms, Expr: entryCall}
	}
	return &rig.Program{File: p.File, Lexical: p.Lexical, Forms: append(slices.Clip(p.Forms), entryOf(sexp.Must(expr))), Expr: entryCall}
}

// begin returns the program in the shape of a result, with its fault.
func (r *Reducer) begin(p *rig.Program) (*lab.Trial, *lab.Fault, error) {
	e := lab.Examiner{Rig: r.Rig}
	source, expr := e.Interpret(p).Source, p.Expr
	if !source.Finished() {
		return nil, nil, cmp.Or(r.Err(), errors.New("from source, the expression does not end: "+source.Text))
	}
	// What the function returns must tell all.
	shape := func(expr string) string {
		if !source.IsValue() {
			expr = "(condition-case failure " + expr + "\n (error failure))"
		}
		if source.Output != "" {
			expr = "(with-output-to-string (prin1 " + expr + "\n))"
		}
		return expr
	}
	// Compiling the expression as well may hide the fault.
	for _, expr := range []string{shape(expr), shape("(eval '" + expr + "\n t)")} {
		whole := withEntry(p, expr)
		for _, p := range []*rig.Program{whole.Sliced(), whole} {
			t := e.Interpret(p)
			if !t.Source.IsValue() {
				r.Refresh() // the last run may be in its way
				t = e.Interpret(p)
			}
			switch {
			case !t.Source.IsValue() && p == whole:
				return nil, nil, cmp.Or(r.Err(), errors.New("the source does not load: "+t.Source.Text))
			case !t.Source.SameResult(source) && source.IsValue() && source.Output == "":
			case r.Native && t.DiffersNatively(""):
				return t, t.BlameNative(), r.Err()
			case !r.Native && t.Differs():
				if f, err := t.Blame(); err == nil || p == whole {
					return t, f, err
				}
			}
		}
	}
	return nil, nil, cmp.Or(r.Err(), ErrAgrees)
}

// Fault shrinks a program that the compiler breaks, keeping to the same stage and
// rule. If it is interrupted, there may be a result as well as an error.
func (r *Reducer) Fault(p *rig.Program) (*Result, error) {
	t, first, err := r.begin(p)
	if err != nil {
		return nil, err
	}
	r.Progress(t.Program)
	r.ordinary = true
	r.ordinary = r.repeats(t) || r.OnlyOrdinary
	e := lab.Examiner{Rig: r.Rig, Patience: min(r.Limit, 10*t.Source.Took+300*time.Millisecond)}
	if counted := r.Run(t.Program, rig.Run{Texts: t.Texts(), Turns: math.MaxInt32}); counted.Same(t.Source) {
		e.Turns = 4*counted.Turns + 2000
	}
	s := &shrinker{Examiner: e, running: true, deadline: r.Deadline, progress: r.Progress}
	var fault *lab.Fault
	for _, careful := range []bool{false, true} {
		s.best, s.embedded, fault = t.Program, nil, first
		s.test = func(p *rig.Program) bool {
			if !slices.Equal(loads(p), loads(s.best)) {
				r.Refresh()
			}
			f := r.faultOf(e, p, fault)
			if f == nil || careful && !e.Confirm(p, f, r.ordinary) {
				return false
			}
			fault = f
			return true
		}
		for s.shrink(first.Function); r.embedLibrary(s); {
			s.shrink("")
		}
		if r.Native && r.Err() == nil {
			if last := e.Interpret(s.best); last.DiffersNatively("") {
				fault = last.BlameNative()
			}
		}
		if result := (&Result{s.best, fault, e.Confirm(s.best, fault, r.ordinary)}); result.Confirmed || r.Err() != nil {
			return result, r.Err()
		}
		if r.Refresh(); !e.Confirm(t.Program, first, r.ordinary) {
			break
		}
	}
	return nil, cmp.Or(r.Err(), errors.New("a copy of the file, built and run in fresh Emacsen, does not show the fault with a repeatable value"))
}

// opaque matches a value that a test could not name.
var opaque = regexp.MustCompile(`#[<\[f]|\((closure|lambda) `)

// faultOf returns the fault of a program if it is like another, and else nil.
func (r *Reducer) faultOf(e lab.Examiner, p *rig.Program, like *lab.Fault) *lab.Fault {
	t := e.Interpret(p)
	switch {
	case !t.Source.IsValue() || opaque.MatchString(t.Source.Text) && !opaque.MatchString(like.Source.Text):
		return nil
	case r.Native:
		// Finding the pass each time would take too long.
		if t.DiffersNatively("") && (t.Failure == nil) == (like.Compiled != nil) && !t.Differs() {
			return like
		}
		return nil
	case !t.Differs() || (t.Failure == nil) != (like.Compiled != nil) || t.Failure == nil && t.Compiled.SameResult(t.Source):
		return nil
	case t.Sloppy && !like.Sloppy, t.Failure == nil && !like.Invalid && !t.Verifies():
		return nil
	}
	if f, err := t.Blame(); err == nil && f.Group() == like.Group() && r.repeats(t) {
		return f
	}
	return nil
}

// repeats reports whether the source gives its value again, in the interpreter that is to confirm it.
func (r *Reducer) repeats(t *lab.Trial) bool {
	return r.Run(t.Program, rig.Run{Texts: t.Texts(), Ordinary: r.ordinary, Limit: t.Patience}).Same(t.Source)
}

// ByTest shrinks a program for as long as it passes a test. If the program has an
// expression, the result defines (reduced) to evaluate that.
func (r *Reducer) ByTest(p *rig.Program, test func(*rig.Program) bool) (*Result, error) {
	if p.Expr != "" {
		p = withEntry(p, p.Expr)
	}
	if !test(p) {
		return nil, cmp.Or(r.Err(), errors.New("the test fails on the file as it is; it must exit with 0 while the file is of interest"))
	}
	r.Progress(p)
	s := &shrinker{Examiner: lab.Examiner{Rig: r.Rig}, best: p, test: test, deadline: r.Deadline, progress: r.Progress}
	s.shrink("")
	return &Result{Program: s.best, Confirmed: true}, r.Err()
}

// loaded returns the library that a top-level form requires or loads, or "".
func loaded(f *rig.Form) string {
	call := f.Value
	if f.Head() == "eval-when-compile" || f.Head() == "eval-and-compile" {
		call = call.Nth(1)
	}
	if name := call.Nth(1); sexp.Head(call) == "load" && name.IsString() {
		return name.Str().String()
	} else if sexp.Head(call) == "require" && name.Nth(1).IsSymbol() {
		return name.Nth(1).Name()
	}
	return ""
}

func loads(p *rig.Program) (texts []string) {
	for _, f := range p.Forms {
		if loaded(f) != "" {
			texts = append(texts, f.Text)
		}
	}
	return texts
}

// sourceOf returns the source of a library that does not come with Emacs, or "".
func (r *Reducer) sourceOf(library string) string {
	for _, folder := range r.Folders {
		for _, suffix := range []string{".el", ".el.gz", ""} {
			path := library + suffix
			if !filepath.IsAbs(library) {
				path = filepath.Join(folder, path)
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return path
			}
		}
	}
	return ""
}

// Needs returns the libraries of the user's that a program still loads.
func (r *Reducer) Needs(p *rig.Program) (libraries []string) {
	for _, f := range p.Forms {
		if name := loaded(f); name != "" && r.sourceOf(name) != "" {
			libraries = append(libraries, name)
		}
	}
	return libraries
}

// embedLibrary puts the forms of such a library in place of the form that loads it.
func (r *Reducer) embedLibrary(s *shrinker) bool {
	for i, f := range s.best.Forms {
		path := r.sourceOf(loaded(f))
		if loaded(f) == "" || path == "" || s.over() || slices.Contains(s.embedded, path) {
			continue
		}
		s.embedded = append(s.embedded, path)
		if library, err := r.Read(path); err == nil {
			whole := s.best.With(slices.Concat(s.best.Forms[:i], library.Forms, s.best.Forms[i+1:]))
			for _, p := range []*rig.Program{whole.Sliced(), whole} {
				if s.test(p) {
					s.best = p
					return true
				}
			}
		}
	}
	return false
}
