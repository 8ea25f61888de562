package lab

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/snippet"
	"elcdbg/loader"
)

// Loading is the Stage of a fault that lies in no one form's code.
const Loading rig.Stage = "loading"

// Bisection is what there is to say of a file and an expression.
type Bisection struct {
	// Source is what the source gives. Fault is nil if the compiled file agrees.
	Source rig.Outcome
	Fault  *Fault
	// Trial is as much of the file as shows the fault.
	Trial *Trial
}

// Bisect holds a real build of the rig's file against its source, and finds the fault if they differ.
func Bisect(r *rig.Rig, expr string, progress func(doing string)) (*Bisection, error) {
	progress("compiling")
	options := r.Options.Build
	options.Limit = r.Limit
	var built *compile.Result
	building := make(chan error, 1)
	go func() {
		var err error
		built, err = compile.Build(r.Context(), r.Options.File, options)
		building <- err
	}()
	p, err := r.Read(r.Options.File)
	var source rig.Outcome
	if err == nil {
		p.Expr = expr
		source = r.Run(p, rig.Run{File: p.File, Fresh: true})
	}
	buildErr := <-building
	if err = cmp.Or(r.Err(), err); err != nil {
		return nil, err
	}
	b := &Bisection{Source: source}
	var compiled rig.Outcome
	if buildErr == nil {
		if !source.Finished() {
			return nil, fmt.Errorf("from source, the expression %s; so there is nothing to compare with", strings.TrimPrefix(source.Text, "Emacs "))
		}
		timed := Trial{Examiner: Examiner{Rig: r}, Source: source}
		compiled = r.Run(p, rig.Run{Texts: []string{loadAs(r.Save(".elc", built.File.Data), p.File+"c")}, Fresh: true, Limit: timed.TimeAllowed()})
		if compiled.Same(source) {
			return b, r.Err()
		}
		if again := r.Run(p, rig.Run{File: p.File, Fresh: true}); !again.Same(source) {
			return nil, cmp.Or(r.Err(), errors.New("the expression gives another result each time, so nothing can be told from a difference"))
		}
	}
	progress("searching")
	for _, part := range []*rig.Program{p.Sliced(), p} {
		t := Examiner{Rig: r, Fresh: true}.Interpret(part)
		if (buildErr != nil || t.Source.Same(source)) && t.Differs() && (t.Failure != nil) == (buildErr != nil) {
			if b.Fault, err = t.Blame(); err == nil {
				b.Trial, b.Fault.Source = t, source
				return b, nil
			} else if part == p {
				return nil, fmt.Errorf("%s: %w", r.Options.File, err)
			}
		}
		r.Refresh()
	}
	b.Fault = &Fault{Stage: Loading, Source: source, Compiled: &compiled}
	return b, cmp.Or(r.Err(), buildErr)
}

// loadAs returns a form that loads a compiled file as if it lay beside its source,
// where it may look for data.
func loadAs(file, name string) string {
	return fmt.Sprintf("(elcdbg-lab-load-as %s)", snippet.Names(file, name))
}

// Parting returns the debugger's clock at which the faulty build first does
// something else than one without the fault. It is false if that cannot be told.
func (b *Bisection) Parting(options loader.Options) (clock int64, ok bool) {
	t, f := b.Trial, b.Fault
	if t == nil || f.gate.Kind == "" {
		return 0, false
	}
	sound := slices.Clone(t.Code)
	sound[f.Index] = t.Variant(rig.Peephole, f.gate).Code
	var setups [2]*loader.Setup
	for i, code := range [][]string{sound, t.Code} {
		var err error
		if options.File, err = t.AsFile(t.Options.File, code...); err == nil {
			setups[i], err = loader.NewSetup(t.Context(), options)
		}
		if err != nil {
			return 0, false
		}
	}
	const patience = 100_000_000
	race := diff.Race{Expr: t.Expr, Steps: patience, LoadSteps: patience, Notice: func(string) {}}
	run, err := race.Run(t.Context(), setups, diff.Files(setups[0].File().Scan(), setups[1].File().Scan()))
	if err != nil || !run.Parted || run.New.Function == "" {
		return 0, false
	}
	return run.New.Clock, true
}

// Describe prints what the fault is, and where.
func (f *Fault) Describe(out io.Writer, file string) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(out, "%-9s %s\n", label, safetext.Line(text))
		}
	}
	if f.Compiled == nil {
		row("source", diff.Abridge(f.Source.String())[0])
		row("compiled", "nothing, as the compiler fails")
	} else {
		results := diff.Abridge(f.Source.String(), f.Compiled.String())
		row("source", results[0])
		row("compiled", results[1])
	}
	fmt.Fprintln(out)
	if f.Stage == Loading {
		fmt.Fprintln(out, "Each form is compiled rightly. The file depends on something that is done while it is\n"+
			"compiled, and not when it is loaded; 'elcdbg check --recompile' looks for that.")
		return
	}
	if f.Line > 0 {
		row("function", fmt.Sprintf("%s, at %s:%d", f.Function, file, f.Line))
	} else {
		row("function", f.Function)
	}
	row("stage", string(f.Stage))
	if f.Place != "" {
		row("rule", f.Rule+", at "+f.Place)
	} else {
		row("rule", f.Rule)
	}
	row("before", f.Before)
	if f.Compiled != nil {
		row("after", f.After)
	} else if row("error", f.After); f.Backtrace != nil {
		row("in", compile.Callers(f.Backtrace))
	}
	if f.Invalid {
		fmt.Fprintln(out, "\nThe compiled code fails verification, so what it does is a matter of chance.")
	}
	if f.Stage == rig.Expansion {
		fmt.Fprintln(out, "\nA macro expands otherwise when it is compiled, which is seldom the compiler's fault.")
	}
}
