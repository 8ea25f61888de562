package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check"
	"elcdbg/internal/analysis/diff"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
)

// judge does the three runs, and as many more as it takes to find the cause.
func (t *trial) judge(ctx context.Context) (r *report, err error) {
	r = &report{Emacs: t.setup.Release(), Findings: []finding{}, Notes: []string{}}
	// Ours goes first, as its writes do not last.
	if r.Here, err = t.here(ctx); err != nil {
		return nil, err
	}
	if t.source == "" {
		r.note("%s has no .el or .el.gz beside it, so the compiler was not put to the test.", t.file.Name)
	} else if r.Source, err = t.inEmacs(ctx, t.loadSource); err != nil {
		return nil, err
	}
	if r.Compiled, err = t.inEmacs(ctx, t.loadCompiled); err != nil {
		return nil, err
	}
	var compiler, ours aspect
	// Source is slower, so its running out of time shows nothing.
	if r.Source != nil && r.Source.Kind != stopped {
		compiler = r.Source.differences(r.Compiled)
	}
	// Emacs crashes on code that the machine refuses, and no limit is the same in both.
	if r.Compiled.finished() && r.Here.finished() {
		ours = r.Here.differences(r.Compiled)
	}
	if compiler|ours != 0 && r.Compiled.finished() {
		if t.unsteady, err = t.repeat(ctx, r); err != nil {
			return nil, err
		}
	}
	if compiler &^= t.unsteady; compiler != 0 {
		if err := t.blameBuild(ctx, r, compiler); err != nil {
			return nil, err
		}
	}
	switch ours &^= t.unsteady; {
	case ours != 0 && t.confined:
		r.add("confined", ours, "elcdbg differs from Emacs, probably because it held back a write or a process.")
	case ours != 0:
		r.add("elcdbg", ours, "elcdbg differs from Emacs on the same compiled code: a bug in elcdbg, not in the compiler or in your code.")
	}
	r.noteUnfinished(compiler != 0)
	return r, nil
}

// repeat runs the compiled file in Emacs again, and returns what that changed.
func (t *trial) repeat(ctx context.Context, r *report) (aspect, error) {
	again, err := t.inEmacs(ctx, t.loadCompiled)
	if err != nil {
		return 0, err
	}
	unsteady := again.differences(r.Compiled)
	if unsteady&result != 0 {
		r.add("unrepeatable", unsteady, "The expression gives another result each time that Emacs runs it, so nothing can be told from a difference.")
	} else if unsteady != 0 {
		r.note("Not compared, as each run in Emacs changes them: the %s.", strings.Join(unsteady.names(), " and "))
	}
	return unsteady, nil
}

func (r *report) noteUnfinished(blamed bool) {
	switch {
	case r.Here.Kind == unsupported:
		r.add(unsupported, 0, "elcdbg cannot run this: it lacks a primitive.")
	case !r.Compiled.finished() && !blamed:
		r.add("unfinished", 0, "Emacs did not get to the end, so nothing can be told.")
	case r.Source != nil && r.Source.Kind == stopped:
		r.add("unfinished", 0, "The source did not get to the end, though the compiled file did; it may need a higher --timeout.")
	case r.Compiled.finished() && !r.Here.finished():
		r.add("unfinished", 0, "elcdbg did not get to the end, though Emacs did; it may need a higher --timeout.")
	case r.Compiled.Loading && !blamed:
		r.add("unfinished", 0, "The file does not load, so the expression was never evaluated.")
	}
}

// experiment is another way to build the source. If that build does what the
// source does, the way names the cause.
type experiment struct {
	verdict, cause string
	change         func(*compile.Options)
}

func (t *trial) experiments() ([]experiment, error) {
	var list []experiment
	if !compile.IsSource(t.file.Name) {
		cause := "The compiled file is stale: a fresh build agrees with the source. Compile it again."
		if release := t.setup.Release(); t.file.Release != release {
			cause = fmt.Sprintf("The file was compiled by Emacs %s, and a fresh build by %s agrees with the source. Compile it again.", t.file.Release, release)
		}
		list = append(list, experiment{"stale", cause, func(o *compile.Options) { o.Libraries = nil }})
	}
	if t.libraries != nil {
		list = append(list, experiment{"build", "The code depends on what was loaded or set when it was compiled: a build made after " +
			"--before and -l agrees with the source. Require what defines its macros, structures and special " +
			"variables, and let a macro read an option in its expansion, not while it expands.", func(*compile.Options) {}})
	}
	noTables, err := t.library("no-tables", "(setq byte-compile-cond-use-jump-table nil)")
	return append(list,
		experiment{"compiler", "The compiler differs, through a jump table that it made of a cond or pcase: a build with " +
			"byte-compile-cond-use-jump-table nil agrees with the source.",
			func(o *compile.Options) { o.Libraries = append(slices.Clip(o.Libraries), noTables) }},
		experiment{"compiler", "The compiler differs, through its optimiser: a build with --no-optimize agrees with the source.",
			func(o *compile.Options) { o.NoOptimize = true }},
	), err
}

// blameBuild finds why the compiled file does not do what the source does.
func (t *trial) blameBuild(ctx context.Context, r *report, differences aspect) error {
	contents := t.file.Scan()
	if len(contents.Damage) > 0 {
		r.add("damaged", differences, fmt.Sprintf("The compiled file is damaged at %v.", contents.Damage[0]))
		return nil
	}
	experiments, err := t.experiments()
	if err != nil {
		return err
	}
	for _, e := range experiments {
		changed, mends, err := t.try(ctx, e, contents, r.Source)
		if err != nil {
			return err
		}
		if mends {
			r.add(e.verdict, differences, e.cause).Functions = changed
			return nil
		}
	}
	r.add("compiler", differences, cmp.Or(t.opcodeCause(contents),
		"The compiler differs: in Emacs itself, the compiled file does not do what its source does."))
	return t.noteFaults(r)
}

// noteFaults adds the first few faults that check finds, as likely causes.
func (t *trial) noteFaults(r *report) error {
	const most = 5
	_, faults, err := check.ForRun(t.setup)
	for _, f := range faults[:min(len(faults), most)] {
		r.note("check finds, in %s: %s [%s]", cmp.Or(f.Place(), "the file"), f.Message, f.Rule)
	}
	if len(faults) > most {
		r.note("'elcdbg check' lists %d more.", len(faults)-most)
	}
	return err
}

// try reports whether an experiment's build agrees with the source, and in which
// functions it is not the file under test.
func (t *trial) try(ctx context.Context, e experiment, contents *loader.Contents, source *outcome) (changed []string, mends bool, err error) {
	options := t.Build
	options.Libraries = t.libraries
	e.change(&options)
	built, err := compile.Build(ctx, t.source, options)
	if err != nil {
		return nil, false, ctx.Err() // a build that fails shows nothing
	}
	changes := diff.Files(contents, built.File.Scan())
	for _, pair := range changes.Pairs {
		if pair.Changed() {
			changed = append(changed, pair.Function().Name)
		}
	}
	if changed == nil && changes.Forms == nil {
		return nil, false, nil
	}
	path, err := t.stage(built.File)
	if err != nil {
		return nil, false, err
	}
	o, err := t.inEmacs(ctx, path)
	return changed, err == nil && o.differences(source)&^t.unsteady == 0, err
}

// noteRedefinitions has the machine tell of each function that the program sets.
func (t *trial) noteRedefinitions(m *vm.Machine) {
	t.redefined = map[string]bool{}
	m.Observe(vm.Defined)
	m.SetHook(func(e *vm.Event) error {
		if e.Kind == vm.Defined {
			t.redefined[e.Symbol.Name()] = true
		}
		return e.Err
	})
}

// opcodeCause explains a redefinition that the compiled code cannot see, or returns "".
func (t *trial) opcodeCause(contents *loader.Contents) string {
	users := map[string]string{}
	for _, f := range contents.Functions {
		instructions, _ := bytecode.Decode(f.Bytes())
		for _, in := range instructions {
			if name := in.Op.Function(); t.redefined[name] && users[name] == "" {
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
