package compare

import (
	"context"
	"strings"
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
	if r.Source != nil && r.Source.finished() {
		if err := t.doubtInterpreter(ctx, r); err != nil {
			return nil, err
		}
	}
	var compiler, ours aspect
	// Source is slower, so its running out of time shows nothing.
	if r.Source != nil && r.Source.Kind != stopped {
		compiler = r.reference().differences(r.Compiled)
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
	if r.noteUnfinished(compiler != 0); len(r.Findings) == 0 {
		err = t.noteSharedFaults(r)
	}
	return r, err
}

// doubtInterpreter runs the source with no help from the compiler. Where that makes
// a difference, it is this run that the compiled file must agree with.
func (t *trial) doubtInterpreter(ctx context.Context, r *report) error {
	plain, err := t.inEmacs(ctx, t.loadSource, "compiler-macros", "trimming")
	if err != nil || !plain.finished() || plain.differences(r.Source) == 0 {
		return err
	}
	again, err := t.inEmacs(ctx, t.loadSource)
	if err != nil {
		return err
	}
	unsteady := again.differences(r.Source)
	differences := plain.differences(r.Source) &^ unsteady
	if differences == 0 {
		return nil
	}
	trimmed, err := t.inEmacs(ctx, t.loadSource, "compiler-macros")
	if err != nil {
		return err
	}
	r.Plain = plain
	byMacros := trimmed.differences(plain)&^unsteady == 0
	switch right := plain.differences(r.Compiled)&^unsteady == 0; {
	case right && byMacros:
		r.add("interpreter", differences, "The compiled file is right, and the source is not: loading it applies a compiler macro that changes the result.")
	case right:
		r.add("interpreter", differences, "The compiled file is right, and Emacs's interpreter is not: it errs in trimming a closure to the variables "+
			"that it uses. With internal-make-interpreted-closure-function nil, the source agrees.")
	case byMacros:
		r.note("Loading source applies compiler macros too, so the plain run, without them, is the one to go by.")
	}
	return nil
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
	case r.Here.Kind == crashed && blamed:
		r.note("The compiled code fails verification, so Emacs may do anything with it.")
	case r.Here.Kind == crashed:
		r.add("invalid", 0, "The compiled code fails verification, so Emacs may do anything with it.")
	case r.Compiled.finished() && !r.Here.finished():
		r.add("unfinished", 0, "elcdbg did not get to the end, though Emacs did; it may need a higher --timeout.")
	case r.Compiled.Loading && !blamed:
		r.add("unfinished", 0, "The file does not load, so the expression was never evaluated.")
	}
}
