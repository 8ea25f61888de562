package lab

import (
	"errors"

	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/compile"
)

// Confirm reports whether a program shows a fault as a user would meet it: saved
// in a file, built by byte-compile-file with no gate, and loaded into fresh Emacsen.
// Ordinary is as in rig.Run. The outcomes go into the fault.
func (e Examiner) Confirm(p *rig.Program, f *Fault, ordinary bool) bool {
	path := e.Save(".el", []byte(p.Source()))
	run := rig.Run{File: path, Fresh: true, Ordinary: ordinary}
	t := Trial{Examiner: e, Source: e.Run(p, run)}
	if !t.Source.IsValue() || !e.Run(p, run).Same(t.Source) {
		return false
	}
	if f.Stage == rig.Native {
		var failure *rig.Failure
		if run.File, failure = e.CompileNatively(p, UsualSpeed, ""); failure != nil {
			f.Source = t.Source
			return f.Compiled == nil
		}
	} else {
		options := e.Options.Build
		options.LoadPath, options.Limit = e.Folders, e.Limit
		built, err := compile.Build(e.Context(), path, options)
		if err != nil {
			_, rejected := errors.AsType[*compile.Failure](err)
			f.Source = t.Source
			return f.Compiled == nil && e.Err() == nil && (rejected || f.Fatal || errors.Is(err, emacs.ErrTimeout))
		}
		run.File = e.Save(".elc", built.File.Data)
	}
	run.Limit = min(e.Limit, 4*t.TimeAllowed())
	compiled := e.Run(p, run)
	if f.Compiled == nil || compiled.SameResult(t.Source) || e.Err() != nil {
		return false
	}
	f.Source, f.Compiled = t.Source, &compiled
	return true
}

// UsualSpeed is the default of native-comp-speed.
const UsualSpeed = 2

// nativePasses are the ends of the names of the passes that the native compiler can do without.
var nativePasses = []string{"-ipa-pure", "-call-optim", "-add-cstrs", "-tco", "-remove-type-hints", "-fwprop"}

// DiffersNatively is Differs for machine code. The .eln may hold other programs as
// well; if it is "", one is built.
func (t *Trial) DiffersNatively(eln string) bool {
	if t.Failure = nil; eln == "" {
		eln, t.Failure = t.CompileNatively(t.Program, UsualSpeed, "")
	}
	if t.Failure == nil {
		t.Compiled = t.Run(t.Program, rig.Run{File: eln, Limit: t.TimeAllowed()})
	}
	return t.Failure != nil || !t.Compiled.Same(t.Source)
}

// BlameNative names the first pass without which a program that DiffersNatively is right.
func (t *Trial) BlameNative() *Fault {
	f := &Fault{Stage: rig.Native, Rule: "comp-final", Source: t.Source}
	if t.Failure != nil {
		f.After = t.Failure.Error
	} else {
		f.Compiled = new(t.Compiled)
	}
	for _, pass := range nativePasses {
		if eln, failure := t.CompileNatively(t.Program, UsualSpeed, pass); failure == nil &&
			t.Run(t.Program, rig.Run{File: eln, Limit: t.TimeAllowed()}).Same(t.Source) {
			f.Rule = "comp" + pass
			break
		}
	}
	return f
}
