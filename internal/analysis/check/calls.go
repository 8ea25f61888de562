package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/base/near"
	"elcdbg/internal/base/phrase"
	"elcdbg/vm/lisp"
)

// call is a call of a function by its name, or of a lambda that is written there.
type call struct {
	use
	from   int // the pc where its arguments start
	count  int // of the arguments, or anyCount
	caller string
	lambda *behavior
}

const anyCount = -1

func (c call) place() place {
	if c.caller != "" {
		return place{c.in, c.pc, outline.Anchor{Symbol: cmp.Or(c.name, c.caller)}}
	}
	return c.use.place(outline.Called, c.count)
}

// addition is a function that is added to a hook.
type addition struct {
	call
	hook string
}

// callers are the functions that call one of their arguments, with so many of
// their own. Those that do it later may count on more being loaded by then.
var callers = map[string]struct {
	position, count int
	later           bool
}{
	"apply": {0, anyCount, false}, "call-interactively": {0, anyCount, false}, "apply-partially": {0, anyCount, true},
	"mapcar": {0, 1, false}, "mapc": {0, 1, false}, "mapcan": {0, 1, false}, "mapconcat": {0, 1, false},
	"mapatoms": {0, 1, false}, "maphash": {0, 2, false}, "sort": {1, 2, false}, "seq-sort": {0, 2, false},
	"seq-map": {0, 1, false}, "seq-do": {0, 1, false}, "seq-filter": {0, 1, false}, "seq-remove": {0, 1, false},
	"seq-find": {0, 1, false}, "seq-some": {0, 1, false}, "seq-every-p": {0, 1, false}, "seq-reduce": {0, 2, false},
	"cl-remove-if": {0, 1, false}, "cl-remove-if-not": {0, 1, false}, "cl-find-if": {0, 1, false},
	"add-hook": {1, anyCount, true}, "advice-add": {2, anyCount, true},
	"run-at-time": {2, anyCount, true}, "run-with-timer": {2, anyCount, true}, "run-with-idle-timer": {2, anyCount, true},
}

func (s *scanner) noteCall(step flow.Step) {
	v := step.Value
	s.in.family.waits = s.in.family.waits || waiters[v.Name]
	if step.Callee == nil {
		s.opcodes[v.Name] = true
		s.in.family.makesList = s.in.family.makesList || v.Name == "list"
		return
	}
	s.mentions[v.Name]--
	s.noteUninterned(step.Callee.Literal, step, false, "function")
	if c, known := s.callOf(step.Callee, step); known {
		c.from, c.count = step.From, len(v.Args)
		s.calls = append(s.calls, c)
	}
	if how, calls := callers[v.Name]; calls {
		for choice := range v.Arg(how.position).Choices {
			if strings.HasPrefix(choice.Symbol(), "require") { // as in (mapc #'require '(a b))
				s.tables[s.in.offset] |= ofFeatures
			}
		}
		if c, known := s.callOf(v.Arg(how.position), step); known && !flow.IsConstant(cmp.Or(c.name, "lambda")) {
			c.caller, c.count = v.Name, how.count
			if s.calls = append(s.calls, c); v.Name == "add-hook" {
				s.additions = append(s.additions, addition{c, v.Arg(0).Symbol()})
			}
		}
	}
	if v.Name == "run-hooks" {
		for _, hook := range v.Args {
			s.hooks = append(s.hooks, hookRun{hook.Symbol(), 0})
		}
	} else if strings.HasPrefix(v.Name, "run-hook-with-args") {
		s.hooks = append(s.hooks, hookRun{v.Arg(0).Symbol(), len(v.Args) - 1})
	}
}

func (s *scanner) callOf(callee *flow.Value, step flow.Step) (c call, known bool) {
	c = call{use: s.use(callee.Symbol(), step), from: step.PC}
	if function, ok := functionIn(callee); ok {
		c.lambda = s.behaviorOf(function)
	}
	// An uninterned symbol is a local function, which the code around it defines.
	return c, c.lambda != nil || c.name != "" && s.contents.Heap.Symbol(callee.Literal).Has(lisp.Interned)
}

// placeOfSetter returns x for "(setf x)", and any other name as it is.
func placeOfSetter(name string) (string, bool) {
	if inner, ok := strings.CutPrefix(name, "(setf "); ok {
		return strings.TrimSuffix(inner, ")"), true
	}
	return name, false
}

// macroAmong returns a macro if that is what all of the meanings are.
func macroAmong(meanings []*definition) (macro *definition) {
	for _, d := range meanings {
		switch {
		case d.kind != isMacro && d.kind != isMacroAutoload:
			return nil
		case macro == nil || macro.library == nil || macro.kind == isMacroAutoload:
			macro = d
		}
	}
	return macro
}

// checkMacros reports the macros that are called. What their arguments were
// compiled to is nonsense, of which the other rules are to say nothing.
func (j *judge) checkMacros() {
	for _, c := range j.calls {
		if c.name == "" {
			continue
		}
		list, present := j.definitions(c.name)
		macro := macroAmong(j.meanings(list))
		if !c.in.compiled && c.caller == "" {
			// Eval expands an uncompiled form, to who knows what.
			if macro != nil {
				j.swallow(call{use: use{in: c.in, pc: math.MaxInt}, from: NoPC})
			}
			continue
		}
		if macro == nil && (present || !j.definedToCompile(c.name, outline.Macro)) {
			continue
		}
		// A word such as "loop" may well be something else where the code is used.
		protection := j.protectionOf(c.use)
		if !present && macro != nil && protection == guarded && !strings.Contains(c.name, "-") {
			continue
		}
		severity := Error
		if protection == guarded || !present && j.blind && !j.isChecked(macro) {
			// Finding the macro to be there is no help, but another version may never get here.
			severity = Warning.unless(c.guards.Has(flow.Environment))
		}
		if j.swallow(c); c.caller != "" {
			j.report(c.place(), macroAsFunction, severity,
				"%s is a macro, which %s cannot call (invalid-function). Pass a lambda that uses the macro.", c.name, c.caller)
		} else {
			j.report(c.place(), macroAsFunction, severity, "%s", j.aboutMacro(c, list, macro)).because(c.name)
		}
	}
}

func (j *judge) isChecked(d *definition) bool { return d == nil || j.units[d.library] != nil }

// swallow marks the code from the start of a call to its end as accounted for.
func (j *judge) swallow(c call) { j.swallowed[c.in] = append(j.swallowed[c.in], [2]int{c.from, c.pc}) }

func (j *judge) isSwallowed(x use) bool {
	return slices.ContainsFunc(j.swallowed[x.in], func(span [2]int) bool { return span[0] <= x.pc && x.pc <= span[1] })
}

// aboutMacro says why a macro was compiled as a call, and what to do.
func (j *judge) aboutMacro(c call, written []*definition, macro *definition) string {
	const fault = "%s is a macro %s, but was compiled as a function call, as the compiler had not seen it. %s"
	name, v := c.name, j.view
	switch {
	case macro != nil && macro.special:
		return fmt.Sprintf("%s is an alias of the special form %s, which the compiler never follows, so it was compiled as a function call "+
			"(invalid-function), and no rebuild helps. Write %[2]s, or a macro that expands to it.", name, macro.name)
	case macro != nil && written[0].kind == isAlias && written[0].library == j.library && macro.name != "cl-"+name:
		return fmt.Sprintf("%s is an alias of the macro %s that is made only as the file loads, so it was compiled as a function call "+
			"(invalid-function). Put the alias%s in eval-and-compile, before this use, and recompile.",
			name, macro.name, phrase.When(macro.library == j.library, " and the macro"))
	case j.isNestedMacro(c):
		return fmt.Sprintf("%s is a macro that is defined inside another form, where the compiler does not see it, so it was compiled as a function call "+
			"(invalid-function). Move it to top level before this use, or wrap that form in eval-and-compile, and recompile.", name)
	case macro == nil || macro.library == v.own && macro.kind == isMacro:
		return fmt.Sprintf(fault, name, "of this file", "Move its definition before its first use, and recompile.")
	case macro.name == "cl-"+name:
		return fmt.Sprintf(fault, name, "of the old cl library", fmt.Sprintf("Use %s, with (require 'cl-lib).", macro.name))
	case macro.library == nil && macro.kind == isMacro:
		return fmt.Sprintf(fault, name, "of Emacs "+cmp.Or(v.emacs.release, "itself"), "Recompile with this Emacs.")
	}
	feature := macro.target
	if macro.kind == isMacro {
		feature = featureOf(macro.library)
	}
	cure := fmt.Sprintf("Put (require '%s) at the top of the file, and recompile.", feature)
	if hider := j.hiderOf(macro.library); hider != nil {
		cure = j.aboutHider(hider, macro.library) + " Then recompile."
	} else if macro.kind == isMacro && v.loaded[macro.library] {
		cure = fmt.Sprintf("Recompile against the %s that is installed now, with its require at top level and before this use.", feature)
	}
	return fmt.Sprintf(fault, name, "from "+feature, cure)
}

// isNestedMacro reports whether the macro that c calls is defined in the file, but not
// at top level. With no source, that is why one that comes first was not seen.
func (j *judge) isNestedMacro(c call) bool {
	if j.source != nil {
		return j.written[c.name] != nil && j.written[c.name].Nested && j.written[c.name].Kind == outline.Macro
	}
	f := j.families[c.name]
	return f != nil && f.expands && f.root.offset <= c.in.offset
}

// definedToCompile reports whether the source defines a name in eval-when-compile, as one of some kinds.
func (j *judge) definedToCompile(name string, kinds ...outline.Kind) bool {
	d := j.written[name]
	return d != nil && d.CompileTime && slices.Contains(kinds, d.Kind)
}

func (j *judge) checkCalls() {
	for _, c := range j.calls {
		if j.isSwallowed(c.use) {
			continue
		}
		if c.lambda != nil {
			j.checkCount(c, []*definition{{name: "the lambda", behavior: c.lambda}}, Error)
			continue
		}
		list, present := j.definitions(c.name)
		switch meanings := j.meanings(list); {
		case present && len(meanings) == 1 && meanings[0].kind == isAlias && meanings[0].library == j.library:
			j.checkMissing(c, meanings[0].target, nil)
		case present:
			j.checkCount(c, meanings, Error)
			j.checkLoadedBy(c, list)
		default:
			j.checkCount(c, meanings, Warning)
			j.checkMissing(c, c.name, list)
		}
	}
	for _, a := range j.additions {
		j.checkAddition(a)
	}
}

// accepts reports whether one of the meanings may take so many arguments.
func accepts(meanings []*definition, count int) bool {
	return len(meanings) == 0 || count == anyCount || slices.ContainsFunc(meanings, func(d *definition) bool {
		return !d.hasArity || count >= d.arity.Fewest && (count <= d.arity.Most || d.arity.Most == lisp.Many)
	})
}

func (j *judge) checkCount(c call, meanings []*definition, severity Severity) {
	if accepts(meanings, c.count) {
		return
	}
	protection, d := j.protectionOf(c.use), meanings[0]
	if protection == guarded {
		return
	}
	cure := "Correct the call."
	if d.library != j.library && c.lambda == nil {
		cure = "Correct the call, or use the version of " + j.homeOf(d) + " that it was written for."
	}
	if hidden := j.hiddenBy(d.library, func(other *definition) bool { return accepts([]*definition{other}, c.count) }, d.name); hidden != nil {
		cure = j.aboutHider(d.library, hidden)
	}
	// Without an Emacs, the arities are those of one version.
	doubt := protection == handled || d.library == nil && c.lambda == nil && j.emacs.release == "" && j.version != j.emacs.m.Version
	doubt = doubt || j.isOneOfSeveralWays(c, meanings)
	j.report(c.place(), wrongArgCount, severity.unless(doubt), "%s takes %s, but %s passes %d (wrong-number-of-arguments). %s",
		cmp.Or(c.name, d.name), describeArity(d.arity), cmp.Or(c.caller, "this call"), c.count, cure).because(phrase.When(c.lambda == nil, fmt.Sprint(c.name, c.count)))
}

// isOneOfSeveralWays reports whether a call is not in the source, and its code has a right one beside it.
// So it is where the compiler has put a function into general code, which picks a call by the number of its arguments.
func (j *judge) isOneOfSeveralWays(c call, meanings []*definition) bool {
	return j.source != nil && c.lambda == nil && c.in != c.in.family.root && !j.isWrittenIn(c.in.family.owner, c.name) &&
		slices.ContainsFunc(j.calls, func(other call) bool {
			return other.in == c.in && other.name == c.name && accepts(meanings, other.count)
		})
}

func (j *judge) homeOf(d *definition) string {
	if d.library == nil || j.isBundled(d.library) {
		return "Emacs"
	}
	return d.library.name
}

func describeArity(a outline.Arity) string {
	switch a.Most {
	case lisp.Many:
		return "at least " + counted(a.Fewest, "argument")
	case a.Fewest:
		return counted(a.Most, "argument")
	}
	return fmt.Sprintf("%d to %d arguments", a.Fewest, a.Most)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func (j *judge) checkAddition(a addition) {
	meanings := []*definition{{behavior: a.lambda}}
	if a.lambda == nil {
		list, _ := j.definitions(a.name)
		meanings = j.meanings(list)
	}
	runs := j.hookRuns[a.hook]
	if a.hook == "" || len(runs) == 0 || slices.ContainsFunc(runs, func(count int) bool { return accepts(meanings, count) }) {
		return
	}
	j.report(a.place(), wrongArgCount, Warning.unless(j.protectionOf(a.use) != exposed),
		"%s takes %s, but the hook %s is run with %d (wrong-number-of-arguments). Make the function accept them.",
		cmp.Or(a.name, "the lambda"), describeArity(meanings[0].arity), a.hook, runs[0])
}

// checkMissing reports a call that leads to a name which nothing loaded defines.
// Elsewhere holds the definitions in other libraries.
func (j *judge) checkMissing(c call, name string, elsewhere []*definition) {
	protection := j.protectionOf(c.use)
	if protection == guarded || j.madeUp(name) {
		return
	}
	declaredIn, declared := "", false
	if j.source != nil {
		declaredIn, declared = j.source.Functions[name]
	}
	doubt := protection == handled || j.unverifiable() || isOfOtherBuilds(name)
	if inner, isSetter := placeOfSetter(name); isSetter && len(elsewhere) == 0 {
		j.reportSetter(c, inner, doubt)
		return
	}
	switch {
	case j.definedToCompile(name, outline.Function, outline.Alias, outline.Autoload, outline.Other):
		j.report(c.place(), compileTimeOnly, Warning.unless(doubt || c.in.family.expands),
			"%s is defined inside eval-when-compile, so it is gone at run time (void-function). Use eval-and-compile.", name).because(name)
	case len(elsewhere) > 0:
		var homes []*library
		for _, d := range elsewhere {
			homes = append(homes, d.library)
			doubt = doubt || j.hasCookie(d)
		}
		j.reportUnloaded(c.place(), name, "void-function", homes, doubt || declared || callers[c.caller].later)
	default:
		// A declaration is belied only by the library that it names.
		home := j.resolve(declaredIn, j.library)
		doubt = doubt || j.blind || j.isGlue(c.in, name) || j.functions[name] != nil || declared && (home == nil || home == j.library || home.name != filepath.Base(keyOf(declaredIn)) || home.partial || len(home.stems) > 0)
		j.reportUndefined(c, name, doubt)
	}
}

func (j *judge) reportUndefined(c call, name string, doubt bool) {
	subject, cure := name, "Correct the name, or require the library that has it"
	if name != c.name {
		subject = fmt.Sprintf("%s, for which %s is an alias,", name, c.name)
	}
	switch {
	case doubt:
		cure += "."
	case j.emacs.function("cl-"+name) != nil || j.functions["cl-"+name] != nil:
		cure = fmt.Sprintf("It is an old name of cl-%s: use that, with (require 'cl-lib).", name)
	default:
		cure += j.suggest(name, lisp.FunctionCell)
	}
	j.report(c.place(), undefinedFunction, Warning.unless(doubt), "%s is called, but %s defines it (void-function). %s", subject, j.nothing(), cure).because(name)
}

// nothing says where a definition was looked for.
func (v *view) nothing() string {
	if v.emacs.release == "" {
		return "no file here"
	}
	return "nothing in Emacs " + v.emacs.release + " or on the load path"
}

// suggest ends a sentence, with the names that are near one if there are any.
func (w *world) suggest(name string, cell lisp.Cell) string {
	key := fmt.Sprint(cell, name)
	if w.suggestions[key] == "" && len(w.suggestions) < mostSuggestions {
		names := slices.AppendSeq(w.emacs.names(cell), maps.Keys(w.functions))
		if cell == lisp.ValueCell {
			names = slices.AppendSeq(w.emacs.names(cell), maps.Keys(w.variables))
		}
		w.suggestions[key] = cmp.Or(near.Suggestion(name, names), ".")
	}
	return cmp.Or(w.suggestions[key], ".")
}

// mostSuggestions bounds the searches through every name, which are slow.
const mostSuggestions = 100

// hasCookie reports whether a package's autoloads will have d, once they are made.
func (j *judge) hasCookie(d *definition) bool {
	u := j.units[d.library]
	return u != nil && u.source != nil && slices.ContainsFunc(u.source.Definitions, func(written outline.Definition) bool {
		return written.Cookie && written.Name == d.name
	})
}

// reportUnloaded reports the use of a name that only libraries that are not loaded define.
func (j *judge) reportUnloaded(at place, name, failure string, homes []*library, doubt bool) {
	slices.SortStableFunc(homes, func(a, b *library) int { return j.claimOf(b, name) - j.claimOf(a, name) })
	for _, home := range homes {
		if hider := j.hiderOf(home); hider != nil {
			j.report(at, shadowed, Warning.unless(doubt), "%s is missing from the %s that is loaded (%s). %s",
				name, hider.name, failure, j.aboutHider(hider, home)).because(home.key)
			return
		}
	}
	// Code that uses the compiler's names is there for the compiler to call.
	doubt = doubt || at.in.family.expands || homes[0].name == "bytecomp" || slices.ContainsFunc(homes, j.loadedFirst)
	// A function that is named for a library and reads its variables is one that it calls.
	doubt = doubt || failure == "void-variable" && strings.Contains(at.in.family.owner, "-"+homes[0].name+"-")
	doubt = doubt || slices.ContainsFunc(homes, j.isHost) || j.isBundled(homes[0]) && j.isForModeOf(name) ||
		j.claimOf(homes[0], "") == 0 && j.isGlue(at.in, name)
	if i := slices.IndexFunc(homes, func(l *library) bool { return j.compiling[l] }); i >= 0 {
		j.report(at, compileTimeOnly, Warning.unless(doubt),
			"%s is from %s, which is required only at compile time, so it may be missing at run time (%s). "+
				"Put (require '%[2]s) outside eval-when-compile.", name, featureOf(homes[i]), failure).because(featureOf(homes[i]))
		return
	}
	// A library that could not be read may load it, but hardly one of the user's own.
	doubt = doubt || j.blind && j.units[homes[0]] == nil && (j.emacs.release != "" || j.source == nil && j.partial)
	doubt = doubt || slices.ContainsFunc(homes, j.comesWithDeclared) || slices.ContainsFunc(homes, j.mayBeLoadedByName)
	j.report(at, missingRequire, Warning.unless(doubt),
		"%s is from %s, which nothing here loads (%s). Add (require '%[2]s), outside any eval-when-compile.",
		name, featureOf(homes[0]), failure).because(featureOf(homes[0]))
}

// comesWithDeclared reports whether l is loaded by a library that the source names in
// a declare-function, and so counts on.
func (j *judge) comesWithDeclared(l *library) bool {
	if j.source == nil {
		return false
	}
	if j.withDeclared == nil {
		j.withDeclared = map[*library]bool{}
		for _, name := range j.source.Functions {
			if declared := j.resolve(name, j.library); declared != nil && declared != j.library {
				j.followAll(j.withDeclared, declared, declared.requires)
			}
		}
	}
	return j.withDeclared[l]
}

func (j *judge) reportSetter(c call, inner string, doubt bool) {
	const fault = "setf did not know the place %s while compiling, and left a call of %s, which nothing defines (void-function). %s"
	at := c.place()
	at.anchor = outline.Anchor{Symbol: inner}
	list, _ := j.definitions(inner)
	severity, cure := Warning.unless(doubt || j.blind), "Require the library that defines the place, and recompile."
	for _, d := range list {
		home := d.target
		if d.library != nil && d.kind != isAutoload {
			home = featureOf(d.library)
		}
		switch {
		case d.library == j.library:
			cure = "Define the place (with cl-defstruct or gv-define-setter) before this use, and recompile."
		case home != "":
			cure = fmt.Sprintf("Put (require '%s) at the top of the file, and recompile.", home)
		default:
			cure = "Recompile with this Emacs, or define a setter with gv-define-setter."
		}
		if severity = Warning.unless(doubt); d.slot.structure != "" {
			severity, cure = Error, fmt.Sprintf("It is a slot of the structure %s. %s", d.slot.structure, cure)
			break
		}
	}
	j.report(at, unknownSetter, severity, fault, inner, c.name, cure).because(inner)
}

// checkRedefinitions reports advice and definitions that compiled code will not see.
func (j *judge) checkRedefinitions(opcodes map[string]string) {
	for _, x := range j.redefined {
		d := j.emacs.function(x.name)
		if user, used := opcodes[x.name]; used && d != nil {
			// Advice on a command is often meant only for its keys.
			j.report(x.place(outline.Named, 0), redefinedOpcode, Warning.unless(d.command),
				"%s has an opcode of its own, so compiled code, such as that of %s, never sees advice on it or a new definition. "+
					"Advise its callers, or a function that wraps it.", x.name, user)
		}
	}
}
