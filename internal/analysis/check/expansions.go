package check

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/base/phrase"
)

// checkExpansions reports what the macros that the source uses did as they expanded,
// and do not do when the compiled file loads.
func (j *judge) checkExpansions() {
	for _, head := range j.heads() {
		list, present := j.definitions(head)
		if !present {
			list = slices.DeleteFunc(list, func(d *definition) bool { return !j.compiling[d.library] })
		}
		if macro := macroAmong(j.meanings(list)); macro != nil && macro.expansion != nil && !j.callsFrom("")[head] {
			j.checkExpansion(head, macro)
		}
	}
	for _, macro := range j.offers {
		if macro.expansion != nil && (j.source == nil || j.source.Heads[macro.name] == nil) {
			j.checkUnusedMacro(macro)
		}
	}
	if j.source != nil {
		j.checkFolded()
	}
}

func (j *judge) checkExpansion(head string, macro *definition) {
	forms := j.source.Heads[head]
	for _, d := range macro.expansion.deeds {
		if d.kind == readsVariable {
			j.checkSettings(head, d.name, forms)
		} else if rule, severity, message := j.judgeDeed(macro, d); rule != "" && (!j.isBundled(macro.library) || macro.library == j.library) {
			for _, form := range forms {
				j.report(j.inForm(int(form), head), rule, severity, "%s", message).because(macro.name + " " + d.name)
			}
		}
	}
	if macro.library != j.library && !j.isBundled(macro.library) && !j.outdated {
		j.checkTemplate(head, macro, forms)
	}
}

// checkUnusedMacro gives hints on a macro whose callers are elsewhere.
func (j *judge) checkUnusedMacro(macro *definition) {
	for _, d := range macro.expansion.deeds {
		if rule, severity, message := j.judgeDeed(macro, d); severity == Warning {
			j.report(d.place(outline.Named, 0), rule, Hint, "%s", message)
		}
	}
}

// judgeDeed says what is wrong with something that a macro does as it expands. The rule is "" if nothing is.
func (j *judge) judgeDeed(macro *definition, d deed) (Rule, Severity, string) {
	subject := "the macro " + macro.name + phrase.When(macro.library != j.library, ", from "+macro.library.name+",")
	through := phrase.When(d.in.family.owner != macro.name, " (in "+d.in.family.owner+")")
	switch d.kind {
	case readsSession, readsSystem:
		return frozenEnvironment, Warning.unless(d.kind == readsSystem), aboutReading(subject, spellReading(d.by, d.name)+through)
	case probes:
		if severity, varies := j.judgeProbe(d.by, d.name); varies {
			return frozenEnvironment, severity, aboutProbe(subject, d.by, d.name, through)
		}
	case changesVariable, changesProperty:
		if severity, lost := j.judgeChange(macro.library, d); lost {
			what := "the " + phrase.When(d.kind == changesProperty, "property ") + phrase.When(d.kind == changesVariable, "variable ") + d.name
			return lostEffect, severity, aboutChange(subject, what+phrase.When(d.by != "", " with "+d.by)+through)
		}
	}
	return "", "", ""
}

// spellReading says how a function, or else a variable, is asked about a subject.
func spellReading(by, subject string) string {
	if by == "" {
		return "reads " + subject
	}
	return "calls " + by + phrase.When(subject != "", fmt.Sprintf(" on %q", subject))
}

const evalWhenCompile = "eval-when-compile"

func aboutReading(subject, reading string) string {
	if subject == evalWhenCompile {
		return fmt.Sprintf("eval-when-compile %s, so the code keeps the answer of the Emacs that built it. Take that out of eval-when-compile, and recompile.", reading)
	}
	return fmt.Sprintf("%s %s as it expands, so compiled callers keep the answer of the Emacs that built them. "+
		"Have the expansion do that, and recompile.", subject, reading)
}

func aboutProbe(subject, by, name, through string) string {
	return fmt.Sprintf("%s tests for %s with %s%s as it expands, so compiled callers keep the answer of the build, whatever is loaded later. "+
		"Put the test in the expansion, and recompile.", subject, name, by, through)
}

func aboutChange(subject, what string) string {
	return fmt.Sprintf("%s changes %s as it expands, which happens in the compiler and not when the compiled file loads. "+
		"Move the change into the expansion, and recompile.", subject, what)
}

// judgeProbe reports whether a test for a name may give another answer at run time than
// it gave the compiler. That is likely if the name is an optional library's.
func (j *judge) judgeProbe(by, name string) (_ Severity, varies bool) {
	var homes []*library
	switch bound, _ := j.emacs.variable(name); by {
	case "featurep":
		if j.features[name] || name == "xemacs" {
			return "", false
		} else if l := j.resolve(name, j.library); l != nil {
			homes = append(homes, l)
		} else if j.locate(name, j.library) != "" {
			return Warning, true
		}
	case "boundp":
		if bound {
			return "", false
		}
		homes = j.librariesThat(defines, name)
	default:
		if j.emacs.function(name) != nil {
			return "", false
		}
		for _, d := range j.functions[name] {
			homes = append(homes, d.library)
		}
	}
	// A test for a part of Emacs is mostly one of its version, or of whether the compiler is running.
	doubt := len(homes) == 0 || slices.ContainsFunc(homes, j.isBundled)
	return Warning.unless(doubt), !slices.ContainsFunc(homes, j.isAlwaysThere)
}

// isAlwaysThere is seenByCompiler, but for what only -l loads.
func (j *judge) isAlwaysThere(l *library) bool {
	required := map[*library]bool{}
	j.follow(required, j.library)
	return required[l] || j.compiling[l] || strings.HasSuffix(l.name, "-autoloads")
}

// isCompilers reports whether a variable or a property is there for the compiler or the editor.
func isCompilers(name string) bool {
	return slices.ContainsFunc([]string{"byte-", "macroexp", "cl--", "edebug", "gv-", "compiler-macro", "indent", "gensym", "doc-string"},
		func(part string) bool { return strings.Contains(name, part) })
}

// judgeChange reports whether code that runs may miss a change that a macro of a library makes.
func (j *judge) judgeChange(home *library, change deed) (_ Severity, lost bool) {
	if isCompilers(change.name) || slices.ContainsFunc(change.repeatedBy, func(name string) bool { return j.isCalledToRun(name) }) {
		return "", false
	}
	read := change.readAtRunTime
	for _, d := range j.allDeeds() {
		if d.isLike(change) && !d.in.family.onlyExpands() && (d.in.loadTime || home != j.library) {
			return "", false
		}
		read = read || d.reads(change) && !d.in.family.onlyExpands()
	}
	if change.kind == changesVariable && home.uses[change.name]&defines == 0 { // a hook or a keymap of Emacs, say
		return Warning.unless(!j.hasVariable(change.name, j.reached) || change.by == "" && !read), true
	}
	return Warning, read
}

// isCalledToRun reports whether the file calls a function other than to expand a macro.
func (j *judge) isCalledToRun(name string) bool {
	return j.callsFrom("")[name] && slices.ContainsFunc(j.calls, func(c call) bool { return c.name == name && !c.in.family.onlyExpands() })
}

// checkSettings reports the top-level forms that set a variable for a macro that comes after them.
func (j *judge) checkSettings(macro, variable string, forms []int32) {
	for _, setting := range j.source.Settings {
		if setting.Name == variable && !isCompilers(variable) && setting.Form < int(forms[len(forms)-1]) {
			j.reportSetting(setting.Form, variable, variable, macro)
		}
	}
}

func (j *judge) reportSetting(form int, name, what, macro string) {
	j.report(j.inForm(form, name), frozenOption, Warning,
		"%s is set only when the file loads, which is too late for the macro %s: that reads it as it expands, and the compiler does not run this form. "+
			"Wrap the form in eval-and-compile, and recompile.", what, macro).because(name)
}

// checkTemplate reports the uses of another library's macro whose code is not what it now expands to.
func (j *judge) checkTemplate(head string, macro *definition, forms []int32) {
	const cure = "Recompile this file against the %s that is installed now."
	home, changed := macro.library.name, j.changedSince(macro.library)
	for _, form := range forms {
		at, owner := j.inForm(int(form), head), j.source.Owners[form-1]
		i := slices.IndexFunc(macro.expansion.template, func(name string) bool {
			if name == "list" {
				return at.in != nil && j.written[owner] != nil && j.written[owner].Plain && !at.in.family.makesList
			}
			return j.isAlwaysCalled(name) && !j.callsFrom(owner)[name]
		})
		if i >= 0 {
			j.report(at, staleMacro, Warning.unless(!changed), "this holds an earlier expansion of %s, from %s: the macro now expands to a call of %s, and the code has none. "+cure,
				head, home, macro.expansion.template[i], home).because(home)
		} else if changed {
			j.report(at, staleMacro, Hint, "%s was changed after this file was compiled, so this may hold an earlier expansion of %s (--recompile tells). "+cure,
				home, head, home).because(home)
		}
	}
}

// checkFolded reports what eval-when-compile has read and put in the code.
func (j *judge) checkFolded() {
	for _, m := range j.source.Folded {
		e, known := effects[m.By]
		severity, varies := Warning.unless(e.kind == readsSystem), known && e.kind <= readsSystem
		if known && e.kind == probes {
			severity, varies = j.judgeProbe(m.By, m.Name)
		}
		if varies {
			j.report(j.inForm(m.Form, m.By), frozenEnvironment, severity, "%s", aboutReading(evalWhenCompile, spellReading(m.By, m.Name))).because(evalWhenCompile + " " + m.Name)
		}
	}
}

// warnOfRebuild adds to each advice to recompile what must be done first.
func (j *judge) warnOfRebuild() {
	if !slices.ContainsFunc(j.findings, Finding.advisesRebuild) {
		return
	}
	if obstacle, cure := j.obstacleToRebuild(); obstacle != "" {
		for i, f := range j.findings {
			if f.advisesRebuild() && !strings.Contains(f.Message, cure) {
				j.findings[i].Message += fmt.Sprintf(" %s: %s. First %s.", rebuildWarning, obstacle, cure)
			}
		}
	}
}

const rebuildWarning = "But a rebuild as it stands would break the file"

func (f Finding) advisesRebuild() bool {
	return strings.Contains(strings.ToLower(f.Message), "recompile")
}

// obstacleToRebuild returns what the file had when it was built and lacks when built alone, and the cure.
func (j *judge) obstacleToRebuild() (obstacle, cure string) {
	for _, head := range j.heads() {
		if list, present := j.definitions(head); !present && j.written[head] == nil && !j.callsFrom("")[head] && strings.Contains(head, "-") {
			if macro := macroAmong(list); macro != nil && macro.kind == isMacro && !j.seenByCompiler(macro.library) && !j.isBundled(macro.library) {
				feature := featureOf(macro.library)
				return fmt.Sprintf("it uses the macro %s, from %s, which it does not require", head, feature), fmt.Sprintf("add (require '%s)", feature)
			}
		}
	}
	if j.source != nil && j.emacs.release != "" {
		for _, feature := range j.source.CompileRequires {
			if feature != "" && !j.features[feature] && j.locate(feature, j.library) == "" && j.providers[feature] == nil {
				return fmt.Sprintf("the compiler needs %s, which is not on the load path", feature), "install that"
			}
		}
	}
	return "", ""
}
