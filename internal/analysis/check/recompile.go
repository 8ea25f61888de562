package check

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/outline"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/analysis/rehearsal"
	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
)

var errNoEmacs = errors.New("--recompile needs an Emacs; name one with --emacs")

// rebuild is what came of building and loading a source afresh.
type rebuild struct {
	*Result
	report *rehearsal.Report
	// changes and fresh are set if the build is not the compiled file.
	changes *diff.Result
	fresh   *unit
	// before is what the files that come before it in its folder require.
	before []string
	// inCompany holds the changed definitions that come out as they are if more is loaded.
	inCompany map[string]bool
	// whole, if set, says why the two cannot be held against each other.
	whole string
	err   error
}

// recompile holds each file against a fresh build of its source, and yields
// what kept it from that, or nil.
func (c *Checker) recompile(ctx context.Context, results []*Result, options compile.Options) iter.Seq[error] {
	return func(yield func(error) bool) {
		stages := make(chan *rehearsal.Stage, runtime.GOMAXPROCS(0))
		for range cap(stages) {
			stages <- rehearsal.NewStage(c.setup)
		}
		defer func() {
			for range cap(stages) {
				(<-stages).Close()
			}
		}()
		paths := map[*Result][]string{}
		for _, r := range results {
			paths[r] = slices.Concat(options.LoadPath, c.borrowedFolders(r.unit))
		}
		for b := range survey.Map(results, func(r *Result) *rebuild {
			b, stage := &rebuild{Result: r}, <-stages
			defer func() { stages <- stage }()
			if b.err = ctx.Err(); b.err == nil && r.unit.source != nil && !r.unit.isDescription() {
				options := options
				b.before, options.LoadPath = c.requiredBefore(r.unit), paths[r]
				b.err = b.do(ctx, c.world, stage, options)
			}
			return b
		}) {
			if b.err == nil && !b.unit.isDescription() {
				c.world.newJudge(b.unit).checkRebuild(b)
				b.Findings = b.unit.findings
				b.sort()
			}
			if !yield(b.err) {
				return
			}
		}
	}
}

func (b *rebuild) do(ctx context.Context, w *world, stage *rehearsal.Stage, options compile.Options) (err error) {
	file := b.unit.built
	if file == nil {
		if file, err = loader.OpenFile(b.File, nil); err != nil {
			return err
		}
	}
	if b.report, err = stage.Run(ctx, b.Source, file, b.unit.source.Leading, options); err != nil || b.unit.built != nil {
		return err
	}
	if file.Version != w.emacs.m.Version {
		b.whole = fmt.Sprintf("compiled by Emacs %s, whose code cannot be held against that of Emacs %s. "+
			"Recompile the file, or name the Emacs that built it with --emacs.", file.Release, w.emacs.release)
		return nil
	}
	// Our own build can clear a file. Only Emacs's counts against it.
	old := file.Scan()
	if ours := b.report.Built; ours != nil && !options.NoOptimize && options.CompileWith == nil && !b.changesFrom(old, ours).Differs() {
		return nil
	}
	built, err := compile.Build(ctx, b.Source, options)
	if failure, ok := errors.AsType[*compile.Failure](err); ok {
		b.whole = fmt.Sprintf("the source does not compile by itself: %s. Keep this build until that is mended, or give what it requires with -L.", firstError(failure))
		return nil
	} else if err != nil {
		return fmt.Errorf("%s: %w", b.Source, err)
	}
	if changes := b.changesFrom(old, built.File); changes.Differs() {
		b.changes, b.fresh = changes, w.readUnit(built.File)
		b.tryCompany(ctx, stage, old)
	}
	return nil
}

// borrowedFolders returns those that a unit requires libraries from, and has on its
// load path only as they are checked with it.
func (c *Checker) borrowedFolders(u *unit) (folders []string) {
	options := c.options
	options.File = &loader.File{Name: u.key}
	own, _ := options.Folders() // Check has asked before
	v := c.world.viewOf(u.library)
	needed := map[*library]bool{}
	if v.follow(needed, u.library); u.source != nil {
		v.followAll(needed, u.library, u.source.CompileRequires)
	}
	for l := range needed {
		if folder := filepath.Dir(l.key); !c.world.isBundled(l) && !slices.Contains(own, filepath.ToSlash(folder)) {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

func (c *Checker) requiredBefore(u *unit) (features []string) {
	for _, other := range c.units {
		if other.source != nil && other.key < u.key && filepath.Dir(other.key) == filepath.Dir(u.key) {
			features = slices.Concat(features, other.source.Requires, other.source.CompileRequires)
		}
	}
	return features
}

// tryCompany builds the source as a package manager does, after its siblings in one Emacs,
// and then as its author does, with the file itself loaded.
func (b *rebuild) tryCompany(ctx context.Context, stage *rehearsal.Stage, old *loader.Contents) {
	b.inCompany = map[string]bool{}
	left := changedOwners(b.changes)
	for _, itself := range []bool{false, true} {
		if len(left) == 0 || !itself && b.before == nil {
			continue
		}
		if built := stage.BuildAfter(ctx, b.Source, b.before, itself); built != nil {
			still := changedOwners(b.changesFrom(old, built))
			maps.DeleteFunc(left, func(owner string, _ bool) bool {
				b.inCompany[owner] = !still[owner]
				return !still[owner]
			})
		}
	}
}

// changedOwners has "" for the top-level forms that are not compiled.
func changedOwners(changes *diff.Result) map[string]bool {
	owners := map[string]bool{}
	for _, p := range changes.Pairs {
		if owner, _, _ := strings.Cut(p.Function().Name, "/"); p.Changed() {
			owners[owner] = true
		}
	}
	if slices.ContainsFunc(changes.Forms, diff.Row.Changed) {
		owners[""] = true
	}
	return owners
}

// changesFrom leaves out the name of the source, which macros record wherever it is built.
func (b *rebuild) changesFrom(old *loader.Contents, fresh *loader.File) *diff.Result {
	ownName := regexp.MustCompile(`"[^"]*/` + regexp.QuoteMeta(b.unit.name) + `\.el(\.gz)?"`)
	isNameAlone := func(rows []diff.Row) bool {
		var sides [2][]string
		for _, row := range rows {
			if text := row.Op + ownName.ReplaceAllString(row.Operand, ""); row.Changed() && row.OldPC >= 0 {
				sides[0] = append(sides[0], text)
			} else if row.Changed() {
				sides[1] = append(sides[1], text)
			}
		}
		return slices.Equal(sides[0], sides[1])
	}
	changes := diff.Files(old, fresh.Scan())
	for _, p := range changes.Pairs {
		if p.Rows != nil && slices.ContainsFunc(p.Rows, func(row diff.Row) bool { return row.Changed() && ownName.MatchString(row.Operand) }) && isNameAlone(p.Rows) {
			p.Rows = nil
		}
	}
	return changes
}

func firstError(failure *compile.Failure) string {
	if i := slices.IndexFunc(failure.Messages, func(m compile.Message) bool { return m.IsError }); i >= 0 {
		return failure.Messages[i].Text
	}
	return failure.Error()
}

func (j *judge) checkRebuild(b *rebuild) {
	switch {
	case b.report == nil:
		j.report(place{}, differsFromSource, Hint, "there is no source beside this file to build afresh. Put its .el there.")
		return
	case b.whole != "":
		j.report(place{}, differsFromSource, Warning, "%s", b.whole)
	}
	// What was only guessed is now known.
	j.findings = slices.DeleteFunc(j.findings, func(f Finding) bool {
		return f.Rule == staleMacro && b.whole == "" && (b.changes == nil || f.Severity == Hint)
	})
	j.checkRehearsal(b.report, b.changes == nil && b.whole == "")
	if b.changes != nil {
		j.checkChanges(b)
	}
}

// checkChanges reports the code that a fresh build has otherwise.
func (j *judge) checkChanges(b *rebuild) {
	harm := j.harmOfRebuild(b.fresh)
	edited := j.outdated || slices.ContainsFunc(j.findings, func(f Finding) bool { return f.Rule == stale })
	report := func(owner string, f Finding) {
		cure := "The source has changed. Recompile the file."
		if !edited {
			f.cause, cure, f.Severity = j.causeOfChange(b, owner, harm)
		}
		f.Rule, f.Message = differsFromSource, f.Message+". "+cure
		if f.cause == harmCause {
			f.Message = cure
		}
		if !slices.ContainsFunc(j.findings, func(known Finding) bool {
			return (known.Rule == staleMacro || known.Rule == staleStruct) && known.Severity != Hint && known.anchor.Owner == owner
		}) {
			j.findings = append(j.findings, f)
		}
	}
	for _, p := range b.changes.Pairs {
		// A lambda that came or went is a change in its parent.
		if p.Changed() && (p.Old != nil && p.New != nil || p.Function().Parent == nil) {
			f := describeChange(p)
			report(f.anchor.Owner, f)
		}
	}
	if slices.ContainsFunc(b.changes.Forms, diff.Row.Changed) {
		_, message := firstChange(b.changes.Forms)
		report("", Finding{Severity: Warning, PC: NoPC, Message: "at top level, " + message})
	}
	for i, f := range j.findings {
		if len(harm) > 0 && f.cause != harmCause && f.advisesRebuild() && !strings.Contains(f.Message, rebuildWarning) {
			j.findings[i].Message += fmt.Sprintf(" %s: there, %s", rebuildWarning, harm[0].Message)
		}
	}
}

func describeChange(p *diff.Pair) Finding {
	owner, _, _ := strings.Cut(p.Function().Name, "/")
	f := Finding{Severity: Warning, Function: p.Function().Name, PC: NoPC, anchor: outline.Anchor{Owner: owner}}
	if p.Old != nil {
		f.Function, f.Offset = p.Old.Name, p.Old.Offset
	}
	switch {
	case p.Old == nil:
		f.Message = "a fresh build has this, and the compiled file lacks it"
	case p.New == nil:
		f.Message = "a fresh build no longer has this"
	case slices.ContainsFunc(p.Rows, diff.Row.Changed):
		f.PC, f.Message = firstChange(p.Rows)
	default:
		trait := p.Traits[0]
		f.Message = fmt.Sprintf("its %s is %s, where a fresh build has %s", trait.Name, trait.Old, trait.New)
	}
	return f
}

// harmOfRebuild returns the faults that a fresh build has, and the compiled file has not.
func (j *judge) harmOfRebuild(fresh *unit) []Finding {
	fresh.library, fresh.findings = j.library, nil
	j.search(j.unknownNames([]*unit{fresh}))
	trial := j.newJudge(fresh)
	trial.checkMacros()
	trial.checkLets()
	trial.checkCalls()
	return slices.DeleteFunc(trial.findings, func(f Finding) bool {
		return f.Severity == Hint || f.Rule != macroAsFunction && f.Rule != boundLexically && f.Rule != unknownSetter ||
			slices.ContainsFunc(j.findings, func(known Finding) bool { return known.Rule == f.Rule && known.cause == f.cause })
	})
}

const harmCause = "built with more"

// causeOfChange says why a definition is built otherwise from a source that has not changed.
func (j *judge) causeOfChange(b *rebuild, owner string, harm []Finding) (cause, cure string, _ Severity) {
	inOwner := func(c rehearsal.Cause) bool {
		return j.written[owner] == nil || 0 < c.Form && c.Form <= len(j.source.Owners) && j.source.Owners[c.Form-1] == owner
	}
	if i := slices.IndexFunc(harm, func(f Finding) bool { return j.written[owner] == nil || f.anchor.Owner == owner }); i >= 0 {
		return harmCause, "this is right, but only since more was loaded when it was built than the file requires. Built alone, it would break: " + harm[i].Message, Hint
	}
	for _, use := range b.report.Uses {
		if home := j.libraries[keyOf(use.Home)]; inOwner(use.Cause) && home != nil && home != j.library && j.changedSince(home) && !b.inCompany[owner] {
			return home.key, fmt.Sprintf("It holds an earlier expansion of %s, from %s, which has changed since. Recompile the file.", use.Macro, home.name), Warning
		}
	}
	for _, r := range b.report.Reads {
		if inOwner(r.Cause) && (r.By == "" || effects[r.By].kind != probes || j.isOptional(r)) {
			return r.Macro, fmt.Sprintf("There %s %s as it expands, and here got %s: a build keeps what it saw. Have the expansion do that, and recompile.",
				r.Macro, spellRead(r), r.Answer), Warning
		}
	}
	if name, home := j.inlinedOnlyInOld(b.fresh, owner); home != nil {
		return "inlined " + home.key, fmt.Sprintf("%s was inlined, as %s was loaded when this was built, and the file does not require it. That does no harm until %[2]s changes.",
			name, home.name), Hint
	}
	if b.inCompany[owner] {
		return "company", "It is as it would be built with the file, or the rest of its folder, loaded; so the source has not changed.", Hint
	}
	for _, use := range b.report.Uses {
		if home := j.libraries[keyOf(use.Home)]; inOwner(use.Cause) && home != nil && home != j.library {
			return home.key, fmt.Sprintf("It expands %s, from %s, and may have been built against another version of that. Recompile the file.", use.Macro, home.name), Warning
		}
	}
	return "", "The source, or a macro, inline function or structure that it uses, has changed. Recompile the file.", Warning
}

// inlinedOnlyInOld returns a function that only the fresh build calls, as its compiler did not have the library.
func (j *judge) inlinedOnlyInOld(fresh *unit, owner string) (name string, home *library) {
	for _, c := range fresh.calls {
		if (c.in.family.owner == owner || j.written[owner] == nil) && !j.callsFrom(owner)[c.name] {
			for _, d := range j.functions[c.name] {
				if d.library.inlined[c.name] && !j.seenByCompiler(d.library) {
					return c.name, d.library
				}
			}
		}
	}
	return "", nil
}

// firstChange returns the old pc at which two listings part, and what each has there.
func firstChange(rows []diff.Row) (pc int, message string) {
	first := slices.IndexFunc(rows, diff.Row.Changed)
	var old, fresh []string
	for _, row := range rows[first:] {
		if !row.Changed() {
			break
		}
		if text := brief(strings.TrimSpace(row.Op + " " + row.Operand)); row.Label == "" && row.OldPC >= 0 {
			old = append(old, text)
		} else if row.Label == "" {
			fresh = append(fresh, text)
		}
	}
	pc = NoPC
	if i := slices.IndexFunc(rows[first:], func(row diff.Row) bool { return row.OldPC >= 0 && row.Label == "" }); i >= 0 {
		pc = rows[first+i].OldPC
	}
	describe := func(list []string) string {
		if len(list) == 0 {
			return "nothing"
		}
		return "`" + some(list) + "'"
	}
	return pc, fmt.Sprintf("the compiled file has %s where a fresh build has %s", describe(old), describe(fresh))
}

func brief(text string) string {
	if runes := []rune(text); len(runes) > 60 {
		return string(runes[:60]) + "…"
	}
	return text
}
