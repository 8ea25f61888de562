package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"elcdbg/internal/analysis/check"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/base/phrase"
	"elcdbg/internal/base/shell"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// experiment is another way to build the source. If that build does what the
// source does, the way names the cause.
type experiment struct {
	cause  string
	change func(*compile.Options)
}

const dependsOnBuild = "The code depends on what was loaded or set when it was compiled: "

// blameBuild finds why the compiled file does not do what the source does.
func (t *trial) blameBuild(ctx context.Context, r *report, differences aspect) error {
	contents := t.file.Scan()
	if len(contents.Damage) > 0 {
		r.add("damaged", differences, fmt.Sprintf("The compiled file is damaged at %v.", contents.Damage[0]))
		return nil
	}
	verdict, cause, changed, err := t.blameSurroundings(ctx, contents, r.reference())
	if err != nil {
		return err
	}
	faults, err := t.rehearse(ctx)
	if err != nil {
		return err
	}
	faults = t.likelyCauses(faults, contents)
	ofBuild := slices.ContainsFunc(faults, func(f check.Finding) bool { return f.IsOfBuild() && f.Severity != check.Hint })
	if verdict == "stale" && ofBuild && !slices.ContainsFunc(faults, func(f check.Finding) bool { return !f.IsOfBuild() }) {
		verdict, cause = "build", dependsOnBuild+"a fresh build agrees with the source, but only as long as its surroundings stay the same."
	}
	if verdict != "" {
		r.add(verdict, differences, cause).Functions = changed
		r.noteFaults(slices.DeleteFunc(faults, func(f check.Finding) bool { return f.Severity == check.Hint }))
		return nil
	}
	experiments, err := t.experiments()
	if err != nil {
		return err
	}
	for _, e := range experiments {
		if b, err := t.try(ctx, e.change, contents, r.reference()); err != nil {
			return err
		} else if b.mends {
			r.add("compiler", differences, e.cause).Functions = b.changed
			t.offerBisect(r)
			return nil
		}
	}
	opcode := t.opcodeCause(contents)
	if ofBuild && opcode == "" {
		r.add("build", differences, "The code depends on what happens while it is compiled, and not when it is loaded.")
	} else {
		r.add("compiler", differences, cmp.Or(opcode, "The compiler differs: in Emacs itself, the compiled file does not do what its source does."))
	}
	if r.noteFaults(faults); opcode == "" && !slices.ContainsFunc(faults, func(f check.Finding) bool { return f.Severity != check.Hint && !f.IsOfCompiler() }) {
		t.offerBisect(r)
	}
	return nil
}

// rehearse returns what check finds, with the file compiled and loaded on our own machine.
func (t *trial) rehearse(ctx context.Context) ([]check.Finding, error) {
	timed, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	options := t.Build
	options.LoadPath, options.Libraries = t.setup.Options().LoadPath, t.libraries
	faults, err := check.Rehearsed(timed, t.setup, options)
	switch {
	case ctx.Err() != nil:
		return nil, errInterrupted
	case timed.Err() != nil:
		_, faults, err = check.ForRun(t.setup)
	}
	return faults, err
}

func (t *trial) offerBisect(r *report) {
	words := append(append([]string{"elcdbg", "bisect", t.source}, t.Build.Flags()...), "-e", t.Expr)
	r.note("To find the rewrite at fault: %s", shell.Join(words...))
}

// blameSurroundings builds the source with and without --before and -l. The file is
// stale only if it is like neither build. The verdict is "" if neither helps.
func (t *trial) blameSurroundings(ctx context.Context, contents *loader.Contents, source *outcome) (verdict, cause string, changed []string, err error) {
	var with, without rebuild
	if t.libraries != nil || !compile.IsSource(t.file.Name) {
		with, err = t.try(ctx, func(*compile.Options) {}, contents, source)
	}
	if without = with; t.libraries != nil && err == nil {
		without, err = t.try(ctx, func(o *compile.Options) { o.Libraries = nil }, contents, source)
	}
	release, fresh := t.setup.Release(), compile.IsSource(t.file.Name)
	switch {
	case !with.mends && !without.mends:
		return "", "", nil, err
	case !with.mends:
		return "build", dependsOnBuild + "a build made without --before and -l agrees with the source, and one made after them does not.", without.changed, err
	case without.same || fresh:
		return "build", dependsOnBuild + "a build made after --before and -l agrees with the source. Require what defines its macros, " +
			"structures and special variables, and let a macro read an option in its expansion, not while it expands.", with.changed, err
	case t.file.Release != release:
		return "stale", fmt.Sprintf("The file was compiled by Emacs %s, and a fresh build by %s agrees with the source. Compile it again.", t.file.Release, release), with.changed, err
	case !without.mends:
		return "stale", "The compiled file is stale: a fresh build agrees with the source, if it is made after --before and -l. Compile it again that way.", with.changed, err
	}
	return "stale", "The compiled file is stale: a fresh build agrees with the source. Compile it again.", with.changed, err
}

func (t *trial) experiments() (list []experiment, err error) {
	if t.Build.CompileWith != nil {
		list = append(list, experiment{"The compiler differs, through --compile-with: a build without that agrees with the source.",
			func(o *compile.Options) { o.CompileWith = nil }})
	}
	noTables, err := t.library("no-tables", "(setq byte-compile-cond-use-jump-table nil)")
	noMacros, err2 := t.library("no-macros", "(fset 'macroexp--compiler-macro (lambda (_handler form) form))")
	loading := func(library string) func(*compile.Options) {
		return func(o *compile.Options) { o.Libraries = append(slices.Clip(o.Libraries), library) }
	}
	return append(list,
		experiment{"The compiler differs, through a compiler macro: a build without those agrees with the source.", loading(noMacros)},
		experiment{"The compiler differs, through a jump table that it made of a cond or pcase: a build with " +
			"byte-compile-cond-use-jump-table nil agrees with the source.", loading(noTables)},
		experiment{"The compiler differs, through its optimiser: a build with --no-optimize agrees with the source.",
			func(o *compile.Options) { o.NoOptimize = true }},
	), errors.Join(err, err2)
}

// rebuild is what a build of the source is like. All is false of one that fails.
type rebuild struct {
	// same says that it is the file under test. Else it differs in the changed functions.
	same    bool
	changed []string
	// mends says that it agrees with the source.
	mends bool
}

func (t *trial) try(ctx context.Context, change func(*compile.Options), contents *loader.Contents, source *outcome) (b rebuild, err error) {
	options := t.Build
	options.Libraries = t.libraries
	change(&options)
	built, err := compile.Build(ctx, t.source, options)
	if err != nil {
		return b, ctx.Err() // a build that fails shows nothing
	}
	changes := diff.Files(contents, built.File.Scan())
	if b.same = !changes.Differs(); b.same {
		return b, nil
	}
	for _, pair := range changes.Pairs {
		if pair.Changed() {
			b.changed = append(b.changed, pair.Function().Name)
		}
	}
	path, err := t.stage(built.File)
	if err != nil {
		return b, err
	}
	o, err := t.inEmacs(ctx, path)
	b.mends = err == nil && o.differences(source)&^t.unsteady == 0
	return b, err
}

// likelyCauses keeps the faults that are in code which has run. Hints count only if there are no others.
func (t *trial) likelyCauses(faults []check.Finding, contents *loader.Contents) []check.Finding {
	faults = slices.DeleteFunc(faults, func(fault check.Finding) bool {
		f := contents.Named(fault.Function)
		return f != nil && !f.IsForm() && !t.hasRun(f) && !fault.IsOfLoading()
	})
	if sure := slices.DeleteFunc(slices.Clone(faults), func(f check.Finding) bool { return f.Severity == check.Hint }); len(sure) > 0 {
		return sure
	}
	return faults
}

// noteFaults adds the first few of some faults.
func (r *report) noteFaults(faults []check.Finding) {
	const most = 5
	for _, f := range faults[:min(len(faults), most)] {
		r.note("check finds, in %s%s: %s [%s]", cmp.Or(f.Place(), "the file"), phrase.When(f.Line > 0 && f.PC == check.NoPC, fmt.Sprint(" at line ", f.Line)), f.Message, f.Rule)
	}
	if len(faults) > most {
		r.note("'elcdbg check --recompile' lists %d more.", len(faults)-most)
	}
}

// noteSharedFaults is for runs that agree. They may all fail, or all have the wrong copy of a library.
func (t *trial) noteSharedFaults(r *report) error {
	_, faults, err := check.ForRun(t.setup)
	r.noteFaults(slices.DeleteFunc(t.likelyCauses(faults, t.file.Scan()), func(f check.Finding) bool {
		return r.Compiled.Kind != signalled && (!f.IsOfLoading() || f.IsOfBuild())
	}))
	return err
}

// watch has the machine tell of each function that the program sets, and of all code that it runs.
func (t *trial) watch(m *vm.Machine) {
	t.redefined, t.ran, t.index = map[string]bool{}, map[*lisp.String]bool{}, loader.NewIndex(nil)
	loader.Observe(m, func(form loader.LoadedForm, evaluate func() error) error {
		if form.File == filepath.ToSlash(t.loadCompiled) {
			t.index.Add(form.Value, form.Offset)
		}
		return evaluate()
	})
	m.Observe(vm.Defined)
	m.SetHook(func(e *vm.Event) error {
		if e.Kind == vm.Defined {
			t.redefined[e.Symbol.Name()] = true
		}
		return e.Err
	})
	m.SetTraps(func(f *lisp.Func, _ *vm.Code) []int {
		t.ran[f.Slots()[lisp.FuncCode].Str()] = true
		return nil
	})
}

// hasRun reports whether our own run entered a function of the file.
func (t *trial) hasRun(f *loader.Function) bool {
	loaded := t.index.Named(f.Name)
	return loaded != nil && t.ran[loaded.Text]
}

// opcodeCause explains a redefinition that the compiled code cannot see, or returns "".
func (t *trial) opcodeCause(contents *loader.Contents) string {
	users := map[string]string{}
	for _, f := range contents.Functions {
		instructions, _ := bytecode.Decode(f.Bytes())
		for _, in := range instructions {
			if name := in.Op.Function(); t.redefined[name] && users[name] == "" && (f.IsForm() || t.hasRun(f)) {
				users[name] = f.Name
			}
		}
	}
	if len(users) == 0 {
		return ""
	}
	name := slices.Min(slices.Collect(maps.Keys(users)))
	return fmt.Sprintf("The compiler differs: the program redefines or advises %s, but in %s that is an opcode, not a call. "+
		"Call it through a function of your own, and redefine that.", name, users[name])
}
