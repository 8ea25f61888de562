package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/vm/lisp"
)

// access is a read or a write of a dynamic variable.
type access struct {
	use
	writes bool
}

func (s *scanner) noteVariable(step flow.Step) {
	name, stored := step.Value.Name, step.Value.Arg(0)
	if flow.IsConstant(name) {
		return
	}
	if step.Action != flow.Read {
		s.escape(stored)
		s.checkSourceName(stored)
	}
	s.noteUninterned(step.Value.Symbolic, step, step.Action != flow.Read, "variable")
	s.noteCapture(step)
	switch step.Action {
	case flow.Define:
		if len(step.Value.Args) == 0 {
			return
		}
		s.uses[name] |= defines
		s.noteStored(name, stored)
		// A value that needed code is walked later, as a form of its own.
		if f := s.contents.Named(name + "/value"); probing(stored) || f != nil && slices.ContainsFunc(f.Constants, flow.IsProbe) {
			s.uses[name] |= setsToProbe
		}
	case flow.Bind:
		s.uses[name] |= binds
		s.in.family.bound[name] = true
	case flow.Write:
		s.uses[name] |= sets
		s.noteStored(name, stored)
		s.accesses = append(s.accesses, access{s.use(name, step), true})
	case flow.Read:
		s.uses[name] |= reads
		s.accesses = append(s.accesses, access{s.use(name, step), false})
	}
}

// findLexicalLets picks out the variables that the source binds and the code does not.
func (s *scanner) findLexicalLets() {
	if !s.lexical && slices.ContainsFunc(s.contents.Functions, isDynamic) {
		return
	}
	seen := map[outline.Binding]bool{}
	for _, b := range s.source.Bindings {
		dynamic := s.uses[b.Name]&binds != 0
		if d := s.families[b.Owner]; d != nil && !d.root.loadTime && s.contents.Named(b.Owner) != nil {
			dynamic = d.bound[b.Name]
		}
		if !dynamic && !b.Declared && !seen[b] {
			seen[b], s.suspicious = true, append(s.suspicious, b)
		}
	}
}

func (j *judge) checkLets() {
	for _, b := range j.suspicious {
		homes := j.librariesThat(defines, b.Name)
		_, special := j.emacs.variable(b.Name)
		at := place{pc: NoPC, anchor: outline.Anchor{Owner: b.Owner, Symbol: b.Name, Role: outline.Let}}
		if f := j.families[b.Owner]; f != nil {
			at.in = f.root
		}
		const fault = "%s is a special variable of %s, but this let was compiled as a lexical binding, which no other code can see. %s"
		declare := fmt.Sprintf("Put (defvar %s) before it, and recompile.", b.Name)
		switch {
		case special:
			// The compiler knew it, and dropped the let as dead, unless it was another Emacs.
			if j.version != j.emacs.m.Version && j.emacs.release != "" && !b.Used {
				j.report(at, boundLexically, Warning, fault, b.Name, "Emacs "+j.emacs.release, declare)
			}
		case j.wasDropped(b):
		case slices.Contains(homes, j.library):
			j.report(at, boundLexically, Warning.unless(j.outdated || !j.definedAfter(b)), fault, b.Name, "this file",
				"Move its definition before its first use, and recompile.").because(b.Name)
		case len(homes) > 0:
			i := slices.IndexFunc(homes, func(l *library) bool { return j.meansVariableOf(b, l) })
			home := homes[max(i, 0)]
			cure := fmt.Sprintf("Put (require '%s) or (defvar %s) before it, and recompile.", featureOf(home), b.Name)
			// A compiler that knew the variable has left the let out. It may have had another version, though.
			known := j.seenByCompiler(home)
			if known {
				cure = fmt.Sprintf("Recompile against the %s that is installed now.", featureOf(home))
			}
			if i >= 0 || strings.Contains(b.Name, "-") && !known {
				doubt := i < 0 || j.outdated || known && !j.changedSince(home) && !j.callsFrom(b.Owner)[b.Callee]
				j.report(at, boundLexically, Warning.unless(doubt), fault, b.Name, featureOf(home), cure).because(b.Name)
			}
		case !b.Used:
			j.checkSharedLet(at, b, declare)
		}
	}
}

// wasDropped reports whether the body of a let is not in the code either, as when a
// macro or the optimiser has left out its branch.
func (j *judge) wasDropped(b outline.Binding) bool {
	return j.families[b.Owner] != nil && j.isAlwaysCalled(b.Callee) && !j.callsFrom(b.Owner)[b.Callee]
}

// checkSharedLet reports an idle let of a variable that has no global value, and
// that other code reads.
func (j *judge) checkSharedLet(at place, b outline.Binding, cure string) {
	for _, l := range j.librariesThat(reads, b.Name) {
		if j.callsInto(b.Owner, l) && (l != j.library || j.source.Variables[b.Name]) {
			j.report(at, boundLexically, Warning.unless(j.outdated),
				"%s reads %s as a dynamic variable, but this let was compiled as a lexical binding, which it cannot see. %s", l.name, b.Name, cure)
			return
		}
	}
}

// definedAfter reports whether the source defines a variable only after binding it.
func (j *judge) definedAfter(b outline.Binding) bool {
	index := func(name string) int {
		return slices.IndexFunc(j.source.Definitions, func(d outline.Definition) bool { return d.Name == name })
	}
	return index(b.Name) > index(b.Owner)
}

// meansVariableOf reports whether a let is meant for the variable of l, and is not
// a local that happens to have its name.
func (j *judge) meansVariableOf(b outline.Binding, l *library) bool {
	prefixed := strings.Contains(b.Name, "-")
	return !b.Used && prefixed || j.callsInto(b.Owner, l) && (prefixed || !j.isBundled(l)) ||
		strings.HasPrefix(b.Name, l.name+"-") && j.reached[l]
}

// callsInto reports whether the definition of owner calls a function of l.
func (j *judge) callsInto(owner string, l *library) bool {
	if j.callees == nil {
		j.callees = map[string]map[*library]bool{}
		for _, c := range j.calls {
			owner := c.in.family.owner
			if j.written[owner] == nil {
				owner = ""
			}
			if j.callees[owner] == nil {
				j.callees[owner] = map[*library]bool{}
			}
			for _, d := range j.functions[c.name] {
				// A library that puts its own function in the place of one of Emacs's is not called into by all.
				if own := j.emacs.function(c.name); own == nil || own.kind == isAutoload {
					j.callees[owner][d.library] = true
				}
			}
		}
	}
	return j.callees[owner][l]
}

func (j *judge) checkVariables() {
	type key struct {
		in   *routine
		name string
	}
	seen := map[key]bool{}
	for _, a := range j.accesses {
		if j.uses[a.name]&(binds|defines) != 0 || j.hasVariable(a.name, j.reached) {
			j.checkOption(a)
		} else if !seen[key{a.in, a.name}] && !j.isSwallowed(a.use) && !j.madeUp(a.name) && !j.isQuotedLocal(a.use) {
			if protection := j.protectionOf(a.use); protection != guarded {
				seen[key{a.in, a.name}] = true
				j.checkFree(a, protection == handled || j.unverifiable())
			}
		}
	}
}

// checkFree reports a variable that neither the file nor what it loads defines.
func (j *judge) checkFree(a access, doubt bool) {
	at, declared := a.place(outline.Named, 0), j.source != nil && j.source.Variables[a.name]
	doubt = doubt || isOfOtherBuilds(a.name)
	homes := j.librariesThat(defines|mayDefine, a.name)
	if !strings.Contains(a.name, "-") { // Any table of keywords has such words.
		homes = j.librariesThat(defines, a.name)
	}
	lent := slices.ContainsFunc(j.librariesThat(binds|sets, a.name), func(l *library) bool {
		return l != j.library && (j.reached[l] || j.units[l] != nil && (declared || j.source == nil || j.loadedFirst(l)))
	})
	assigned := j.uses[a.name]&sets != 0
	switch {
	case j.definedToCompile(a.name, outline.Variable) && !assigned:
		j.report(at, compileTimeOnly, Warning.unless(doubt || a.in.family.expands || lent),
			"%s is defined inside eval-when-compile, so it is gone at run time (void-variable). Use eval-and-compile.", a.name).because(a.name)
	case len(homes) > 0 && (strings.Contains(a.name, "-") || !j.isLexicalName(a.name)): // a plain word may be anybody's
		if !a.writes && !assigned {
			j.reportUnloaded(at, a.name, "void-variable", homes, doubt || declared || lent)
		}
	case lent || assigned && (declared || !a.writes && !j.isLexicalName(a.name)):
	case a.writes:
		// At top level, that is how the option of a package that is not there is set.
		j.report(at, freeVariable, Warning.unless(doubt || j.blind || j.source == nil && !j.lexical || a.in.loadTime ||
			j.written[a.name] != nil || j.uses[a.name]&localizes != 0),
			"%s is set, but nothing defines or binds it, so it becomes a global variable. %s", a.name, j.cureForFree(a, doubt)).because(a.name)
	default:
		j.report(at, freeVariable, Warning.unless(doubt || declared || j.isGlue(a.in, a.name) || j.blind && !j.isLexicalName(a.name)),
			"%s is read, but %s defines it, and nothing binds it (void-variable). %s", a.name, j.nothing(), j.cureForFree(a, doubt || declared)).because(a.name)
	}
}

func (j *judge) isLexicalName(name string) bool { return j.binderOf(name) != "" }

// binderOf names a definition that binds a variable lexically, or is "".
func (j *judge) binderOf(name string) string {
	if j.binders == nil {
		j.binders = map[string]string{}
		for _, b := range slices.Backward(j.suspicious) {
			j.binders[b.Name] = cmp.Or(b.Owner, "a top-level form")
		}
	}
	return j.binders[name]
}

func (j *judge) cureForFree(a access, doubt bool) string {
	for _, c := range j.calls {
		if c.in == a.in && c.from <= a.pc && a.pc < c.pc && c.name != "" {
			if list, _ := j.definitions(c.name); len(list) == 0 && !j.blind {
				return fmt.Sprintf("It is in a call of the unknown %s, which is probably a macro: require its library, and recompile.", c.name)
			}
		}
	}
	if binder := j.binderOf(a.name); binder != "" {
		return fmt.Sprintf("The let in %s is lexical, and cannot be seen from here: put (defvar %s) before it, or pass an argument.", binder, a.name)
	}
	if doubt {
		return "Bind it with let, or define it with defvar."
	}
	return "Bind it with let, or define it with defvar" + j.suggest(a.name, lisp.ValueCell)
}

// checkOption reports a macro that reads one of its library's variables as it expands.
func (j *judge) checkOption(a access) {
	if a.in.family.expands && a.in == a.in.family.root && !a.writes && j.uses[a.name] == defines|reads &&
		!strings.Contains(a.name, "--") && !strings.HasPrefix(a.name, "cl-struct-") {
		j.report(a.place(outline.Named, 0), frozenOption, Hint,
			"this macro reads %s as it expands, so compiled callers keep the value that it had when they were compiled. "+
				"If it is an option, test it in the expansion instead.", a.name).because(a.name)
	}
}
