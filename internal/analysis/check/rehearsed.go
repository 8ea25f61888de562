package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/rehearsal"
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

// Rehearsed is ForRun, with what compiling and loading the file on our own machine shows.
// Each state that loading leaves otherwise than loading the source is among the findings, as a hint at least.
func Rehearsed(ctx context.Context, setup *loader.Setup, options compile.Options) ([]Finding, error) {
	c, _, err := ForRun(setup)
	if err != nil {
		return nil, err
	}
	u := c.units[0]
	if u.source != nil {
		stage := rehearsal.NewStage(setup)
		defer stage.Close()
		report, err := stage.Run(ctx, sourceOf(u.path), setup.File(), u.source.Leading, options)
		if err != nil {
			return nil, err
		}
		c.world.newJudge(u).checkRehearsal(report, true)
	}
	r := &Result{Source: sourceOf(u.path), Findings: slices.DeleteFunc(u.findings, func(f Finding) bool {
		return f.Severity == Hint && f.Rule != lostEffect && f.Rule != frozenEnvironment && f.Rule != loadsOtherwise
	})}
	c.Locate(r)
	return r.Findings, nil
}

// checkRehearsal reports what was seen to happen while compiling. Values are held against
// those of the source only if the compiled file is current.
func (j *judge) checkRehearsal(r *rehearsal.Report, current bool) {
	known := len(j.findings)
	names := map[string]bool{}
	for _, read := range r.Reads {
		if effects[read.By].kind == probes && j.emacs.function(read.Subject) == nil && j.functions[read.Subject] == nil && j.variables[read.Subject] == nil {
			names[read.Subject] = true
		}
	}
	j.search(names)
	for _, read := range r.Reads {
		j.checkRead(read)
	}
	for _, late := range r.Late {
		j.reportSetting(late.SetBy, late.Name, cmp.Or(phrase.When(late.Kind == rehearsal.Property, late.String()), late.Name), late.Macro)
	}
	for _, d := range r.Differences {
		if d.Macro != "" {
			j.checkLost(d)
		} else if current {
			j.report(j.inForm(d.Form, d.Name), loadsOtherwise, Warning.unless(j.isExplained(d.Form)),
				"this form leaves %s as %s when the source is loaded, and as %s when the compiled file is. "+
					"It depends on what was done while compiling, or on how the file is loaded: have it compute the value from neither.", d.State, d.Source, d.Compiled)
		}
	}
	j.checkFailure(r)
	// The rules that run nothing have said some of it already.
	for i := len(j.findings) - 1; i >= known; i-- {
		if f := j.findings[i]; f.cause != "" && slices.ContainsFunc(j.findings[:known], func(old Finding) bool {
			return old.Rule == f.Rule && old.cause == f.cause && (old.Severity != Hint || f.Severity == Hint)
		}) {
			j.findings = slices.Delete(j.findings, i, i+1)
		}
	}
}

// isExplained reports whether a warning or an error is about a top-level form of the source.
func (j *judge) isExplained(form int) bool {
	return slices.ContainsFunc(j.findings, func(f Finding) bool {
		inForm := f.anchor.Form == form || f.anchor.Owner != "" && form <= len(j.source.Owners) && f.anchor.Owner == j.source.Owners[form-1]
		return inForm && f.Severity != Hint && f.Rule != loadsOtherwise
	})
}

func spellRead(r rehearsal.Read) string { return spellReading(r.By, r.Subject) }

func subjectOf(c rehearsal.Cause) string {
	return phrase.When(c.Macro != evalWhenCompile, "the macro ") + c.Macro
}

// isOptional reports whether a test was for a library that may be loaded later.
func (j *judge) isOptional(r rehearsal.Read) bool {
	severity, varies := j.judgeProbe(r.By, r.Subject)
	return varies && severity == Warning && r.Answer == "nil"
}

func (j *judge) checkRead(r rehearsal.Read) {
	e, known := effects[r.By]
	if r.By == "" {
		e, known = effect{kind: readsSession}, true
	}
	// The value of an eval-when-compile at top level goes nowhere.
	kept := r.Macro != evalWhenCompile || slices.ContainsFunc(j.source.Folded, func(m outline.Mention) bool { return m.Form == r.Form })
	at, cause := j.inForm(r.Form, r.Macro), r.Macro+" "+r.Subject
	switch {
	case !kept:
	case e.kind != probes:
		j.report(at, frozenEnvironment, Warning.unless(!known || e.kind == readsSystem), "%s",
			aboutReading(subjectOf(r.Cause), fmt.Sprintf("%s (here %s)", spellRead(r), r.Answer))).because(cause)
	case j.isOptional(r) && r.Macro == evalWhenCompile:
		j.report(at, frozenEnvironment, Warning, "%s", aboutReading(r.Macro, spellRead(r))).because(cause)
	case j.isOptional(r):
		j.report(at, frozenEnvironment, Warning, "%s", aboutProbe(subjectOf(r.Cause), r.By, r.Subject, "")).because(cause)
	}
}

// checkLost reports a change that was made while compiling, and that the compiled file does not make.
func (j *judge) checkLost(d rehearsal.Difference) {
	name := cmp.Or(d.Property, d.Name)
	needed := j.isNeededToRun(d)
	if isCompilers(name) || !needed && (d.Kind == rehearsal.Function || d.Compiled == "void") {
		return // a helper for macros, which is what eval-when-compile is for
	}
	if slices.ContainsFunc(j.findings, func(f Finding) bool { return f.Rule == compileTimeOnly && f.cause == name && f.Severity != Hint }) {
		return
	}
	j.findings = slices.DeleteFunc(j.findings, func(f Finding) bool {
		return needed && (f.Rule == undefinedFunction || f.Rule == freeVariable) && f.cause == name
	})
	message := aboutChange(subjectOf(d.Cause), d.State.String())
	if d.Macro == evalWhenCompile {
		message = fmt.Sprintf("eval-when-compile changes %s, which does not happen when the compiled file loads. Use eval-and-compile, and recompile.", d.State)
	}
	j.report(j.inForm(d.Form, d.Macro), lostEffect, Warning.unless(!needed), "%s It is %s after loading the source, and %s after loading the compiled file.",
		message, d.Source, d.Compiled).because(d.Macro + " " + name)
}

// isNeededToRun reports whether code that is not for the compiler uses a state.
func (j *judge) isNeededToRun(d rehearsal.Difference) bool {
	if d.Kind == rehearsal.Function {
		return j.isCalledToRun(d.Name)
	}
	change := deed{use: use{name: d.Name}, kind: changesVariable}
	if d.Kind == rehearsal.Property {
		change = deed{use: use{name: d.Property}, kind: changesProperty}
	}
	readers := []*unit{j.unit}
	for _, macro := range j.functions[d.Macro] {
		if macro.expansion != nil && slices.ContainsFunc(macro.expansion.deeds, func(own deed) bool { return own.isLike(change) && own.readAtRunTime }) {
			return true
		}
		if u := j.units[macro.library]; u != nil {
			readers = append(readers, u)
		}
	}
	for _, u := range readers {
		if slices.ContainsFunc(u.allDeeds(), func(other deed) bool { return other.reads(change) && !other.in.family.onlyExpands() }) {
			return true
		}
	}
	// A hook, a keymap or a table that is neither this file's nor the macro's is there for its owner to use.
	return d.Kind == rehearsal.Variable && !d.New && j.hasVariable(d.Name, j.loaded) && !slices.ContainsFunc(j.functions[d.Macro], func(macro *definition) bool {
		return macro.library.uses[d.Name]&defines != 0
	})
}

func (j *judge) checkFailure(r *rehearsal.Report) {
	if r.Obstacle != "" {
		j.report(place{}, loadsOtherwise, Hint, "what loading leaves was not compared, as %s.", r.Obstacle)
	}
	failure := r.Failure
	if failure == nil || slices.ContainsFunc(j.findings, func(f Finding) bool {
		return f.Severity != Hint && (f.Offset == failure.Offset || damageCures[f.Rule] != "" || failure.Subject != "" && f.anchor.Symbol == failure.Subject)
	}) {
		return
	}
	cure := "Something that this form needs was there only while compiling, or in the source: load or define it before the form, and recompile."
	list, _ := j.definitions(failure.Subject)
	homes := j.librariesThat(defines, failure.Subject)
	for _, d := range list {
		if d.library != nil && d.kind != isAutoload {
			homes = append(homes, d.library)
		}
	}
	if len(homes) > 0 && homes[0] != j.library {
		cure = fmt.Sprintf("%s is from %s, which the source has loaded by then, and the compiled file has not. Put (require '%[2]s) before this form, outside any eval-when-compile.",
			failure.Subject, featureOf(homes[0]))
	}
	at := place{pc: NoPC, anchor: outline.Anchor{Symbol: failure.Subject}}
	for _, f := range j.families {
		if f.root.offset == failure.Offset && f.root.loadTime {
			at.in = f.root
		}
	}
	j.report(at, loadsOtherwise, Warning, "the source loads, but the compiled file stops at byte %d with %s. %s", failure.Offset, failure.Condition, cure).Offset = failure.Offset
}
